"""CSV files in which text stays text when a spreadsheet opens them."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from ssl_exp.io.atomic import write_atomically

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
    safe = table.rename(columns=escape_cell)
    for position, (_, column) in enumerate(table.items()):
        if not pd.api.types.is_numeric_dtype(column):
            safe.isetitem(position, column.astype(object).map(escape_cell))
    text = safe.to_csv(index=False, lineterminator="\r\n")
    # Excel takes a file for UTF-8 only if it starts with a byte order mark.
    write_atomically(path, text.encode("ascii" if text.isascii() else "utf-8-sig"))
