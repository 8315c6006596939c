"""Typed columns as text, so that every source of rows takes the same way from here."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


def frame_cells(frame: pd.DataFrame) -> pd.DataFrame:
    """The text that `frame.to_csv(index=False)` would hold, under the frame's column names."""
    return _cells([_series_text(column) for _, column in frame.items()], list(frame.columns))


def arrow_cells(table: pa.Table) -> pd.DataFrame:
    cells = _cells([_arrow_text(column) for column in table.columns], table.column_names)
    return cells.loc[:, ~cells.columns.str.fullmatch(r"__index_level_\d+__")]


def _cells(columns: list[pa.Array], names: list[object]) -> pd.DataFrame:
    texts = (column.cast(pa.large_string()).fill_null("").to_pandas() for column in columns)
    cells = pd.DataFrame(dict(enumerate(texts)), dtype="str")
    cells.index += 1
    return cells.set_axis(pd.Index(map(str, names), dtype="str"), axis=1)


def _series_text(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
        text = _arrow_text(pa.array(column))  # ten times as fast as pandas
        return (
            pc.replace_substring_regex(text, r"^-?\d+$", r"\0.0")
            if column.dtype.kind == "f"
            else text
        )
    if column.dtype.kind == "O" and isinstance(
        next(iter(column.dropna()), 0), list | tuple | np.ndarray
    ):
        try:
            return _arrow_text(pa.array(column, from_pandas=True))
        except pa.ArrowException:
            pass  # not lists of one type
    try:
        return pa.array(column.astype("str"))
    except UnicodeError:  # raw bytes, or the half of an emoji that a cut leaves
        return pa.array(column.map(_escaped, na_action="ignore").astype("str"))


def _escaped(cell: object) -> str:
    raw = cell if isinstance(cell, bytes) else str(cell).encode(errors="backslashreplace")
    return raw.decode(errors="backslashreplace")


def _arrow_text(column: pa.Array) -> pa.Array:
    if pa.types.is_duration(column.type):
        column = pa.array(column.to_pandas().dt.total_seconds())
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    try:
        if isinstance(column.type, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
            return _list_text(column)
        return column.cast(pa.large_string())
    except pa.ArrowException:
        values = column.to_pylist()
        return pa.array([None if v is None else json.dumps(v, default=str) for v in values])


def _list_text(column: pa.Array) -> pa.Array:
    """Lists of numbers exactly as `json.dumps` writes them: stored row keys depend on that."""
    item = column.type.value_type
    if not (pa.types.is_floating(item) or pa.types.is_integer(item)):
        raise pa.ArrowTypeError("not a list of numbers")
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    lists = column.cast(pa.large_list(pa.float64() if pa.types.is_floating(item) else item))
    items = lists.values.cast(pa.large_string()).fill_null("null")
    if pa.types.is_floating(item):
        # Arrow spells whole, very small and very large numbers in another way.
        size = np.abs(lists.values.fill_null(0.5).to_numpy())
        differs = ~((size >= 1e-4) & (size < 1e9) & (size != np.floor(size)))
        spelled = json.dumps(lists.values.filter(differs).to_pylist())[1:-1].split(", ")
        items = pc.replace_with_mask(items, differs, pa.array(spelled, pa.large_string()))
    lists = pa.LargeListArray.from_arrays(lists.offsets, items, mask=lists.is_null())
    comma, start, end, nothing = pa.array([", ", "[", "]", ""], pa.large_string())
    return pc.binary_join_element_wise(start, pc.binary_join(lists, comma), end, nothing)
