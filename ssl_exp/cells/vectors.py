"""Cells that hold a list of numbers, such as `[0.1, 0.2]`, or `[0.1 0.2]` as NumPy prints it."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ssl_exp.arrays import Scores
from ssl_exp.errors import InputError

_BRACKETS = "[]() \t\r\n"


def vector_size(column: pd.Series) -> int | None:
    """How many numbers nearly all of these cells hold, if they are lists of one length."""
    if not column.str.match(r"\s*[\[(].*[,\s]").mean() > 0.5:
        return None
    if column.str.fullmatch(r"\[[-+.\de\s]+ \.\.\.\s[-+.\de\s]+\]").any():
        raise InputError(
            f"The vectors in {column.name!r} were cut short with '...' when the file was written. "
            "Save the table as Parquet, or the vectors as lists."
        )
    sizes = pd.Series([len(vector) for vector in _parse(column) if vector is not None])
    counts = sizes[sizes > 1].value_counts()
    return int(counts.index[0]) if counts.max() >= 0.9 * len(column) else None


def to_vectors(column: pd.Series, size: int) -> pd.Series:
    """Arrays of `size` floats; None for a cell that holds anything else."""
    is_text = isinstance(column.dtype, pd.StringDtype)
    vectors = _parse(column) if is_text else map(_as_array, column)
    cells = (v if v is not None and v.shape == (size,) else None for v in vectors)
    return pd.Series(np.fromiter(cells, object, len(column)), index=column.index)


def _parse(column: pd.Series) -> list[Scores | None]:
    lists = pc.split_pattern(pa.chunked_array(column.fillna("[]").str.strip(_BRACKETS)), ", ")
    try:
        numbers = lists.cast(pa.list_(pa.float64())).to_numpy()
    except pa.ArrowInvalid:
        return list(map(_as_array, column))
    return [np.where(np.isfinite(vector), vector, np.nan) for vector in numbers]


def _as_array(cell: object) -> Scores | None:
    if isinstance(cell, str):
        text = cell.strip(_BRACKETS).replace("null", "nan").replace("None", "nan")
        cell = text.replace(",", " ").split()
    try:
        vector = np.array(cell, np.float64)
    except (TypeError, ValueError):
        return None
    return np.where(np.isfinite(vector), vector, np.nan) if vector.ndim == 1 else None
