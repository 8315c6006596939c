"""A user's file in any format, as rows of text under column names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ssl_exp.cells.names import unique_names
from ssl_exp.errors import InputError
from ssl_exp.io.delimited import SEPARATORS, decode, find_separator, read_delimited
from ssl_exp.io.layout import NoRows, cut_table
from ssl_exp.io.libsvm import is_libsvm, read_libsvm
from ssl_exp.io.parquet import read_parquet
from ssl_exp.io.typed import frame_cells
from ssl_exp.io.unpack import is_workbook, unpack
from ssl_exp.io.workbook import read_workbook

MARKS = {name: mark for mark, name in SEPARATORS.items()} | {r"\t": "\t"}


@dataclass(frozen=True)
class Form:
    """Settings for what a file leaves open. None means that the file is to show it."""

    table: str | None = None
    encoding: str | None = None
    separator: str | None = None
    quoted: bool | None = None
    header: bool | None = None
    decimal: str | None = None
    day_first: bool | None = None

    def __post_init__(self) -> None:
        for name in ("quoted", "header", "day_first"):
            if getattr(self, name) not in (None, True, False):
                raise InputError(f"dataset.{name} is true or false, not {getattr(self, name)!r}.")
        if self.decimal not in (None, "point", "comma"):
            raise InputError(f"dataset.decimal is point or comma, not {self.decimal!r}.")
        if self.separator and not re.fullmatch(
            r'[^"\r\n]', MARKS.get(self.separator, str(self.separator))
        ):
            raise InputError(f"dataset.separator is one character, or one of {', '.join(MARKS)}.")


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table as typed.

    Attributes
    ----------
    cells : DataFrame of str
        Indexed by each row's number in the file. Without a header, positions are the names.
    header : tuple of str
        The names as typed; empty if the file has none.
    separator : str
        Empty unless the file is delimited text.
    """

    cells: pd.DataFrame
    notes: tuple[str, ...]
    header: tuple[str, ...] = ()
    separator: str = ""
    is_sparse: bool = False


def read_sheet(
    path: str | Path | pd.DataFrame,
    form: Form,
    names: Sequence[str] = (),
    position: int | None = None,
) -> Sheet:
    """Read a file. Expected column `names`, or the target's `position`, help find its header."""
    if isinstance(path, pd.DataFrame):
        if path.empty:
            raise NoRows("The DataFrame is empty.")
        cells, note = frame_cells(path), f"Read {len(path):,} rows from a DataFrame."
        return Sheet(
            cells.set_axis(unique_names(cells.columns), axis=1), (note,), tuple(cells.columns)
        )
    path = Path(str(path)).expanduser()
    table = None if form.table is None else str(form.table)
    content, notes = unpack(path, table)

    def described(cells: pd.DataFrame, how: str) -> tuple[str, ...]:
        if cells.empty:
            raise NoRows(f"{path} has no rows.")
        return (f"Read {len(cells):,} rows from {path.name} ({how}).", *notes)

    if content.startswith(b"PAR1") and b"\0" in content:
        cells = read_parquet(content)
        stored = tuple(cells.columns)
        cells.columns = unique_names(stored)
        return Sheet(cells, described(cells, "Parquet"), stored)
    if is_workbook(content):
        grid, how = read_workbook(content, None if path.suffix == ".zip" else table, names)
        separator = ""
    else:
        text, encoding = decode(content, form.encoding)
        del content
        is_guess = not form.encoding and not encoding.lower().startswith(("ascii", "utf"))
        if is_guess and (sample := re.search(r"[^\0-\x7f].{0,20}", text)):
            notes.append(f"If {sample[0]!r} looks wrong, pass dataset.encoding.")
        if re.match(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:', text):
            raise InputError(f"{path} is JSON, which is not read. Save it as CSV or Parquet.")
        if is_libsvm(text):
            cells = read_libsvm(text)
            return Sheet(cells, described(cells, "LIBSVM"), is_sparse=True)
        separator = MARKS.get(form.separator or "", form.separator) or find_separator(text)
        grid = read_delimited(text, separator, form.quoted)
        how = f"{encoding}, {SEPARATORS.get(separator, repr(separator))}-separated"
    cells, header, skipped = cut_table(grid, names, position, form.header)
    notes += skipped
    return Sheet(
        cells, described(cells, how + ", no header" * (not header)), tuple(header), separator
    )
