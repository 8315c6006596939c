"""CSV files in which text stays text when a spreadsheet opens them."""

import re
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ssl_exp.io.atomic import write_atomically
from ssl_exp.io.typed import frame_cells

# Apostrophes in front count too, or a cell that already has one could not be read back.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=@]|\s*[+-](?!\Z))")
_NUMBER = re.compile(r"\s*[+-](?:\d[\d.,]*|[.,]\d+)(?:[eE][+-]?\d+)?%?\s*")


def _runs_as_formula(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _NUMBER.fullmatch(text)


def escape_cell(cell: Any) -> Any:
    """Put an apostrophe before text that would run as a formula. Numbers such as -5 stay."""
    return f"'{cell}" if isinstance(cell, str) and _runs_as_formula(cell) else cell


def unescape_cell(cell: Any) -> Any:
    """The inverse of `escape_cell`."""
    escaped = isinstance(cell, str) and cell.startswith("'") and _runs_as_formula(cell[1:])
    return cell[1:] if escaped else cell


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write a table without its index, with its cells and column names escaped."""
    numeric = map(pd.api.types.is_numeric_dtype, table.dtypes)
    cells = frame_cells(table)
    columns = [
        _field(column, is_numeric)
        for (_, column), is_numeric in zip(cells.items(), numeric, strict=True)
    ]
    header = _field(pd.Series(cells.columns), is_numeric=False).to_pylist()
    rows = (
        pc.binary_join_element_wise(*columns, pa.scalar(",", pa.large_string())).to_pylist()
        if columns
        else []
    )
    text = "".join((line or '""') + "\r\n" for line in (",".join(header), *rows))
    # Excel takes a file for UTF-8 only if it starts with a byte order mark.
    write_atomically(path, text.encode("ascii" if text.isascii() else "utf-8-sig"))


def _field(column: pd.Series, is_numeric: bool) -> pa.Array:
    """Arrow's and pandas' writers would quote every cell, or take ten times as long."""
    if not is_numeric:
        suspect = ~column.str.match(r"[0-9A-Za-z]|$|-[0-9][0-9.]*$")
        column = column.mask(suspect, column[suspect].map(escape_cell)) if suspect.any() else column
        special = column.str.contains('[",\r\n]')
        column = column.mask(special, '"' + column[special].str.replace('"', '""') + '"')
    return pa.chunked_array(column.astype("str"))
