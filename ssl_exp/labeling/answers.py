"""All the answers of all rounds."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import pandas as pd

from ssl_exp.cells.values import class_key
from ssl_exp.errors import InputError, did_you_mean
from ssl_exp.labeling.row_keys import REVIEW
from ssl_exp.labeling.table_rows import NEW_CLASS, PICKED, ROW, ROW_KEY, Question, TableRows

CANNOT_TELL = "?"
CHANCE = "relative_probability"
MOST_NAMED = 20


class Answer(NamedTuple):
    """`new_class` admits a class that is not known yet. `place` says where it was typed."""

    question: Question
    label: str
    new_class: bool = False
    place: str = "an answer"

    @property
    def row(self) -> int:
        return self.question.row


class Answers:
    """Answers by row, in the order in which they came.

    Parameters
    ----------
    classes : iterable of str
        The table's. If they are fewer than two, the answers define the classes.
    new_classes : iterable
        Classes that answers may add. Any other unknown answer is taken for a typing mistake.
    unlabeled : iterable
        Answers that, like a question mark, say that the person could not tell.

    Attributes
    ----------
    by_row, undecided : dict
    corrections : dict
        Answers from a review. They outrank the table's labels and other answers.
    """

    def __init__(
        self, classes: Iterable[str], new_classes: Iterable[Any] = (), unlabeled: Iterable[Any] = ()
    ) -> None:
        self._of_table = {class_key(name): name for name in classes}
        self._allowed = {class_key(str(name)): str(name) for name in new_classes}
        self._cannot_tell = {"", CANNOT_TELL, *(class_key(str(marker)) for marker in unlabeled)}
        self.by_row: dict[int, Answer] = {}
        self.undecided: dict[int, Answer] = {}
        self.corrections: dict[int, Answer] = {}

    def add(self, answers: Iterable[Answer], replace: bool = False) -> list[Answer]:
        """Returns the answers that name no class, which are left out.

        Unless they may `replace` earlier ones, two different answers for one row are an error.
        """
        unknown = []
        for answer in answers:
            key = class_key(answer.label)
            is_open = len(self._of_table) < 2 and key not in self._cannot_tell
            if answer.new_class or is_open:
                self._allowed.setdefault(key, answer.label)
            if label := self._of_table.get(key) or self._allowed.get(key):
                self._keep(
                    answer._replace(label=label, new_class=key not in self._of_table), replace
                )
            elif key not in self._cannot_tell:
                unknown.append(answer)
            elif answer.question.picked != REVIEW and (replace or answer.row not in self.by_row):
                self.by_row.pop(answer.row, None)
                self.undecided[answer.row] = answer._replace(label=CANNOT_TELL)
        return unknown

    def remove(self, row: int) -> None:
        """Take back a row's correction or, if it has none, its answer."""
        for answers in (self.corrections, self.by_row, self.undecided):
            if answers.pop(row, None):
                return

    def __iter__(self) -> Iterator[Answer]:
        return iter([*self.by_row.values(), *self.undecided.values(), *self.corrections.values()])

    @property
    def classes(self) -> tuple[str, ...]:
        standing = (self.by_row | self.corrections).values()
        return (*self._of_table.values(), *sorted({a.label for a in standing if a.new_class}))

    def as_frame(self, rows: TableRows) -> pd.DataFrame:
        """The content of answers.csv."""
        keys = rows.keys([answer.question for answer in self])
        lines = [
            (row + 1, label, picked, "yes" * new_class, key, chance or None)
            for ((row, picked, chance), label, new_class, _), key in zip(self, keys, strict=True)
        ]
        columns = [ROW, rows.answer_column, PICKED, NEW_CLASS, ROW_KEY, CHANCE]
        return pd.DataFrame(lines, columns=columns)

    def refusal(self, unknown: list[Answer]) -> InputError:
        known = [*self._of_table.values(), *self._allowed.values()]
        lines = [
            f"{answer.place}: {answer.label!r} is no class.{did_you_mean(answer.label, known)}"
            for answer in unknown[:MOST_NAMED]
        ]
        if len(unknown) > MOST_NAMED:
            lines.append(f"Nor are {len(unknown) - MOST_NAMED:,} more answers.")
        listed = ", ".join(map(repr, known[:MOST_NAMED])) + ", ..." * (len(known) > MOST_NAMED)
        return InputError(
            "\n".join(lines) + f"\nThe other answers are kept. The classes are {listed}. Correct "
            f"the answer or, if it is a new class, add \"new_classes='{unknown[0].label}'\"."
        )

    def likely_typos(self) -> list[str]:
        """A note for each class that one answer added, and that is spelled much like another."""
        counts = Counter(answer.label for answer in self.by_row.values() if answer.new_class)
        notes = []
        for name in (name for name, count in counts.items() if count == 1):
            common = [*self._of_table.values(), *(c for c in counts if counts[c] > 4)]
            if not re.search(r"\d", name) and (hint := did_you_mean(name, common)):
                notes.append(f"One answer added the class {name!r}.{hint} See answers.csv.")
        return notes[:MOST_NAMED]

    def _keep(self, answer: Answer, replace: bool) -> None:
        if answer.question.picked == REVIEW:
            self.corrections[answer.row] = answer
            return
        self.undecided.pop(answer.row, None)
        earlier = self.by_row.setdefault(answer.row, answer)
        if replace:
            self.by_row[answer.row] = answer._replace(question=earlier.question)
        elif earlier.label != answer.label:
            raise InputError(
                f"Row {answer.row + 1} has two answers: {earlier.label!r} ({earlier.place}) "
                f"and {answer.label!r} ({answer.place}). Correct or erase one of them."
            )
