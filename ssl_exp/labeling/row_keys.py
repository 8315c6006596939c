"""The `row_key` that ties an answer to its row.

Users keep these keys in their files, so what is computed here must never change; for that reason
it shares no helper with the reader. A key is all consonants, which no spreadsheet reformats:

    digest-check-exact[-chance]

`digest` stands for the row's values, however a spreadsheet respells or rounds them, and `exact`
for the values as typed, which tells rows with one digest apart. `chance` is an audited row's
relative probability. `check` vouches for all of it, for the row's number and for how it was picked.

Format 1 has only `digest-check`, and its digest ignores the order of day, month and year.
"""

import hashlib
import re
import unicodedata
from typing import NamedTuple

import pandas as pd

RANDOM, STRATEGY, AUDIT, REVIEW = "random", "strategy", "audit", "review"
_HEX, _CONSONANTS = "0123456789abcdef", "bcdfghjklmnpqrst"
_NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[-+]?[0-9]+)?")
_DATE = re.compile(r"(\d{1,4})[-/.](\d\d?)[-/.](\d{1,4})(?:[ t](\d\d?):(\d\d)(?::\d\d)?)?")
YEAR_LAST = r" *\d\d?[-/.]\d\d?[-/.]\d"
_BLANKS = {"na", "n/a", "#n/a", "nan", "null", "none"}


class Key(NamedTuple):
    """`exact` is empty in format 1. `chance` is as in `Labels.chances`."""

    digest: str
    exact: str
    picked: str
    chance: float

    def text(self, number: int) -> str:
        tail = [self.exact] * bool(self.exact)
        if self.picked == AUDIT:
            tail.append(
                f"{round(1000 * self.chance):x}".translate(str.maketrans(_HEX, _CONSONANTS))
            )
        check = _letters(" ".join([self.digest, str(number), self.picked, *tail]), 4)
        return "-".join([self.digest, check, *tail])


def open_key(text: str, number: int) -> Key | None:
    """None if the key was not made for the row of that number."""
    text = text.strip().lower()
    digest, _, exact, chance, *_ = [*text.split("-"), "", "", ""]
    if not re.fullmatch(f"[{_CONSONANTS}]{{0,8}}", chance):
        return None
    audited = int("0" + chance.translate(str.maketrans(_CONSONANTS, _HEX)), 16) / 1000
    chances = {STRATEGY: 0.0, RANDOM: 1.0, AUDIT: audited, REVIEW: 0.0}
    keys = (Key(digest, exact, picked, chance) for picked, chance in chances.items())
    return next((key for key in keys if key.text(number) == text), None)


def digests(cells: pd.DataFrame, day_first: dict[str, bool] | None) -> list[str]:
    """One for each row; those of format 1 without `day_first`, each column's order of dates."""
    columns = []
    for name in sorted(cells.columns, key=comparable):
        order = None if day_first is None else day_first[name]
        kept = {text: comparable(text, order) for text in cells[name].unique()}
        columns.append([kept[text] for text in cells[name].tolist()])
    return [_letters("\x1f".join(row), 12) for row in zip(*columns, strict=True)]


def exact_digests(cells: pd.DataFrame) -> list[str]:
    rows = cells[sorted(cells.columns, key=comparable)].to_numpy(object).tolist()
    return [_letters("\x1f".join(row), 6) for row in rows]


def comparable(text: str, day_first: bool | None = None) -> str:
    """What is left of a cell once a spreadsheet has respelled or rounded it."""
    text = " ".join(unicodedata.normalize("NFC", text).split()).casefold()
    if _NUMBER.fullmatch(text):
        number = float(text.replace(",", "."))
        return f"{number:.15g}" if number.is_integer() else f"{number:.6g}"
    if date := _DATE.fullmatch(text):
        parts = [int(part) % 100 for part in date.group(1, 2, 3)]
        if day_first is None:
            parts.sort()
        elif len(date[1]) <= 2:
            parts = parts[::-1] if day_first else [parts[2], *parts[:2]]
        return f"{parts} {int(date[4] or 0)}:{int(date[5] or 0)}"
    return "" if day_first is not None and text in _BLANKS else text


def shows_day_first(column: pd.Series) -> bool | None:
    """None unless a date of the column can be read in only one order."""
    dates = column[column.str.match(YEAR_LAST)].drop_duplicates()
    first, second = dates.str.extract(r"(\d+)\D(\d+)").astype(int).to_numpy().T
    return True if (first > 12).any() else False if (second > 12).any() else None


def _letters(text: str, count: int) -> str:
    digest = hashlib.sha256(text.encode()).hexdigest()[:count]
    return digest.translate(str.maketrans(_HEX, _CONSONANTS))
