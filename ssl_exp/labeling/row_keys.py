"""The `row_key` that ties an answer to its row.

Users keep these keys in their files, so what is computed here must never change; for that reason
it shares no helper with the reader. A key is all consonants, which no spreadsheet reformats: twelve
for the row's values, and four that vouch for its number and for how it was picked.
"""

import hashlib
import re
import unicodedata

import pandas as pd

RANDOM, STRATEGY = "random", "strategy"
_LETTERS = str.maketrans("0123456789abcdef", "bcdfghjklmnpqrst")
_NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[-+]?[0-9]+)?")
_DATE = re.compile(r"(\d{1,4})[-/.](\d\d?)[-/.](\d{1,4})(?:[ t](\d\d?):(\d\d)(?::\d\d)?)?")


def digests(cells: pd.DataFrame) -> list[str]:
    """One for each row. The order of the columns does not count."""
    columns = [cells[name] for name in sorted(cells.columns, key=comparable)]
    rows = zip(*(column.map(comparable) for column in columns), strict=True)
    return [_letters("\x1f".join(row), 12) for row in rows]


def comparable(text: str) -> str:
    """What is left of a cell once a spreadsheet has respelled, rounded or reordered it."""
    text = " ".join(unicodedata.normalize("NFC", text).split()).casefold()
    if _NUMBER.fullmatch(text):
        number = float(text.replace(",", "."))
        return f"{number:.15g}" if number.is_integer() else f"{number:.6g}"
    if date := _DATE.fullmatch(text):
        parts = sorted(int(part) % 100 for part in date.group(1, 2, 3))
        return f"{parts} {int(date[4] or 0)}:{int(date[5] or 0)}"
    return text


def row_key(digest: str, number: int, picked: str) -> str:
    return f"{digest}-{_letters(f'{digest} {number} {picked}', 4)}"


def open_key(key: str, number: int) -> tuple[str, str] | None:
    """The digest and how the row was picked; None if the key was not made for that number."""
    key = key.strip().lower()
    digest = key.partition("-")[0]
    picks = [picked for picked in (RANDOM, STRATEGY) if row_key(digest, number, picked) == key]
    return (digest, picks[-1]) if picks else None


def _letters(text: str, count: int) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:count].translate(_LETTERS)
