"""Rows of text cells, before anything is known about a header."""

import itertools
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from ssl_exp.arrays import Rows
from ssl_exp.io.limits import check_shape

#: A list of cells for each row. Rows may differ in length.
Grid: TypeAlias = pa.LargeListArray
_TEXT = pd.api.types.pandas_dtype("str")


def to_grid(rows: Iterable[Sequence[str]]) -> Grid:
    """Move the rows into Arrow a few at a time: Python strings take several times the memory."""
    rows, kind = iter(rows), pa.large_list(pa.large_string())
    chunks, n_rows, width = [pa.array([], kind)], 0, 0
    while chunk := list(itertools.islice(rows, 256)):
        n_rows, width = n_rows + len(chunk), max(width, *map(len, chunk))
        check_shape(n_rows, width)
        chunks.append(pa.array(chunk, kind))
    return pa.concat_arrays(chunks)


def split_lines(text: str, separator: str) -> Grid:
    """The rows of text without quotes, at a one-byte separator. No cell becomes a Python string."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    content = ("\n" + text if text.endswith("\n") else f"\n{text}\n").encode()
    codes = np.frombuffer(content, np.uint8)
    is_border = codes == ord("\n")
    breaks = np.flatnonzero(is_border)
    is_border |= codes == ord(separator)
    borders = np.flatnonzero(is_border)
    rows = borders.searchsorted(breaks)
    check_shape(len(rows) - 1, np.diff(rows).max())
    borders -= np.arange(len(borders), dtype=np.int32)
    offsets = pa.py_buffer(borders)
    letters = pa.py_buffer(content.translate(None, f"{separator}\n".encode()))
    cells = pa.LargeStringArray.from_buffers(len(borders) - 1, offsets, letters)
    return Grid.from_arrays(rows, cells)


def to_cells(grid: Grid, rows: Rows, columns: Iterable[int]) -> pd.DataFrame:
    """Those cells, under the row numbers that a spreadsheet shows. Short rows get blanks."""
    offsets = grid.offsets.to_numpy()
    starts, lengths = offsets[rows], np.diff(offsets)[rows]
    values, cells, shortest = grid.values, {}, lengths.min(initial=2**31)
    for column in columns:
        beyond = None if column < shortest else column >= lengths
        text = values.take(pa.array(starts + column, mask=beyond))
        cells[column] = pd.arrays.ArrowStringArray(
            text.fill_null("") if text.null_count else text, dtype=_TEXT
        )
    return pd.DataFrame(cells, index=rows + 1, copy=False)
