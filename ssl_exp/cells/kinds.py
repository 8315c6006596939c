"""What kind of values each column holds, judged by its cells."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ssl_exp.arrays import Scores
from ssl_exp.cells import values
from ssl_exp.cells.vectors import to_vectors, vector_size

#: How to read a column: its "kind", and the arguments of that kind's reader. Models store it.
Reading = dict[str, Any]

READERS = {
    "number": values.to_numbers,
    "date": values.to_dates,
    "category": values.to_categories,
    "text": values.to_words,
    "vector": to_vectors,
}
JUDGED_ROWS = 5_000
WORDS_OF_TEXT = 6
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uid|uuid|guid|key)\W*$|^id[\W_]|^(row|index|nr|no\.?|#|unnamed: \d+)$)"
    r"|[a-z]I[dD]$"
)
_DATE_NAME = re.compile(r"(?i:(^|(?<!to)[\W_])(date|dob|fecha)([\W_]|$)|datum$|birthdate)")
_SERIAL_NAME = re.compile(r"(?i:[\W_](no|nr|num|number|ref|code)\W*$)|[a-z](No|Number|Code)$")


def read_column(column: pd.Series, reading: Reading) -> pd.Series:
    options = {key: value for key, value in reading.items() if key != "kind"}
    return READERS[reading["kind"]](column, **options)  # type: ignore[operator]


def judge_columns(
    cells: pd.DataFrame, plain: dict[str, Scores], text: Collection[str], keep: Collection[str]
) -> dict[str, Reading]:
    """A reading for each column. The kinds "ID", "constant" and "empty" have no reader.

    `plain` has the values of the columns that hold nothing but plain numbers.
    """
    readings: dict[str, Reading] = {}
    for name, column in cells.items():
        if name in text:
            readings[name] = {"kind": "text"}
        elif name in plain and _is_surely_quantity(name, column, plain[name]):
            readings[name] = {"kind": "number", "unit": ""}
        else:
            readings[name] = _judge(name, column, may_be_id=name not in keep)
    if not any(reading["kind"] in READERS for reading in readings.values()):
        for name, column in cells.items():
            if readings[name]["kind"] == "ID" and _words(values.folded(column)) >= 1.5:
                readings[name] = {"kind": "text"}
    return readings


def _is_surely_quantity(name: str, column: pd.Series, numbers: Scores) -> bool:
    """A shortcut for most columns of a wide table."""
    known = numbers[~np.isnan(numbers)]
    if not len(known) or known.min() == known.max() or _DATE_NAME.search(name):
        return False
    if (known != np.floor(known)).any():
        return True
    first = pa.array(column.array)[:50].to_pylist()
    widths = {len(cell.strip()) for cell in first if cell.strip().isdigit()}
    may_be_padded = len(widths) < 2 and widths != {1}
    return not (may_be_padded or _ID_NAME.search(name) or _is_numbered_id(name, known))


def _judge(name: str, column: pd.Series, may_be_id: bool) -> Reading:
    filled = column[column.str.strip() != ""]
    if filled.empty:
        return {"kind": "empty"}
    if (column == column.iloc[0]).all():
        return {"kind": "constant"}
    if size := vector_size(filled[:100]):
        return {"kind": "vector", "size": size}
    if len(filled) > JUDGED_ROWS:
        filled = filled.sample(JUDGED_ROWS, random_state=0)
    sample = values.folded(filled)
    sample = sample[~values.is_missing(sample)]
    if sample.empty:
        return {"kind": "category"}
    if _has_serial_dates(name, sample):
        return {"kind": "date"}
    unit = _unit(sample)
    numbers = values.to_numbers(sample, unit=unit)
    if _mostly(sample, numbers.notna()):
        whole = (numbers.dropna() % 1 == 0).all()
        if (
            may_be_id
            and whole
            and _is_numbered_id(name, values.to_numbers(column).dropna().to_numpy())
        ):
            return {"kind": "ID"}
        if not (whole and _is_code(name, sample[numbers.notna()])):
            return {"kind": "number", "unit": unit}
    elif _mostly(sample, values.looks_like_date(sample)):
        if _mostly(sample, values.to_dates(sample).notna()):
            return {"kind": "date"}
    elif _words(sample) >= WORDS_OF_TEXT and sample.nunique() > min(len(sample) / 2, 200):
        return {"kind": "text"}
    rows = column[~column.str.strip().str.lower().isin(values.MISSING)]
    share = 0.5 if _ID_NAME.search(name) else 0.9
    is_id = may_be_id and len(rows) > 5 and rows.nunique() > share * len(rows)
    return {"kind": "ID" if is_id else "category"}


def _mostly(sample: pd.Series, fits: pd.Series) -> bool:
    """Nearly all cells fit, or all but a few recurring words such as "refused"."""
    return bool(fits.mean() >= 0.9 or sample[fits].nunique() >= 8 * sample[~fits].nunique())


def _has_serial_dates(name: str, sample: pd.Series) -> bool:
    """Dates that lost their format in a spreadsheet: the name, or those that kept it, show it."""
    is_serial = sample.str.fullmatch(values.SERIAL_DATE)
    if not is_serial.any():
        return False
    is_date = values.looks_like_date(sample)
    if is_date.mean() > 0.05:
        return bool((is_serial | is_date).mean() >= 0.9)
    return bool(_DATE_NAME.search(name) and (is_serial | is_date).all())


def _words(sample: pd.Series) -> float:
    """Words to a cell. Where a script has no spaces, two characters count as one."""
    unspaced = sample.str.count("[\u0e00-\u0e7f\u3040-\u9fff]")
    return float((sample.str.count(" ") + 1 + unspaced / 2).mean())


def _unit(sample: pd.Series) -> str:
    """The word that follows the numbers, as in "12 kg", if there is only one."""
    with_unit = sample[sample.str.fullmatch(r"[-+]?[0-9][0-9.,]* ?[a-z°][a-z°/]{0,5}")]
    units = with_unit.str.replace(r"^[-+0-9., ]+", "", regex=True)
    return str(units.iloc[0]) if len(units) > len(sample) / 2 and units.nunique() == 1 else ""


def _is_code(name: str, sample: pd.Series) -> bool:
    """Whole numbers that name things: store_id, or 007 beside 340."""
    padded = sample.str.len().nunique() == 1 and sample.str.fullmatch("0[0-9]+").mean() >= 0.02
    return bool(padded or (_ID_NAME.search(name) and not name.startswith("Unnamed: ")))


def _is_numbered_id(name: str, numbers: Scores) -> bool:
    """Whole numbers are IDs if they are named so, count the rows, or are long and never repeat."""
    distinct = len(pd.unique(numbers)) / max(len(numbers), 1)
    if _ID_NAME.search(name):
        return bool(distinct > 0.5)
    if distinct < 0.99 or len(numbers) < 10:
        return False
    low, high = numbers.min(), numbers.max()
    counts_rows = high - low < 1.2 * len(numbers)
    is_unix_time = any(unit * 5e8 < low and high < unit * 3e9 for unit in (1, 1e3))
    same_digits = low >= 1e8 and np.floor(np.log10(low)) == np.floor(np.log10(high))
    is_named = _SERIAL_NAME.search(name) is not None
    return bool(is_named or counts_rows or (same_digits and not is_unix_time))
