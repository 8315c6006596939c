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
    content = (text if text.endswith("\n") else text + "\n").encode()
    codes = np.frombuffer(content, np.uint8)
    ends = np.flatnonzero((codes == ord(separator)) | (codes == ord("\n")))
    rows = np.append(0, np.flatnonzero(codes[ends] == ord("\n")) + 1)
    check_shape(len(rows) - 1, np.diff(rows).max())
    ends -= np.arange(len(ends))
    offsets = pa.py_buffer(np.append(0, ends))
    letters = pa.py_buffer(content.translate(None, f"{separator}\n".encode()))
    return Grid.from_arrays(rows, pa.LargeStringArray.from_buffers(len(ends), offsets, letters))


def to_cells(grid: Grid, rows: Rows, columns: Iterable[int]) -> pd.DataFrame:
    """Those cells, under the row numbers that a spreadsheet shows. Short rows get blanks."""
    offsets = grid.offsets.to_numpy()
    starts, lengths = offsets[rows], np.diff(offsets)[rows]
    values, cells = grid.values, {}
    for column in columns:
        text = values.take(pa.array(starts + column, mask=column >= lengths))
        cells[column] = pd.arrays.ArrowStringArray(
            text.fill_null("") if text.null_count else text, dtype=_TEXT
        )
    return pd.DataFrame(cells, index=rows + 1, copy=False)
