"""Reading a filled-in batch or answers.csv, in whatever form a spreadsheet saved it."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ssl_exp.cells.names import match_column
from ssl_exp.cells.values import class_key
from ssl_exp.errors import InputError
from ssl_exp.io.layout import NoRows
from ssl_exp.io.sheet import Form, read_sheet
from ssl_exp.io.spreadsheet import unescape_cell
from ssl_exp.labeling.answers import Answer
from ssl_exp.labeling.row_keys import RANDOM, REVIEW, STRATEGY, Key, open_key
from ssl_exp.labeling.table_rows import NEW_CLASS, PICKED, ROW, ROW_KEY, Question, TableRows


class FilledSheet(NamedTuple):
    """A file's answers, and the keys of rows drawn at random that were left out between them."""

    answers: list[Answer]
    skipped: list[str]
    has_current_keys: bool


def read_answers(path: Path, rows: TableRows, asked: Path | None = None) -> FilledSheet:
    """The file's answers, each checked to belong to a row of this table.

    A line without a `row_key` borrows it from the batch `asked`, or is checked by its values.
    """
    cells = _read(path, rows)
    filled = cells[rows.answer_column].str.strip() != ""
    blanks, cells = cells[~filled & filled[::-1].cummax()[::-1]], cells[filled]
    lines = cells.to_dict("records")
    places = [f"{path}, line {line}" for line in cells.index]
    numbers = list(map(_number, cells[ROW], places))
    is_bare = set(cells.columns) == {ROW, ROW_KEY, rows.answer_column}
    lent = _keys(asked, rows) if asked and is_bare else {}
    texts = [line[ROW_KEY].strip() or lent.get(n) for line, n in zip(lines, numbers, strict=True)]
    keys = list(map(_key, texts, lines, numbers, places))
    in_place = rows.matches(keys, [number - 1 for number in numbers])
    answers = []
    for line, place, number, key, stays in zip(lines, places, numbers, keys, in_place, strict=True):
        row = number - 1 if stays else _row_of(key, line, rows, number, place)
        label = unescape_cell(line[rows.answer_column]).strip()
        question = Question(row, key.picked, key.chance)
        answers.append(Answer(question, label, bool(line.get(NEW_CLASS)), place))
    return FilledSheet(answers, _drawn(blanks), all(in_place))


def read_questions(path: Path, rows: TableRows) -> list[Question]:
    """The rows of a batch that still stand in the table where they stood."""
    opened = {n - 1: key for n, text in _keys(path, rows).items() if (key := open_key(text, n))}
    asked = [Question(row, k.picked, k.chance) for row, k in opened.items() if row < len(rows)]
    pairs = zip(asked, rows.digests(asked), strict=True)
    return [question for question, digest in pairs if digest == opened[question.row].digest]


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


def _key(text: str | None, line: dict[str, str], number: int, place: str) -> Key:
    """Without a key, only answers.csv can say how a row was picked."""
    if not text:
        picked = line.get(PICKED, "") if line.get(PICKED) in (RANDOM, REVIEW) else STRATEGY
        return Key("", "", picked, float(picked == RANDOM))
    if (key := open_key(text, number)) is None:
        raise InputError(
            f"{place}: the {ROW_KEY} is not that of row {number}. One of them was edited, or only "
            "some of the columns were sorted; undo that."
        )
    return key


def _drawn(lines: pd.DataFrame) -> list[str]:
    pairs = zip(lines[ROW_KEY], map(class_key, lines[ROW]), strict=True)
    keys = [open_key(text, int(number)) for text, number in pairs if number.isdecimal()]
    return [key.digest for key in keys if key and key.chance]


def _row_of(key: Key, line: dict[str, str], rows: TableRows, number: int, place: str) -> int:
    """For a table that was sorted or saved in another form, or a line without a current key."""
    if not key.digest:
        # In answers.csv, an erased key asks for trust.
        if number <= len(rows) and (PICKED in line or rows.agrees(number - 1, line)):
            return number - 1
        raise InputError(
            f"{place}: nothing shows that this answer is for row {number} of this table. It "
            f"may belong to another table; keep the {ROW_KEY} column of the batch."
        )
    found = rows.find(key, line)
    if len(found) == 1:
        return found[0]
    # A key of format 1 cannot tell such rows apart, so its row number has to.
    if number - 1 in found and (not key.exact or rows.are_copies(found)):
        return number - 1
    cause = (
        "has moved or was saved in another form, and several rows have its values"
        if found
        else "had other values when it was asked about, and no row has them now"
    )
    raise InputError(
        f"{place}: this answer belongs to another table: row {number} {cause}. For another "
        "table, choose another output and its own answers. If you only edited this one, check "
        f"the row number and erase the line's {ROW_KEY}."
    )
