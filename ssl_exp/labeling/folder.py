"""The files of a labeling that a person edits: the batch, the review and the answers.

Copies are kept of them, since a batch may hold remarks, and answers.csv may get saved over.
"""

from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock, Timeout

from ssl_exp.errors import InputError
from ssl_exp.io.atomic import write_atomically
from ssl_exp.io.output import keep_copy, writing_to
from ssl_exp.io.spreadsheet import write_csv
from ssl_exp.labeling.answer_files import read_answers, read_questions
from ssl_exp.labeling.progress import Progress
from ssl_exp.labeling.round import Round
from ssl_exp.labeling.row_keys import REVIEW as REVIEWED
from ssl_exp.labeling.session import Session
from ssl_exp.labeling.table_rows import Question
from ssl_exp.labeling.workbook import batch_workbook

LABELED, REPORT, ANSWERS, PROGRESS = "labeled.csv", "report.html", "answers.csv", "progress.json"
BATCH, WORKBOOK, REVIEW = "to_label.csv", "to_label.xlsx", "to_review.csv"
TO_FILL = (BATCH, WORKBOOK, REVIEW)
WRITTEN = (LABELED, REPORT, ANSWERS, PROGRESS, *TO_FILL)


class Folder:
    """A session's output folder. Use it in a `with` block, which locks it.

    `as_read` has the content of each sheet when it was last read or written.
    """

    def __init__(self, path: Path, session: Session) -> None:
        self.path, self.session = path, session
        self._lock = FileLock(path / ".lock", blocking=False, thread_local=False)
        self.as_read: dict[str, bytes | None] = dict.fromkeys(TO_FILL)

    def __enter__(self) -> "Folder":
        with writing_to(self.path):
            try:
                self._lock.acquire()
            except Timeout:
                raise InputError(f"Another command is labeling in {self.path}.") from None
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def collect(self, given: Path | None = None) -> int:
        """Add the answers in `given` and in the folder's sheets to answers.csv; count the new ones.

        If an answer names no class, the others are stored before that is raised. After any other
        mistake, nothing is written.
        """
        session, stored = self.session, self.path / ANSWERS
        elsewhere = self._elsewhere(given)
        home = elsewhere[0].parent if len(elsewhere) > 1 else self.path
        found = Progress.read(
            self.path / PROGRESS if (self.path / PROGRESS).exists() else home / PROGRESS
        )
        found.settings = session.progress.settings or found.settings
        found.positive = session.progress.positive or found.positive
        found.rounds = session.progress.rounds or found.rounds
        found.skipped += session.progress.skipped
        session.progress, answers = found, session.answers
        unsaved, is_current = list(answers), True
        for answer in unsaved:
            answers.remove(answer.row)
        if stored.exists():
            sheet = read_answers(stored, session.rows)
            if unknown := answers.add(sheet.answers):
                raise answers.refusal(unknown)
            is_current = sheet.has_current_keys
        before, unknown = [answer[:2] for answer in answers], []
        self.as_read = {name: self._content(name) for name in TO_FILL}
        for path in [self.path / name for name in TO_FILL if self.as_read[name]] + elsewhere:
            is_own = path.parent == self.path and path.name in TO_FILL
            sheet = read_answers(path, session.rows, None if is_own else self.path / BATCH)
            unknown += answers.add(sheet.answers)
            found.skipped = sorted({*found.skipped, *sheet.skipped})
        answers.add(unsaved, replace=True)
        if [answer[:2] for answer in answers] != before or not is_current:
            self.store_answers()
        if unknown:
            raise answers.refusal(unknown)
        return len(
            {a[:2] for a in (*answers.by_row.values(), *answers.corrections.values())} - set(before)
        )

    def store_answers(self, with_copy: bool = True) -> None:
        """When this returns, they are on disk."""
        stored = self.path / ANSWERS
        with writing_to(self.path):
            if with_copy:
                keep_copy(stored)
            write_csv(self.session.answers.as_frame(self.session.rows), stored)
            if with_copy:
                keep_copy(stored)
                self.store_progress()

    def store_progress(self) -> None:
        with writing_to(self.path):
            self.session.progress.write(self.path / PROGRESS)

    def batch(self) -> list[Question]:
        """The questions of the folder's batch, answered or not."""
        path = self.path / BATCH
        return read_questions(path, self.session.rows) if path.exists() else []

    def replace_batch(self, questions: Sequence[Question]) -> bool:
        """False, with the old batch left in place, if it was saved again since it was read."""
        if not self._set_aside(BATCH, WORKBOOK):
            return False
        batch = self.session.rows.sheet(questions)
        with writing_to(self.path):
            write_csv(batch, self.path / BATCH)
            write_atomically(self.path / WORKBOOK, batch_workbook(batch, self.session.classes))
        self.as_read |= {name: self._content(name) for name in (BATCH, WORKBOOK)}
        return True

    def replace_review(self, current: Round | None) -> bool:
        """The suspect labels of a round, or none; False as for `replace_batch`."""
        if not self._set_aside(REVIEW):
            return False
        suspects = None if current is None else current.suspects
        rows = [] if suspects is None else suspects.index.tolist()
        sheet = self.session.rows.sheet([Question(row, REVIEWED) for row in rows], suspects)
        with writing_to(self.path):
            write_csv(sheet, self.path / REVIEW)
        self.as_read[REVIEW] = self._content(REVIEW)
        return True

    def unread_batches(self, given: Path | None) -> list[Path]:
        """Files such as `to_label (1).csv` that were saved after the batch was written."""
        batch = self.path / BATCH
        return [
            path
            for path in sorted(self.path.glob(f"{batch.stem}*"))
            if batch.exists()
            and path.name not in TO_FILL
            and path.stat().st_mtime > batch.stat().st_mtime
            and not (given and given.resolve() == path.resolve())
        ]

    def _set_aside(self, *names: str) -> bool:
        if any(self._content(name) != self.as_read[name] for name in names):
            return False
        with writing_to(self.path):
            for name in names:
                keep_copy(self.path / name)
        return True

    def _elsewhere(self, given: Path | None) -> list[Path]:
        """A batch in an earlier output folder brings the answers of that folder with it."""
        own = [(self.path / name).resolve() for name in TO_FILL]
        if given is None or (given.exists() and given.resolve() in own):
            return []
        beside = given.parent / ANSWERS
        moved_on = given.parent.resolve() != self.path.resolve()
        is_output = (
            given.stem in {Path(name).stem for name in TO_FILL}
            and (given.parent / LABELED).exists()
        )
        return [beside, given] if moved_on and is_output and beside.exists() else [given]

    def _content(self, name: str) -> bytes | None:
        with writing_to(self.path):
            return (self.path / name).read_bytes() if (self.path / name).exists() else None
