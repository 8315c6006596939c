"""What 1,234 and 01/02/2024 mean: shown by their column, else by the rest of the file."""

import re
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ssl_exp.cells import values
from ssl_exp.cells.kinds import Reading
from ssl_exp.errors import InputError
from ssl_exp.io.sheet import Form, Sheet

OPTION = {"number": "decimal", "date": "day_first"}
PLAIN = {"number": ".", "date": False}
FIX = {
    "number": "dataset.decimal=point or dataset.decimal=comma",
    "date": "dataset.day_first=true or dataset.day_first=false",
}


_MAY_GROUP = r"\s*[-+]?[1-9]\d{0,2}\.\d{3}\s*"


class Clues(NamedTuple):
    """The ways that some cell can only be read in, and the cells that differ by way."""

    shown: set[Any]
    open: pd.Series = pd.Series(dtype="str")


def settle(sheet: Sheet, readings: dict[str, Reading], form: Form) -> dict[str, Reading]:
    """Give each number column its decimal mark, and each date column its order.

    What a reading already says, as a saved model's does, holds where the file shows nothing.
    """
    settled = dict(readings)
    asked = {"number": {"point": ".", "comma": ","}.get(form.decimal or ""), "date": form.day_first}
    for kind, weigh in (("number", _weigh_numbers), ("date", _weigh_dates)):
        names = [name for name, reading in readings.items() if reading["kind"] == kind]
        clues = {name: weigh(sheet, name, readings[name]) for name in names}
        in_file = {way for found in clues.values() for way in found.shown}
        for name, found in clues.items():
            way = asked[kind]
            if way is None and kind == "number" and not sheet.separator and "," not in found.shown:
                way = "."  # typed cells, as in xlsx and Parquet
            if way is None and len(ways := found.shown or in_file) == 1:
                (way,) = ways
            if way is None and not found.shown:
                way = readings[name].get(OPTION[kind], _customary(kind, sheet, found))
            if way is None and len(found.open):
                raise InputError(
                    f"{sheet.cells[name][found.open.index[0]]!r} in row {found.open.index[0]} of "
                    f"column {name!r} can be read in two ways. Pass {FIX[kind]}."
                )
            settled[name] = readings[name] | {OPTION[kind]: PLAIN[kind] if way is None else way}
    return settled


def _customary(kind: str, sheet: Sheet, found: Clues) -> Any:
    """Semicolons go with decimal commas; elsewhere a point is taken for a decimal point."""
    if kind == "date":
        return True if len(found.open) and found.open.str.match(r"\d+\.").all() else None
    has_commas = len(found.open) and found.open.str.contains(",").any()
    return "." if sheet.separator == "," or (sheet.separator != ";" and not has_commas) else None


def _weigh_numbers(sheet: Sheet, name: str, reading: Reading) -> Clues:
    column = sheet.cells[name]
    if name in sheet.numbers:
        return _weigh_plain_numbers(column)
    marked = column[column.str.contains("[.,]")]
    text = values.folded(marked.drop_duplicates())
    numbers = values.readings(text, reading.get("unit", ""))
    return _clues(text, {way: read.notna() for way, read in numbers.items()})


def _weigh_plain_numbers(column: pd.Series) -> Clues:
    """They have no commas, and the first few rows mostly settle it."""
    cells = pa.array(column.array)
    if any("." in cell and not re.fullmatch(_MAY_GROUP, cell) for cell in cells[:50].to_pylist()):
        return Clues({"."})
    if not (n_points := pc.sum(pc.match_substring(cells, ".")).as_py()):
        return Clues(set())
    in_doubt = column[column.str.fullmatch(_MAY_GROUP)]
    return Clues({"."} if n_points > len(in_doubt) else set(), in_doubt)


def _weigh_dates(sheet: Sheet, name: str, reading: Reading) -> Clues:
    column = sheet.cells[name]
    text = column[column.str.match(rf" *{values.YEAR_LAST}")].str.strip()
    text = text.str.replace(r"[ T].*", "", regex=True).drop_duplicates()
    first, second = text.str.extract(r"(\d+)\D(\d+)").astype(int).to_numpy().T
    differ = first != second
    return _clues(text[differ], {True: second[differ] <= 12, False: first[differ] <= 12})


def _clues(text: pd.Series, possible: dict[Any, Any]) -> Clues:
    one, other = possible.values()
    both = one & other
    return Clues({way for way, fits in possible.items() if (fits & ~both).any()}, text[both])
