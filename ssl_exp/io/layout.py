"""Where the table lies in a grid: its header, and the rows and columns that are no part of it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ssl_exp.cells.names import name_key, unique_names
from ssl_exp.cells.values import class_key, fold, folded, is_missing, looks_like_date, to_numbers
from ssl_exp.errors import InputError
from ssl_exp.io.grid import Grid

TITLE_ROWS = 50
TOTALS = {"total", "totals", "total:", "grand total", "sum", "summe", "gesamt", "totale", "totaal"}


class NoRows(InputError):
    """The file holds no row of data."""


def cut_table(
    grid: Grid, names: Sequence[str], position: int | None, header: bool | None
) -> tuple[pd.DataFrame, list[str], list[str]]:
    """The rows of data under their column names, the header as typed, and notes.

    The header is known by one of `names`, or else by how it differs from the rows below it,
    above all in the target's `position`.
    """
    filled = grid.cells.apply(lambda column: column.str.strip() != "").astype(bool)
    used = filled.any(axis=1).to_numpy()
    cells, filled, lengths = grid.cells[used], filled[used], grid.lengths[used]
    if cells.empty:
        raise NoRows("The file is empty.")
    top = _row_with_names(cells, filled, names) if header is not False else None
    if top is not None:
        header = True
    else:
        top = _first_full_row(filled, lengths)
        top += header is not False and _starts_with_group_names(cells[top:], filled[top:])
    notes = [f"Skipped {_rows(top)} above the table."] if top else []
    if n_empty := int((~used[cells.index[top] : cells.index[-1]]).sum()):
        notes.append(f"Skipped {_rows(n_empty)} with no value.")

    cells, filled, lengths = cells[top:], filled[top:], lengths[top:]
    if header is None:
        header = _starts_with_header(cells, position)
    width = lengths[0] if header else int(np.bincount(lengths).argmax())
    _check_not_too_long(filled, width)
    if len(cells) > 2 and lengths[-1] == 1 < lengths[:-1].min():
        notes.append(f"Skipped the line below the table: {cells.iloc[-1, 0][:60]!r}.")
        cells = cells[:-1]
    typed: list[str] = []
    if header:
        cells = cells.loc[:, filled.any()]
        typed = list(cells.iloc[0])
        cells = cells[1:].set_axis(unique_names(typed), axis=1)
        if len(repeats := _repeats_of(typed, cells)):
            notes.append(f"Skipped {_rows(len(repeats))} repeating the header.")
            cells = cells.drop(repeats)
    else:
        cells = cells.iloc[:, : filled.columns[filled.any()][-1] + 1].rename(columns=str)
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


def _row_with_names(cells: pd.DataFrame, filled: pd.DataFrame, names: Sequence[str]) -> int | None:
    """The first row that holds the most of `names` and is about as full as the rows of data."""
    keys = set(map(name_key, names))
    counts = filled[:TITLE_ROWS].sum(axis=1).to_numpy()
    top = cells[:TITLE_ROWS].to_numpy()
    found = np.array([len(keys.intersection(map(name_key, row))) for row in top])
    found[counts <= np.median(counts) / 2] = 0
    return int(found.argmax()) if found.any() else None


def _first_full_row(filled: pd.DataFrame, lengths: np.ndarray) -> int:
    """A title is one cell, or a line far shorter than the rows of data."""
    counts = filled[: 2 * TITLE_ROWS].sum(axis=1).to_numpy()
    lengths = lengths[: len(counts)]
    lone = (counts == 1) & (np.median(counts) > 2)
    return int((~lone & (lengths > np.median(lengths) / 2)).argmax())


def _votes(cells: pd.DataFrame) -> tuple[int, int]:
    """In how many columns the first cell looks like a name, and in how many like data."""
    sample = cells.iloc[:500, :200]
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


def _starts_with_group_names(cells: pd.DataFrame, filled: pd.DataFrame) -> bool:
    """A row with gaps stands above a header."""
    if len(cells) < 3 or filled.iloc[0].sum() >= filled.iloc[1].sum():
        return False
    like_names, like_data = _votes(cells[1:])
    return like_names > 0 and like_data == 0


def _starts_with_header(cells: pd.DataFrame, position: int | None) -> bool:
    if cells.shape[1] > 2 and list(cells.iloc[0]) == [str(name) for name in cells.columns]:
        return True  # pandas writes positions as names
    like_names, like_data = _votes(cells)
    if (
        like_names > like_data
        or position is None
        or not -cells.shape[1] <= position < cells.shape[1]
    ):
        return like_names >= like_data
    target = cells.iloc[:, position]
    counts = target.value_counts().groupby(class_key).sum()
    first = class_key(target.iloc[0])
    if not first or counts[first] > 1 or (like_data and not like_names):
        return False
    if like_names or counts.drop([first, ""], errors="ignore").gt(1).all():
        return True
    raise InputError(
        f"Row {cells.index[0]} could be a header or data: {target.iloc[0]!r} stands only there. "
        "Pass dataset.header=true or dataset.header=false."
    )


def _check_not_too_long(filled: pd.DataFrame, width: int) -> None:
    beyond = filled.iloc[:, width:].any(axis=1)
    if beyond.any():
        raise InputError(
            f"Row {beyond.idxmax()} has more cells than the table's {width} columns. Put quotes "
            "around a value that holds the separator, or name the separator with dataset.separator."
        )


def _repeats_of(header: list[str], cells: pd.DataFrame) -> pd.Index:
    """Where files were joined, each brought its header, and perhaps a byte order mark."""
    for position, name in enumerate(header):
        cells = cells[cells.iloc[:, position].str.strip('\ufeff "') == name.strip(' "')]
        if cells.empty:
            break
    return cells.index


def _starts_with_units(cells: pd.DataFrame) -> bool:
    """All that the first row holds is short words above columns of numbers."""
    first = folded(cells.iloc[0])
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
