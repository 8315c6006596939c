"""Excel workbooks: from bytes to a grid of cells."""

import datetime
import io
import re
import zipfile
from collections.abc import Sequence
from typing import Any

from ssl_exp.cells.values import fold
from ssl_exp.errors import InputError
from ssl_exp.io.grid import Grid, to_grid
from ssl_exp.io.layout import TITLE_ROWS
from ssl_exp.io.limits import check_limit, check_shape


def read_workbook(content: bytes, table: str | None, names: Sequence[str]) -> tuple[Grid, str]:
    """The sheet named `table`, else the largest that mentions one of `names`, and a description."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        _check_size(zipfile.ZipFile(io.BytesIO(content)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        titles = book.sheet_names
        listed = ", ".join(map(repr, titles))
        if table is not None and table not in titles:
            raise InputError(f"There is no sheet {table!r} (dataset.table). There are {listed}.")
        wanted = [table] if table else titles
        sheets = (book.get_sheet_by_name(title, load_merged_cells=False) for title in wanted)
        sheet = max(sheets, key=lambda sheet: (_mentions(sheet, names), sheet.height))
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"The workbook cannot be read: {error}") from error
    rows = sheet.iter_rows() if sheet.height else []
    description = f"xlsx, sheet {sheet.name!r}"
    if len(titles) > 1 and table is None:
        description += f" of {listed}; dataset.table picks another"
    return to_grid([_as_text(value) for value in row] for row in rows), description


def _check_size(archive: zipfile.ZipFile) -> None:
    """A sheet is held as a full rectangle, so check the one that it states before opening it."""
    check_limit("bytes, unpacked", sum(member.file_size for member in archive.infolist()))
    for name in archive.namelist():
        if name.startswith("xl/worksheets/"):
            with archive.open(name) as file:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', file.read(4096))
            if corner:
                letters = enumerate(reversed(corner[1]))
                width = sum((letter - ord("A") + 1) * 26**place for place, letter in letters)
                check_shape(int(corner[2]), width)


def _mentions(sheet: Any, names: Sequence[str]) -> bool:
    top = sheet.to_python(nrows=TITLE_ROWS)
    return not {fold(str(value)) for row in top for value in row}.isdisjoint(map(fold, names))


def _as_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ")
    return str(value)
