"""All the answers of all rounds, and the labels that they give together with the table's."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ssl_exp.arrays import UNLABELED
from ssl_exp.cells.values import class_key
from ssl_exp.data.table import Table
from ssl_exp.errors import InputError, did_you_mean
from ssl_exp.labeling.answer_files import Answer
from ssl_exp.labeling.row_keys import STRATEGY, row_key
from ssl_exp.labeling.table_rows import NEW_CLASS, PICKED, ROW, ROW_KEY
from ssl_exp.learning.labels import Labels


class Answers:
    """Answers by row, in the order in which they came.

    Parameters
    ----------
    classes : iterable of str
        The table's.
    new_classes : iterable
        Classes that answers may add. Any other unknown answer is taken for a typing mistake.
    unlabeled : iterable
        Answers that, like a question mark, say that the person could not tell.
    """

    def __init__(
        self, classes: Iterable[str], new_classes: Iterable[Any], unlabeled: Iterable[Any]
    ) -> None:
        self._of_table = {class_key(name): name for name in classes}
        self._allowed = {class_key(str(name)): str(name) for name in new_classes}
        self._cannot_tell = {"", "?", *(class_key(str(marker)) for marker in unlabeled)}
        self.by_row: dict[int, Answer] = {}
        self.undecided: dict[int, Answer] = {}

    def add(self, answers: Iterable[Answer]) -> None:
        for answer in answers:
            key = class_key(answer.label)
            if answer.new_class:
                self._allowed.setdefault(key, answer.label)
            label = self._of_table.get(key) or self._allowed.get(key)
            if label is None and key in self._cannot_tell:
                if answer.row not in self.by_row:
                    self.undecided[answer.row] = answer._replace(label="?")
                continue
            if label is None:
                raise self._unknown(answer)
            answer = answer._replace(label=label, new_class=key not in self._of_table)
            self.undecided.pop(answer.row, None)
            earlier = self.by_row.setdefault(answer.row, answer)
            if class_key(earlier.label) != key:
                raise InputError(
                    f"Row {answer.row + 1} has two answers: {earlier.label!r} ({earlier.place}) "
                    f"and {label!r} ({answer.place}). Correct or erase one of them."
                )

    @property
    def classes(self) -> tuple[str, ...]:
        added = sorted({answer.label for answer in self.by_row.values() if answer.new_class})
        return (*self._of_table.values(), *added)

    def as_frame(self, answer_column: str) -> pd.DataFrame:
        """The content of answers.csv."""
        lines = [
            (row + 1, a.label, a.picked, "yes" * a.new_class, row_key(a.digest, row + 1, a.picked))
            for row, a in (self.by_row | self.undecided).items()
        ]
        return pd.DataFrame(lines, columns=[ROW, answer_column, PICKED, NEW_CLASS, ROW_KEY])

    def labels(self, table: Table) -> tuple[Labels, list[int]]:
        """The labels to learn from, and the rows whose answer the table's own label overrules."""
        codes, queried = table.codes.copy(), np.zeros(len(table.codes), bool)
        code_of = {name: code for code, name in enumerate(self.classes)}
        overruled = []
        for row, answer in self.by_row.items():
            # An answer that was copied into the table is still no random sample.
            queried[row] = answer.picked == STRATEGY
            if codes[row] == UNLABELED:
                codes[row] = code_of[answer.label]
            elif codes[row] != code_of[answer.label]:
                overruled.append(row)
        return Labels(codes, queried, len(code_of)), overruled

    def _unknown(self, answer: Answer) -> InputError:
        known = [*self._of_table.values(), *self._allowed.values()]
        return InputError(
            f"{answer.place}: {answer.label!r} is none of the classes "
            f"({', '.join(map(repr, known[:20]))}).{did_you_mean(answer.label, known)} "
            f"Correct it or, if it is a new class, add \"new_classes='{answer.label}'\"."
        )
