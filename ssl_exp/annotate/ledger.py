"""The page's changes to a folder. Each is on disk when its call returns, or is not made."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ssl_exp.arrays import UNLABELED
from ssl_exp.cells.values import class_key
from ssl_exp.data.file import as_list
from ssl_exp.errors import InputError
from ssl_exp.io.output import keep_copy, writing_to
from ssl_exp.labeling.answer_files import read_answers
from ssl_exp.labeling.answers import CANNOT_TELL, Answer
from ssl_exp.labeling.folder import ANSWERS, BATCH, REVIEW, WORKBOOK, Folder
from ssl_exp.labeling.table_rows import Question


class Entry(NamedTuple):
    """All that was said of a row. `is_skipped` is only kept for a row drawn at random."""

    row: int
    answers: tuple[Answer, ...]
    is_skipped: bool


class Ledger:
    """A locked folder whose answers have been collected.

    Attributes
    ----------
    n_changes : int
    rows : dict
        Its keys are the answered rows, the latest last.
    """

    def __init__(self, folder: Folder, say: Callable[[str], None]) -> None:
        self.folder, self.session, self._say = folder, folder.session, say
        self.n_changes, self.rows = 0, dict.fromkeys(a.row for a in self.session.answers)
        self._path = folder.path / ANSWERS
        self._added: list[str] = []
        self._empty_sheets()
        with writing_to(folder.path):
            keep_copy(self._path)
        folder.store_progress()
        self._as_written = self._stamp()
        self._digest(0)  # the first digest reads the whole table, for which no answer should wait

    @property
    def classes(self) -> list[str]:
        """A new class comes last, so that the others keep their keys."""
        session = self.session
        announced = map(str, as_list(session.config.get("new_classes")))
        in_use = dict.fromkeys(answer.label for answer in session.answers if answer.new_class)
        added = self._added = [
            name for name in dict.fromkeys(self._added) | in_use if name in in_use
        ]
        names: dict[str, str] = {}
        for name in (*sorted(session.file.table.classes, key=str.casefold), *announced, *added):
            names.setdefault(class_key(name), name)
        return list(names.values())

    def counts(self) -> Counter[str]:
        answers = self.session.answers
        standing = answers.undecided | answers.by_row | answers.corrections
        return Counter(answer.label for answer in standing.values())

    def entry(self, row: int) -> Entry:
        answers = self.session.answers
        kinds = (answers.undecided, answers.by_row, answers.corrections)
        is_skipped = self._digest(row) in self.session.progress.skipped
        return Entry(row, tuple(kind[row] for kind in kinds if row in kind), is_skipped)

    def last_answer(self, row: int) -> Answer | None:
        answers = self.session.answers
        return answers.corrections.get(row) or answers.by_row.get(row) or answers.undecided.get(row)

    def label(self, row: int) -> str | None:
        """The label that counts: a correction, else the table's, else an answer."""
        table = self.session.file.table
        if table.codes[row] != UNLABELED and row not in self.session.answers.corrections:
            return table.classes[table.codes[row]]
        return answer.label if (answer := self.last_answer(row)) else None

    def answer(self, question: Question, label: str, new_class: bool) -> None:
        markers = ["", CANNOT_TELL, *as_list(self.session.recipe.dataset.get("unlabeled"))]
        if new_class and class_key(label) in {class_key(str(marker)) for marker in markers}:
            raise InputError(f"{label!r} stands for a missing label, so it cannot be a class.")
        if new_class and any(unicodedata.category(letter) == "Cc" for letter in label):
            raise InputError(f"{label!r} has a control character, so it cannot be a class.")
        if not new_class and label not in (*self.classes, CANNOT_TELL):
            raise InputError(f"{label!r} is no class.")
        with self._changing(question.row):
            answer = Answer(question, label, label != CANNOT_TELL, "on the page")
            self.session.answers.add([answer], replace=True)

    def skip(self, question: Question) -> None:
        """The intervals have to allow for a drawn row that gets no answer."""
        if question.chance:
            self.restore(self.entry(question.row)._replace(is_skipped=True))

    def restore(self, entry: Entry) -> None:
        with self._changing(entry.row):
            self._set(entry)

    def close(self) -> None:
        """Keep a copy of the answers: a spreadsheet may still save an older state over them."""
        if self._stamp() != self._as_written:
            self._store_answers()
        with writing_to(self.folder.path):
            keep_copy(self._path)

    @contextmanager
    def _changing(self, row: int) -> Iterator[None]:
        before = self.entry(row)
        yield
        after = self.entry(row)
        try:
            if after.answers != before.answers:
                self._store_answers()
            if after.is_skipped != before.is_skipped:
                self.folder.store_progress()
        except InputError as error:
            self._set(before)
            raise InputError(
                f"That was not saved: {error.__cause__}. If a spreadsheet has {ANSWERS} open, "
                "close it there. Then try again."
            ) from error
        self.rows.pop(row, None)
        if after.answers:
            self.rows[row] = None
        self.n_changes += 1

    def _set(self, entry: Entry) -> None:
        answers, progress = self.session.answers, self.session.progress
        while self.last_answer(entry.row):
            answers.remove(entry.row)
        answers.add(entry.answers, replace=True)
        own = {self._digest(entry.row)}
        skipped = set(progress.skipped)
        progress.skipped = sorted(skipped | own if entry.is_skipped else skipped - own)

    def _store_answers(self) -> None:
        with writing_to(self.folder.path):
            if self._stamp() != self._as_written and (copy := keep_copy(self._path)):
                self._say(f"{self._path} was edited beside the page; that version is now {copy}.")
        self.folder.store_answers(with_copy=False)
        self._as_written = self._stamp()

    def _stamp(self) -> tuple[int, int] | None:
        found = self._path.stat() if self._path.exists() else None
        return (found.st_mtime_ns, found.st_size) if found else None

    def _digest(self, row: int) -> str:
        return self.session.rows.digests([Question(row, "")])[0]

    def _empty_sheets(self) -> None:
        """A filled-in sheet would bring back an answer that is changed on the page."""
        folder = self.folder

        def is_filled(name: str) -> bool:
            path = folder.path / name
            return path.exists() and bool(read_answers(path, self.session.rows).answers)

        if is_filled(BATCH) or is_filled(WORKBOOK):
            folder.replace_batch([q for q in folder.batch() if q.row not in self.rows])
        if is_filled(REVIEW):
            folder.replace_review(None)
