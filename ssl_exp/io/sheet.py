"""A user's file in any format, as rows of text under column names."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from ssl_exp.arrays import Scores
from ssl_exp.cells.names import unique_names
from ssl_exp.cells.values import plain_numbers
from ssl_exp.errors import InputError
from ssl_exp.io.delimited import (
    ONE_COLUMN,
    SEPARATORS,
    UNICODE,
    check_guess,
    decode,
    find_separator,
    read_delimited,
)
from ssl_exp.io.layout import NoRows, cut_table
from ssl_exp.io.libsvm import is_libsvm, read_libsvm
from ssl_exp.io.limits import check_text_size
from ssl_exp.io.parquet import read_parquet
from ssl_exp.io.records import is_arff, is_json, read_arff, read_json
from ssl_exp.io.typed import frame_cells
from ssl_exp.io.unpack import is_workbook, unpack
from ssl_exp.io.workbook import read_workbook
from ssl_exp.settings import check_choice, check_flag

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
            if getattr(self, name) is not None:
                check_flag(f"dataset.{name}", getattr(self, name))
        if self.decimal is not None:
            check_choice("dataset.decimal", self.decimal, ("point", "comma"))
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
    nominal : tuple of str
        The columns that the file declares to be categories.
    """

    cells: pd.DataFrame
    notes: tuple[str, ...]
    header: tuple[str, ...] = ()
    separator: str = ""
    is_sparse: bool = False
    nominal: tuple[str, ...] = ()

    @functools.cached_property
    def numbers(self) -> dict[str, Scores]:
        """The columns of nothing but plain numbers and blanks, which are parsed only once."""
        parsed = {name: plain_numbers(column) for name, column in self.cells.items()}
        return {name: numbers for name, numbers in parsed.items() if numbers is not None}


def read_sheet(
    path: str | Path | pd.DataFrame,
    form: Form,
    names: Sequence[str] = (),
    position: int | None = None,
    expect_header: bool = True,
) -> Sheet:
    """Read a file. Expected column `names`, or the target's `position`, help find its header.

    `expect_header` decides where the rows themselves do not show whether there is one.
    """
    if isinstance(path, pd.DataFrame):
        return named_sheet(frame_cells(path), "a DataFrame")
    path = Path(str(path)).expanduser()
    table = None if form.table is None else str(form.table)
    content, notes = unpack(path, table)
    if content.startswith(b"PAR1") and b"\0" in content:
        return named_sheet(read_parquet(content), f"{path.name} (Parquet)", notes)
    if is_workbook(content):
        grid, how = read_workbook(content, None if path.suffix == ".zip" else table, names)
        separator = ""
    else:
        check_text_size(content)
        text, how = decode(content, form.encoding)
        del content
        if not form.encoding and how.lower() not in UNICODE:
            notes.append(check_guess(text, how))
        if is_json(text):
            return named_sheet(read_json(text), f"{path.name} (JSON)", notes)
        if is_arff(text):
            cells, nominal = read_arff(text)
            return replace(named_sheet(cells, f"{path.name} ({how}, ARFF)", notes), nominal=nominal)
        if is_libsvm(text):
            sheet = named_sheet(read_libsvm(text), f"{path.name} (LIBSVM)", notes)
            return replace(sheet, header=(), is_sparse=True)
        given = MARKS.get(form.separator or "", form.separator)
        separator = given or find_separator(text, names, position)
        grid = read_delimited(text, separator, form.quoted)
        del text
        if separator == ONE_COLUMN:
            separator, how = ",", f"{how}, one column"
        else:
            how += f", {SEPARATORS.get(separator, repr(separator))}-separated"
    cells, header, skipped = cut_table(grid, names, position, form.header, expect_header)
    read = f"Read {len(cells):,} rows from {path.name} ({how}{', no header' * (not header)})."
    return Sheet(cells, (read, *notes, *skipped), tuple(header), separator)


def named_sheet(cells: pd.DataFrame, source: str, notes: Sequence[str] = ()) -> Sheet:
    """A table whose format says which rows are data."""
    if cells.empty:
        raise NoRows(f"There are no rows in {source}.")
    header, cells.columns = tuple(cells.columns), unique_names(cells.columns)
    return Sheet(cells, (f"Read {len(cells):,} rows from {source}.", *notes), header)
