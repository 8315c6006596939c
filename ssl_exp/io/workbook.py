"""Excel workbooks, xlsx and xls: from bytes to rows of cells."""

import io
import itertools
import re
import zipfile
from collections.abc import Sequence
from typing import Any

from ssl_exp.cells.values import fold
from ssl_exp.errors import InputError
from ssl_exp.io.grid import Grid, to_grid
from ssl_exp.io.layout import TITLE_ROWS
from ssl_exp.io.limits import LIMITS, check_limit, check_shape
from ssl_exp.io.unpack import DAMAGED_ZIP, XLS


def read_workbook(content: bytes, table: str | None, names: Sequence[str]) -> tuple[Grid, str]:
    """The sheet `table`, else the largest visible one that mentions one of `names`; and a note."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if not content.startswith(XLS):
            _check_size(zipfile.ZipFile(io.BytesIO(content)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        listed = ", ".join(map(repr, visible))
        if table is not None and table not in book.sheet_names:
            raise InputError(f"There is no sheet {table!r} (dataset.table). There are {listed}.")
        wanted = [table] if table else visible or book.sheet_names
        sheets = (book.get_sheet_by_name(title, load_merged_cells=True) for title in wanted)
        sheet = max(sheets, key=lambda sheet: (_mentions(sheet, names), sheet.height))
    except (CalamineError, *DAMAGED_ZIP) as error:
        raise InputError(f"The workbook cannot be read: {error}") from error
    description = f"Excel, sheet {sheet.name!r}"
    if len(visible) > 1 and table is None:
        description += f" of {listed}; dataset.table picks another"
    rows = [list(map(_as_text, row)) for row in sheet.iter_rows()] if sheet.start else []
    if sheet.start:
        _spread_merged(rows, sheet.merged_cell_ranges, sheet.start[1])
    return to_grid(rows), description


def _spread_merged(rows: list[list[str]], ranges: list[Any], margin: int) -> None:
    """Give every cell of a merged range its value; titles and names of groups stay one cell."""
    starts = {start for start, _ in ranges}
    for (top, left), (bottom, right) in ranges:
        if top >= len(rows) or not 0 <= left - margin < len(rows[top]):
            continue
        is_data = any(cell and (top, at) not in starts for at, cell in enumerate(rows[top], margin))
        if not is_data and left < right:
            continue
        columns = range(left - margin, min(right - margin + 1, len(rows[top])))
        for row, column in itertools.product(rows[top : bottom + 1], columns):
            row[column] = rows[top][left - margin]


def _check_size(archive: zipfile.ZipFile) -> None:
    """A sheet is held as a full rectangle, so check its far corner before opening it."""
    check_limit("bytes, unpacked", sum(member.file_size for member in archive.infolist()))
    for name in archive.namelist():
        if name.startswith("xl/worksheets/"):
            with archive.open(name) as file:
                stated = _shape(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', file.read(4096))
            # The stated corner also counts cells that only have a style.
            if stated[0] * stated[1] > LIMITS["cells"]:
                check_shape(*_shape(rb'<c r="([A-Z]+)(\d+)"[^>/]*><(?!/c)', archive.read(name)))


def _shape(reference: bytes, xml: bytes) -> tuple[int, int]:
    n_rows, letters = 0, b""
    for match in re.finditer(reference, xml):
        n_rows, letters = max(n_rows, int(match[2])), max(letters, match[1].rjust(3, b"@"))
    return n_rows, sum((letter - ord("@")) * 26**at for at, letter in enumerate(letters[::-1]))


def _mentions(sheet: Any, names: Sequence[str]) -> bool:
    top = sheet.to_python(nrows=TITLE_ROWS)
    return not {fold(str(value)) for row in top for value in row}.isdisjoint(map(fold, names))


def _as_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)
