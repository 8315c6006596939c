"""Rows of text cells, before anything is known about a header."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from ssl_exp.arrays import Rows
from ssl_exp.io.limits import check_shape

ROWS_AT_ONCE = 2_000


@dataclass(frozen=True)
class Grid:
    """`cells` is indexed by the row numbers that a spreadsheet shows; short rows are padded.

    `lengths` says how many cells each row had.
    """

    cells: pd.DataFrame
    lengths: Rows


def to_grid(rows: Iterable[Sequence[str]]) -> Grid:
    """Move the rows into Arrow a few at a time: Python strings take several times the memory."""
    rows = iter(rows)
    chunks, n_rows, width = [], 0, 0
    while chunk := list(itertools.islice(rows, ROWS_AT_ONCE)):
        n_rows, width = n_rows + len(chunk), max(width, *map(len, chunk))
        check_shape(n_rows, width)
        chunks.append(pa.array(chunk, pa.list_(pa.large_string())))
    lengths = [np.diff(chunk.offsets) for chunk in chunks]
    columns = {
        position: pa.chunked_array([_column(chunk, position) for chunk in chunks]).to_pandas()
        for position in range(width)
    }
    cells = pd.DataFrame(columns, index=pd.RangeIndex(n_rows), dtype="str")
    cells.index += 1
    return Grid(cells, np.concatenate(lengths) if chunks else np.zeros(0, np.intp))


def _column(rows: pa.ListArray, position: int) -> pa.Array:
    offsets = rows.offsets.to_numpy()
    wanted = offsets[:-1] + position
    return rows.values.take(pa.array(wanted, mask=wanted >= offsets[1:])).fill_null("")
