"""A table's rows as a person gets them, and the way back from such a row to the table."""

import functools
from collections import defaultdict
from collections.abc import Collection

import pandas as pd

from ssl_exp.arrays import Rows
from ssl_exp.data.file import RESULT_COLUMNS, UserFile, is_labeled_output
from ssl_exp.io.spreadsheet import unescape_cell
from ssl_exp.labeling.row_keys import comparable, digests, row_key

ROW, ROW_KEY, PICKED, NEW_CLASS = "row", "row_key", "picked", "new_class"
DIGESTED_AT_ONCE = 20_000


def make_room(cells: pd.DataFrame, taken: Collection[str]) -> pd.DataFrame:
    """The user's columns, with " (input)" after a name that an added column has."""
    names = list(cells.columns)
    for position, name in enumerate(names):
        if name.casefold() in taken:
            while name in names:
                name += " (input)"
            names[position] = name
    return cells.set_axis(names, axis=1)


def without_results(cells: pd.DataFrame, target: str | None = None) -> pd.DataFrame:
    """A labeled.csv that is read again loses its old results."""
    if not is_labeled_output(cells.columns):
        return cells
    return cells.drop(columns=[name for name in RESULT_COLUMNS if name != target])


def with_results(
    cells: pd.DataFrame, results: pd.DataFrame, target: str | None = None
) -> pd.DataFrame:
    typed = make_room(without_results(cells, target), list(results.columns))
    return pd.concat([typed.reset_index(drop=True), results.reset_index(drop=True)], axis=1)


class TableRows:
    """Rows are numbered from 1, without the header.

    Attributes
    ----------
    answer_column : str
        The target's name in a batch and in answers.csv.
    """

    def __init__(self, file: UserFile) -> None:
        cells = without_results(file.sheet.cells, file.target)
        shown = make_room(cells, (ROW, ROW_KEY, PICKED, NEW_CLASS))
        self.answer_column = shown.columns[cells.columns.get_loc(file.target)]
        self._values = shown.drop(columns=self.answer_column)

    def __len__(self) -> int:
        return len(self._values)

    def digests(self, rows: Rows) -> list[str]:
        return digests(self._values.iloc[rows])

    def batch(self, rows: Rows, picked: list[str]) -> pd.DataFrame:
        numbers = (rows + 1).tolist()
        front = pd.DataFrame({ROW: numbers, self.answer_column: ""})
        keys = pd.Series(
            map(row_key, self.digests(rows), numbers, picked), name=ROW_KEY, dtype="str"
        )
        return pd.concat([front, self._values.iloc[rows].reset_index(drop=True), keys], axis=1)

    def find(self, digest: str) -> list[int]:
        """Every row with these values, for a table whose rows have moved."""
        return self._by_digest.get(digest, [])

    def agrees(self, row: int, shown: dict[str, str]) -> bool:
        """Whether `shown` has that row's values, but for the few that a spreadsheet reformats."""
        same = [
            comparable(unescape_cell(text)) == comparable(self._values[name].iloc[row])
            for name, text in shown.items()
            if name in self._values.columns
        ]
        return bool(same) and sum(same) >= 0.75 * len(same)

    @functools.cached_property
    def _by_digest(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for start in range(0, len(self), DIGESTED_AT_ONCE):
            part = self._values[start : start + DIGESTED_AT_ONCE]
            for row, digest in enumerate(digests(part), start):
                found[digest].append(row)
        return found
