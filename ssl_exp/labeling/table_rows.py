"""A table's rows as a person gets them, and the way back from such a row to the table."""

import functools
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import pandas as pd

from ssl_exp.data.file import UserFile
from ssl_exp.data.results import result_columns
from ssl_exp.io.spreadsheet import unescape_cell
from ssl_exp.labeling.row_keys import (
    YEAR_LAST,
    Key,
    comparable,
    digests,
    exact_digests,
    shows_day_first,
)

ROW, ROW_KEY, PICKED, NEW_CLASS = "row", "row_key", "picked", "new_class"
DIGESTED_AT_ONCE = 20_000


class Question(NamedTuple):
    """A row, counted from 0, how it was picked, and its chance as in `Labels.chances`."""

    row: int
    picked: str
    chance: float = 0.0


def make_room(cells: pd.DataFrame, taken: Collection[str]) -> pd.DataFrame:
    """The user's columns, with " (input)" after a name that an added column has."""
    names, taken = list(cells.columns), {name.casefold() for name in taken}
    for position, name in enumerate(names):
        if name.casefold() in taken:
            while name in names:
                name += " (input)"
            names[position] = name
    return cells.set_axis(names, axis=1)


def without_results(cells: pd.DataFrame, target: str | None = None) -> pd.DataFrame:
    """A labeled.csv that is read again loses its old results."""
    return cells.drop(columns=[name for name in result_columns(cells.columns) if name != target])


def with_results(
    cells: pd.DataFrame, results: pd.DataFrame, target: str | None = None
) -> pd.DataFrame:
    typed = make_room(without_results(cells, target), list(results.columns))
    return pd.concat([typed.reset_index(drop=True), results.reset_index(drop=True)], axis=1)


class TableRows:
    """In files, rows are numbered from 1, without the header.

    Attributes
    ----------
    answer_column : str
        The target's name in a batch and in answers.csv.
    values : DataFrame of str
        The other columns, as typed.
    """

    def __init__(self, file: UserFile, day_first: bool | None = None) -> None:
        cells = without_results(file.sheet.cells, file.target)
        shown = make_room(cells, (ROW, ROW_KEY, PICKED, NEW_CLASS))
        self.answer_column = shown.columns[cells.columns.get_loc(file.target)]
        self.values = shown.drop(columns=self.answer_column).reset_index(drop=True)
        self._asked_day_first = day_first
        self._digests: dict[int, tuple[str, str]] = {}
        self._keys: dict[Question, str] = {}
        self._by_digest = functools.cache(self._index)

    def __len__(self) -> int:
        return len(self.values)

    def keys(self, questions: Sequence[Question]) -> list[str]:
        new = [question for question in questions if question not in self._keys]
        self._digest([question.row for question in new])
        self._keys |= {
            q: Key(*self._digests[q.row], q.picked, q.chance).text(q.row + 1) for q in new
        }
        return [self._keys[question] for question in questions]

    def digests(self, questions: Sequence[Question]) -> list[str]:
        self._digest([question.row for question in questions])
        return [self._digests[question.row][0] for question in questions]

    def sheet(
        self, questions: Sequence[Question], hints: pd.DataFrame | None = None
    ) -> pd.DataFrame:
        """The rows with an empty answer column and, after it, any `hints`."""
        rows = [question.row for question in questions]
        front = pd.DataFrame({ROW: [row + 1 for row in rows], self.answer_column: ""})
        values = self.values.iloc[rows].reset_index(drop=True)
        if hints is not None:
            values = make_room(values, list(hints.columns))
            hints = make_room(hints.reset_index(drop=True), [self.answer_column])
        keys = pd.Series(self.keys(questions), name=ROW_KEY, dtype="str")
        return pd.concat([front, hints, values, keys], axis=1)

    def matches(self, keys: Sequence[Key], rows: Sequence[int]) -> list[bool]:
        """Whether each row is, to the letter, the one that its key was made for."""
        self._digest([row for row in rows if row < len(self)])
        return [self._digests.get(row) == key[:2] for key, row in zip(keys, rows, strict=True)]

    def find(self, key: Key, shown: dict[str, str]) -> list[int]:
        """The rows that a key can mean. `shown` are the values beside it, if there are any."""
        rows = self._by_digest(bool(key.exact)).get(key.digest, [])
        if len(rows) < 2:
            return rows
        values = self.values.iloc[rows]
        if key.exact:
            alike = [exact == key.exact for exact in exact_digests(values)]
        else:
            names = [name for name in values.columns if name in shown]
            alike = list((values[names] == [unescape_cell(shown[n]) for n in names]).all(axis=1))
        return [row for row, is_alike in zip(rows, alike, strict=True) if is_alike] or rows

    def are_copies(self, rows: list[int]) -> bool:
        return len(set(exact_digests(self.values.iloc[rows]))) == 1

    def agrees(self, row: int, shown: dict[str, str]) -> bool:
        """Whether `shown` has that row's values, but for the few that a spreadsheet reformats."""
        same = [
            comparable(unescape_cell(text)) == comparable(self.values[name].iloc[row])
            for name, text in shown.items()
            if name in self.values.columns
        ]
        return bool(same) and sum(same) >= 0.75 * len(same)

    def _digest(self, rows: list[int]) -> None:
        if new := [row for row in rows if row not in self._digests]:
            cells = self.values.iloc[new]
            pairs = zip(digests(cells, self._day_first), exact_digests(cells), strict=True)
            self._digests.update(zip(new, pairs, strict=True))

    def _index(self, with_order_of_dates: bool) -> dict[str, list[int]]:
        found, day_first = defaultdict(list), self._day_first if with_order_of_dates else None
        for start in range(0, len(self), DIGESTED_AT_ONCE):
            part = self.values[start : start + DIGESTED_AT_ONCE]
            for row, digest in enumerate(digests(part, day_first), start):
                found[digest].append(row)
        return found

    @functools.cached_property
    def _day_first(self) -> dict[str, bool]:
        """As the column shows it, or else as the user said or the rest of the table shows."""
        dated = [name for name, cells in self.values.items() if cells.str.match(YEAR_LAST).any()]
        shown = {name: shows_day_first(self.values[name]) for name in dated}
        usual = self._asked_day_first
        if usual is None:
            dots = any(self.values[name].str.match(r" *\d+\.").any() for name in shown)
            usual = True in shown.values() or (dots and False not in shown.values())
        return {
            name: usual if shown.get(name) is None else bool(shown[name]) for name in self.values
        }
