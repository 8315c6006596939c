"""Where the table lies in a grid: its header, and the rows and columns that are no part of it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ssl_exp.arrays import Rows
from ssl_exp.cells.names import name_key, unique_names
from ssl_exp.cells.values import class_key, fold, folded, is_missing, looks_like_date, to_numbers
from ssl_exp.errors import InputError
from ssl_exp.io.grid import Grid, to_cells

TITLE_ROWS = 50
TOTALS = {"total", "totals", "total:", "grand total", "sum", "summe", "gesamt", "totale", "totaal"}


class NoRows(InputError):
    """The file holds no row of data."""


def cut_table(
    grid: Grid, names: Sequence[str], position: int | None, header: bool | None, expect_header: bool
) -> tuple[pd.DataFrame, list[str], list[str]]:
    """The rows of data under their column names, the header as typed, and notes.

    The header is known by one of `names`, or else by how it differs from the rows below it,
    above all in the target's `position`.
    """
    lengths = np.diff(grid.offsets)
    filled = np.arange(lengths.max(initial=0)) < lengths[:, None]
    is_space = np.asarray(pc.utf8_is_space(grid.values))
    filled[filled] = (pc.binary_length(grid.values).to_numpy() > 0) & ~is_space
    counts = filled.sum(axis=1)
    if not len(rows := np.flatnonzero(counts)):
        raise NoRows("The file is empty.")
    top = _row_with_names(grid, rows, counts, names) if header is not False else None
    if top is not None:
        header = True
        top += _header_goes_on(grid, rows[top:])
    else:
        top = _first_full_row(counts[rows], lengths[rows])
        top += header is not False and _starts_with_group_names(grid, rows[top:], counts)
    notes = [f"Skipped {_rows(top)} above the table."] if top else []
    rows = rows[top:]
    if n_empty := rows[-1] + 1 - rows[0] - len(rows):
        notes.append(f"Skipped {_rows(n_empty)} with no value.")

    if comments := _closing_comments(grid, rows):
        notes.append(f"Skipped {_rows(comments)} of comments below the table.")
        rows = rows[:-comments]
    if header is None:
        header = _starts_with_header(grid, rows, position, expect_header)
    width = lengths[rows[0]] if header else np.bincount(lengths[rows]).argmax()
    if len(too_long := rows[filled[rows, width:].any(axis=1)]):
        raise InputError(
            f"Row {too_long[0] + 1} has more cells than the table's {width} columns. Put quotes "
            "around a value that holds the separator, or name the separator with dataset.separator."
        )
    if len(rows) > 2 and lengths[rows[-1]] == 1 < lengths[rows[:-1]].min():
        notes.append(f"Skipped the line below the table: {grid[rows[-1]][0].as_py()[:60]!r}.")
        rows = rows[:-1]
    columns = np.flatnonzero(filled[rows].any(axis=0))
    typed: list[str] = []
    if header:
        first = grid[rows[0]].as_py()
        typed = [first[column] for column in columns]
        cells = to_cells(grid, rows[1:], columns)
        cells.columns = unique_names(typed)
        if len(repeats := _repeats_of(typed, cells)):
            notes.append(f"Skipped {_rows(len(repeats))} repeating the header.")
            cells = cells.drop(repeats)
    else:
        cells = to_cells(grid, rows, range(columns[-1] + 1)).rename(columns=str)
    if cells.empty:
        raise NoRows("The file has a header, but no rows below it.")
    if _ends_with_totals(cells):
        notes.append(f"Skipped row {cells.index[-1]}, which holds the totals.")
        cells = cells[:-1]
    if header and _starts_with_units(cells):
        notes.append(f"Skipped row {cells.index[0]}, which holds units.")
        cells = cells[1:]
    return cells, typed, notes


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"


def _row_with_names(grid: Grid, rows: Rows, counts: Rows, names: Sequence[str]) -> int | None:
    """The first row that holds the most of `names` and is about as full as the rows of data."""
    keys, rows = set(map(name_key, names)), rows[:TITLE_ROWS]
    best, most = None, 0
    for at in np.flatnonzero(counts[rows] > np.median(counts[rows]) / 2):
        if most == len(keys):
            break
        if (found := len(keys.intersection(map(name_key, grid[rows[at]].as_py())))) > most:
            best, most = int(at), found
    return best


def _header_goes_on(grid: Grid, rows: Rows) -> bool:
    """In a header of two rows, a name that was merged over both stands in each."""
    top = [set(grid[row].as_py()) - {""} for row in rows[:2]]
    return len(rows) > 2 and bool(top[0] & top[1]) and _is_surely_header(grid, rows[1:])


def _first_full_row(counts: Rows, lengths: Rows) -> int:
    """A title is one cell, or a line far shorter than the rows of data."""
    counts, lengths = counts[: 2 * TITLE_ROWS], lengths[: 2 * TITLE_ROWS]
    lone = (counts == 1) & (np.median(counts) > 2)
    return int((~lone & (lengths > np.median(lengths) / 2)).argmax())


def _closing_comments(grid: Grid, rows: Rows) -> int:
    """How many last rows start with "# ", where the rows of data start with one word or number."""
    first_cells = to_cells(grid, rows[1:], [0])[0]
    count = int(first_cells.str.match("#+ +[^0-9]").sum())
    is_plain = (
        0 < count < len(first_cells) / 2 and not first_cells[:-count].str.contains("[# ]").any()
    )
    return count if is_plain else 0


def _votes(grid: Grid, rows: Rows) -> tuple[int, int]:
    """In how many columns the first cell looks like a name, and in how many like data."""
    sample = to_cells(grid, rows[:500], range(min(len(grid[rows[0]]), 200)))
    like_names = like_data = 0
    for _, column in sample.items():
        text = folded(column)
        text = text[~is_missing(text)]
        if len(text) < 2 or text.index[0] != sample.index[0]:
            continue
        is_value = (to_numbers(text).notna() | looks_like_date(text)).to_numpy()
        if is_value[0] or (text.iloc[1:] == text.iloc[0]).any():
            like_data += 1
        elif is_value[1:].mean() > 0.9:
            like_names += 1
    return like_names, like_data


def _starts_with_group_names(grid: Grid, rows: Rows, counts: Rows) -> bool:
    """A row with gaps stands above a header."""
    return len(rows) > 2 and counts[rows[0]] < counts[rows[1]] and _is_surely_header(grid, rows[1:])


def _is_surely_header(grid: Grid, rows: Rows) -> bool:
    like_names, like_data = _votes(grid, rows)
    return like_names > 0 and like_data == 0


def _starts_with_header(grid: Grid, rows: Rows, position: int | None, expected: bool) -> bool:
    width = int(np.diff(grid.offsets)[rows].max())
    if width > 2 and grid[rows[0]].as_py() == list(map(str, range(width))):
        return True  # pandas writes positions as names
    like_names, like_data = _votes(grid, rows)
    if like_names > like_data or position is None or not -width <= position < width:
        return like_names > like_data or (like_names == like_data and expected)
    target = to_cells(grid, rows, [position % width]).iloc[:, 0]
    counts = target.value_counts().groupby(class_key).sum()
    first = class_key(target.iloc[0])
    if not first or counts[first] > 1 or (like_data and not like_names):
        return False
    if like_names or counts.drop([first, ""], errors="ignore").gt(1).all():
        return True
    raise InputError(
        f"Row {target.index[0]} could be a header or data: {target.iloc[0]!r} stands only there. "
        "Pass dataset.header=true or dataset.header=false."
    )


def _repeats_of(header: list[str], cells: pd.DataFrame) -> pd.Index:
    """Where files were joined, each brought its header, and perhaps a byte order mark."""
    rows = cells.index
    for name, (_, column) in zip(header, cells.items(), strict=True):
        if (rows := rows[column[rows].str.strip('\ufeff "') == name.strip(' "')]).empty:
            break
    return rows


def _starts_with_units(cells: pd.DataFrame) -> bool:
    """All that the first row holds is dashes, or short words above columns of numbers."""
    first = folded(cells.iloc[0])
    if len(first) > 1 and first[first != ""].str.fullmatch(":?-+:?").all():
        return True
    words = first[~is_missing(first)]
    if len(cells) < 5 or words.empty or words.str.len().max() > 12:
        return False
    if to_numbers(words).notna().any():
        return False
    below = (folded(cells[name][1:200]) for name in words.index)
    return all(to_numbers(text[~is_missing(text)]).notna().mean() > 0.9 for text in below)


def _ends_with_totals(cells: pd.DataFrame) -> bool:
    """The last row calls itself a total, and one of its numbers is the sum of its column."""
    if len(cells) < 3 or TOTALS.isdisjoint(map(fold, cells.iloc[-1])):
        return False
    columns = (to_numbers(column) for _, column in cells.items())
    return any(
        numbers.iloc[-1] != 0 and np.isclose(numbers.iloc[:-1].sum(), numbers.iloc[-1], rtol=1e-4)
        for numbers in columns
    )
