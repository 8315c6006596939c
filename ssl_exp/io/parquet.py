"""Parquet: from bytes to named columns of text."""

import pandas as pd
import pyarrow as pa

from ssl_exp.errors import InputError
from ssl_exp.io.limits import check_limit, check_shape
from ssl_exp.io.typed import arrow_cells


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
    return arrow_cells(pa.Table.from_batches(batches, file.schema_arrow))
