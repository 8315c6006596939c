"""What a cell means: a number, a moment, a category or words.

Each reader takes text as typed, or what pandas or the reader itself made of that text, and gives
the same answer. No cell's meaning depends on another cell.
"""

import re
import unicodedata
from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from ssl_exp.arrays import Scores

#: All that pandas.read_csv takes for a blank, and a few more.
MISSING = frozenset(
    {"", "?", "na", "n/a", "n.a", "#na", "#n/a", "#n/a n/a", "<na>", "nan", "-nan", "null", "none"}
    | {"1.#ind", "-1.#ind", "1.#qnan", "-1.#qnan", "\\n", "nat"}
)
_NO_VALUE = r"([-.]*|unknown|missing|[-+]?inf(inity)?|#[a-z/0]+[!?])"
_TO_FLOAT = pc.CastOptions(pa.float64())
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014\u2212", "''\"\"---", "\0\u200b")
_PLAIN_NUMBER = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?"
_GROUPED = {
    ".": r"[-+]?[1-9][0-9]{0,2}([, '][0-9]{2,3})*[, '][0-9]{3}(\.[0-9]*)?|" + _PLAIN_NUMBER,
    ",": r"[-+]?[1-9][0-9]{0,2}([. '][0-9]{3})+(,[0-9]*)?|" + _PLAIN_NUMBER.replace(r"\.", ","),
}
_DURATION = r"-?[0-9]+ days?|(-?[0-9]+ days?,? \+?)?[0-9]+:[0-9]{2}:[0-9]{2}(\.[0-9]+)?"
#: Spreadsheets count days from 30 December 1899. These are the counts for 1927 to 2091.
SERIAL_DATE = r"[1-6][0-9]{4}(\.[0-9]+)?"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"([t ,]+[0-9]{1,2}:[0-9]{2}[0-9:.]*( ?[ap]m)?( ?(z|utc|[-+][0-9:]{2,5}))?)?"
YEAR_LAST = r"[0-9]{1,2}[-/.][0-9]{1,2}[-/.]([0-9]{4}|[0-9]{2})"
_DATE = (
    rf"([0-9]{{4}}[-/.][0-9]{{1,2}}[-/.][0-9]{{1,2}}|[12][0-9]{{3}}-[01][0-9]|{YEAR_LAST}"
    rf"|[0-9]{{1,2}}[- ]{_MONTH}[- ,]+[0-9]{{2,4}}|{_MONTH} ([0-9]{{1,2}},? )?[0-9]{{4}}){_TIME}"
)


def fold(text: str) -> str:
    """Text without the differences that people do not mean: case, spacing and typography."""
    if not text.isascii() or "\0" in text:
        text = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)
    return " ".join(text.split()).casefold()


def folded(column: pd.Series) -> pd.Series:
    """`fold` for a column. Most cells are plain ASCII, which Arrow does at once."""
    text = to_text(column)
    plain = text.str.strip().str.lower()
    unusual = plain.str.contains(r"[^ -~]|  ")
    return plain.mask(unusual, text[unusual].map(fold)) if unusual.any() else plain


def class_key(text: str) -> str:
    """What all spellings of one value share: `Yes` and `yes.`, or `1`, `01` and `1.0`."""
    key = fold(text).removesuffix(".")
    if re.fullmatch(r"[-+]?[0-9]{1,30}([.,]0{1,2})?", key):
        return str(int(re.split("[.,]", key)[0]))
    if re.fullmatch(_PLAIN_NUMBER, key) and np.isfinite(float(key)):
        return repr(float(key)).removesuffix(".0")
    return key


def is_missing(text: pd.Series) -> pd.Series:
    """Which folded cells of a number or date column say that there is no value."""
    return text.isin(MISSING) | text.str.fullmatch(_NO_VALUE)


def to_text(column: pd.Series) -> pd.Series:
    return column.astype("str").fillna("")


def to_words(column: pd.Series) -> pd.Series:
    text = folded(column)
    return text.mask(text.isin(MISSING), "")


def to_categories(column: pd.Series) -> pd.Series:
    """A categorical of keys, in which "" stands for every kind of blank."""
    positions, distinct = pd.factorize(column, use_na_sentinel=False)
    keys = pd.Series([class_key(text) for text in to_text(pd.Series(distinct))], dtype="str")
    codes, levels = pd.factorize(keys.mask(keys.isin(MISSING), ""), sort=True)
    return pd.Series(pd.Categorical.from_codes(codes[positions], levels), index=column.index)


def to_numbers(column: pd.Series, decimal: str = ".", unit: str = "") -> pd.Series:
    """Floats, NaN where there is none. `decimal` settles what 1,234 and 1.234 are."""
    if types.is_timedelta64_dtype(column):
        numbers = column.dt.total_seconds()
    elif types.is_numeric_dtype(column):
        numbers = column.astype("float64")
    elif decimal == "." and (plain := plain_numbers(to_text(column))) is not None:
        numbers = pd.Series(plain, index=column.index)
    else:
        # A float among strings is no typed text: its point is a decimal point.
        floats = column.map(types.is_float).astype(bool) if column.dtype == object else None
        numbers = _per_distinct(column, lambda text: _spelled_numbers(text, decimal, unit))
        if floats is not None:
            numbers[floats] = column[floats].astype("float64")
    return numbers.where(np.isfinite(numbers))


def plain_numbers(text: pd.Series) -> Scores | None:
    """The quick way, for a column of nothing but blanks and numbers as programs write them."""
    cells = pa.array(text.array)
    # A cast that fails is slow on a long column, so the first cells are tried alone.
    numbers = _cast(cells[:50]) and _cast(cells)
    if numbers is None:
        numbers = _cast(_tidied(cells[:50])) and _cast(_tidied(cells))
    if numbers is None:
        return None
    values = numbers.to_numpy(zero_copy_only=False)
    return np.where(np.isfinite(values), values, np.nan)


def _cast(cells: pa.Array) -> pa.Array | None:
    try:
        return pc.cast(cells, options=_TO_FLOAT)
    except pa.ArrowInvalid:
        return None


def _tidied(cells: pa.Array) -> pa.Array:
    cells = pc.utf8_trim_whitespace(cells)
    return pc.if_else(pc.equal(cells, ""), None, cells)


def readings(text: pd.Series, unit: str = "") -> dict[str, pd.Series]:
    """Folded cells as numbers with a decimal point, and with a decimal comma."""
    text = text.str.removesuffix(unit) if unit else text
    text = text.str.replace(r" ?[$€£¥₹%] ?", "", regex=True).str.strip()
    text = text.str.replace(r"^\((.+)\)$", r"-\1", regex=True)
    text = text.str.replace(r"^(.+)-$", r"-\1", regex=True)
    numbers = {}
    for decimal, grouping in ((".", "[, ']"), (",", "[. ']")):
        valid = text.where(text.str.fullmatch(f"({_GROUPED[decimal]})"))
        digits = valid.str.replace(grouping, "", regex=True).str.replace(",", ".")
        values = pa.array(digits, pa.large_string()).cast(pa.float64())
        numbers[decimal] = pd.Series(values.to_numpy(zero_copy_only=False), index=text.index)
    return numbers


def _spelled_numbers(text: pd.Series, decimal: str, unit: str) -> pd.Series:
    numbers = readings(text, unit)
    numbers = numbers[decimal].fillna(numbers["." if decimal == "," else ","])
    text = text.str.replace(r"^([0-9]+:[0-5][0-9])$", r"\1:00", regex=True)
    spans = text[text.str.fullmatch(_DURATION)]
    return numbers.fillna(pd.to_timedelta(spans, errors="coerce").dt.total_seconds())


def looks_like_date(text: pd.Series) -> pd.Series:
    return text.str.fullmatch(_DATE)


def to_dates(column: pd.Series, day_first: bool = False) -> pd.Series:
    """Moments in UTC, NaT where there is none. `day_first` settles what 01/02/2024 is."""
    if types.is_datetime64_any_dtype(column):
        return _in_utc(column)
    return _per_distinct(column, lambda text: _parse_dates(text, day_first))


def _parse_dates(text: pd.Series, day_first: bool) -> pd.Series:
    """By way of ISO 8601, which pandas reads many times as fast as other spellings."""
    days = text.where(text.str.fullmatch(SERIAL_DATE)).astype("float64")
    counted = _in_utc(pd.to_datetime(days, unit="D", origin="1899-12-30").dt.round("s"))
    text = text.where(looks_like_date(text)).str.upper()
    if day_first:
        text = text.str.replace(r"^(\d\d?)[-/.](\d\d?)[-/.]", r"\2/\1/", regex=True)
    text = text.str.replace(r"^(0?\d|1[0-2])[-/.](\d\d?)[-/.](\d{4})", r"\3-\1-\2", regex=True)
    is_afternoon = text.str.contains(r"[T ,](?:0?\d|1[01]):[\d:.]+ ?PM")
    text = text.str.replace(r"[T ,]+12(:[\d:.]+) ?AM", r" 00\1", regex=True)
    dates = _in_utc(text.str.replace(r" ?[AP]M", "", regex=True))
    return dates.mask(is_afternoon, dates + pd.Timedelta(hours=12).as_unit("us")).fillna(counted)


def _in_utc(column: pd.Series) -> pd.Series:
    dates = pd.to_datetime(column, format="mixed", utc=True, errors="coerce")
    return dates.dt.tz_localize(None).dt.as_unit("us")


def _per_distinct(column: pd.Series, read: Callable[[pd.Series], pd.Series]) -> pd.Series:
    positions, distinct = pd.factorize(to_text(column))
    return read(folded(pd.Series(distinct))).take(positions).set_axis(column.index)
