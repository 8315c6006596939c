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


def to_grid(rows: Iterable[Sequence[str]]) -> Grid:
    """Move the rows into Arrow a few at a time: Python strings take several times the memory."""
    rows, kind = iter(rows), pa.large_list(pa.large_string())
    chunks, n_rows, width = [pa.array([], kind)], 0, 0
    while chunk := list(itertools.islice(rows, 256)):
        n_rows, width = n_rows + len(chunk), max(width, *map(len, chunk))
        check_shape(n_rows, width)
        chunks.append(pa.array(chunk, kind))
    return pa.concat_arrays(chunks)


def to_cells(grid: Grid, rows: Rows, columns: Iterable[int]) -> pd.DataFrame:
    """Those cells, under the row numbers that a spreadsheet shows. Short rows get blanks."""
    offsets = grid.offsets.to_numpy()
    starts, lengths = offsets[rows], np.diff(offsets)[rows]
    cells = {
        column: pd.array(
            grid.values.take(pa.array(starts + column, mask=column >= lengths)).fill_null(""), "str"
        )
        for column in columns
    }
    return pd.DataFrame(cells, index=rows + 1, copy=False)
