"""Reading a filled-in batch or answers.csv, in whatever form a spreadsheet saved it."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ssl_exp.cells.names import match_column
from ssl_exp.cells.values import class_key
from ssl_exp.errors import InputError
from ssl_exp.io.layout import NoRows
from ssl_exp.io.sheet import Form, read_sheet
from ssl_exp.io.spreadsheet import unescape_cell
from ssl_exp.labeling.row_keys import RANDOM, STRATEGY, open_key
from ssl_exp.labeling.table_rows import NEW_CLASS, PICKED, ROW, ROW_KEY, TableRows


class Answer(NamedTuple):
    """`row` counts from 0, and `place` says where the answer was typed."""

    row: int
    label: str
    picked: str
    digest: str
    new_class: bool
    has_key: bool
    place: str


def read_answers(path: Path, rows: TableRows, asked: Path | None = None) -> list[Answer]:
    """The file's answers, each checked to belong to a row of this table.

    A line without a `row_key` borrows it from the batch `asked`, or is checked by its values.
    """
    cells = _read(path, rows)
    cells = cells[cells[rows.answer_column].str.strip() != ""]
    places = [f"{path}, line {line}" for line in cells.index]
    numbers = list(map(_number, cells[ROW], places))
    lent = _keys(asked, rows) if asked and (cells[ROW_KEY].str.strip() == "").any() else {}
    current = rows.digests(np.clip(np.array(numbers, np.intp), 1, len(rows)) - 1)
    answers = []
    for line, place, number, digest in zip(
        cells.to_dict("records"), places, numbers, current, strict=True
    ):
        row, picked = number - 1, RANDOM if line.get(PICKED) == RANDOM else STRATEGY
        is_bare = set(line) == {ROW, ROW_KEY, rows.answer_column}
        if key := line[ROW_KEY].strip() or (lent.get(number) if is_bare else None):
            wanted, picked = _opened(key, number, place)
            if wanted != digest or row >= len(rows):
                row, digest = _moved_to(wanted, rows, number, place), wanted
        # In answers.csv, which alone says how rows were picked, an erased key asks for trust.
        elif row >= len(rows) or not (PICKED in line or rows.agrees(row, line)):
            raise InputError(
                f"{place}: nothing shows that this answer is for row {number} of this table. It "
                f"may belong to another table; keep the {ROW_KEY} column of the batch."
            )
        label = unescape_cell(line[rows.answer_column]).strip()
        is_new = bool(line.get(NEW_CLASS))
        answers.append(Answer(row, label, picked, digest, is_new, bool(key), place))
    return answers


def _read(path: Path, rows: TableRows) -> pd.DataFrame:
    own = [ROW, rows.answer_column, ROW_KEY]
    try:
        cells = read_sheet(path, Form(header=True), own).cells.rename(columns=unescape_cell)
    except NoRows:
        return pd.DataFrame(columns=own, dtype="str")
    except InputError as error:
        raise InputError(f"The answers in {path} cannot be read. {error}") from error
    found = {name: match_column(name, list(cells.columns)) for name in own}
    for name in own[:2]:
        if found[name] is None:
            raise InputError(
                f"{path} has no column {name!r}, so it holds no answers for this table and "
                "target. Restore the column's name or, for another table, choose another output."
            )
    cells = cells.rename(columns={typed: name for name, typed in found.items() if typed})
    return cells if found[ROW_KEY] else cells.assign(**{ROW_KEY: ""})


def _keys(batch: Path, rows: TableRows) -> dict[int, str]:
    cells = _read(batch, rows) if batch.is_file() else {ROW: [], ROW_KEY: []}
    pairs = zip(map(class_key, cells[ROW]), cells[ROW_KEY], strict=True)
    return {int(number): key.strip() for number, key in pairs if number.isdecimal()}


def _number(typed: str, place: str) -> int:
    """A spreadsheet may write 1234 as 1234.0, 1,234 or 1 234."""
    text = "".join(typed.split())
    whole = text.replace(",", "").replace(".", "") if text[-4:-3] in (",", ".") else class_key(text)
    if not whole.isdecimal() or not 0 < int(whole) < 10**12:
        raise InputError(f"{place}: {typed!r} is no row number.")
    return int(whole)


def _opened(key: str, number: int, place: str) -> tuple[str, str]:
    opened = open_key(key, number)
    if opened is None:
        raise InputError(
            f"{place}: the {ROW_KEY} is not that of row {number}. One of them was edited, or only "
            "some of the columns were sorted; undo that."
        )
    return opened


def _moved_to(digest: str, rows: TableRows, number: int, place: str) -> int:
    found = rows.find(digest)
    if len(found) != 1:
        cause = (
            "has moved, and several rows have its values"
            if found
            else "had other values when it was asked about, and no row has them now"
        )
        raise InputError(
            f"{place}: this answer belongs to another table: row {number} {cause}. For another "
            "table, choose another output and its own answers. If you only edited this one, check "
            f"the row number and erase the line's {ROW_KEY}."
        )
    return found[0]
