"""Parquet: from bytes to named columns of text."""

import json

import pandas as pd
import pyarrow as pa

from ssl_exp.errors import InputError
from ssl_exp.io.limits import check_limit, check_shape


def read_parquet(content: bytes) -> pd.DataFrame:
    """Values become text, so that every format takes the same way from here."""
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(content))
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        batches, size = [], 0
        for batch in file.iter_batches(batch_size=4096):
            size += batch.nbytes
            check_limit("bytes, unpacked", size)
            batches.append(batch)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"The Parquet file cannot be read: {error}") from error
    return as_cells(pa.Table.from_batches(batches, file.schema_arrow))


def as_cells(table: pa.Table) -> pd.DataFrame:
    cells = pd.DataFrame(dict(enumerate(map(_as_text, table.columns))), dtype="str")
    cells.index += 2
    cells.columns = table.column_names
    return cells.loc[:, ~cells.columns.str.fullmatch(r"__index_level_\d+__")]


def _as_text(column: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_duration(column.type):
        column = pa.chunked_array([column.to_pandas().dt.total_seconds()])
    if pa.types.is_floating(column.type):
        column = pa.chunked_array([pa.array(column.to_numpy(), from_pandas=True)])
    try:
        text = column.cast(pa.large_string())
    except pa.ArrowException:
        values = column.to_pylist()
        text = pa.array([None if v is None else json.dumps(v, default=str) for v in values])
    return text.cast(pa.large_string()).fill_null("").to_pandas()
