"""A user's own file as a data set."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ssl_exp.arrays import Codes
from ssl_exp.cells import values
from ssl_exp.cells.kinds import READERS, Reading, judge_columns, read_column
from ssl_exp.cells.names import find_column
from ssl_exp.data.added_rows import append_rows
from ssl_exp.data.conventions import settle
from ssl_exp.data.results import result_columns
from ssl_exp.data.screening import screen
from ssl_exp.data.table import Table
from ssl_exp.data.target import describe_target, read_target
from ssl_exp.encoding.sparse import SparseEncoder
from ssl_exp.encoding.table import TableEncoder
from ssl_exp.errors import InputError, listed
from ssl_exp.io import libsvm
from ssl_exp.io.sheet import Form, Sheet, read_sheet
from ssl_exp.settings import check_choice

TITLES = {
    "number": "Numbers",
    "category": "Categories",
    "date": "Dates",
    "text": "Free text",
    "vector": "Vectors",
}


class UserFile(NamedTuple):
    """A file's rows as typed, the name of its target column, and the data set made of them."""

    sheet: Sheet
    target: str
    table: Table


def load_file(*arguments: Any, **settings: Any) -> Table:
    """The data set of `read_file`."""
    return read_file(*arguments, **settings).table


def read_file(
    path: str | Path | pd.DataFrame | Sheet | None,
    target: str | int | None = None,
    positive: Any = None,
    drop: Any = None,
    text: Any = None,
    unlabeled: Any = None,
    keep: Any = None,
    group: str | int | None = None,
    sample: str = "unknown",
    unlabeled_path: str | Path | None = None,
    test_path: str | Path | None = None,
    classes_may_be_missing: bool = False,
    **form: Any,
) -> UserFile:
    """Read a file in any of the formats of docs/files.md, or a DataFrame.

    Parameters
    ----------
    path : str, Path or DataFrame
    target : str or int
        The column of labels, by name or 0-based position. A blank means unlabeled.
    positive : str, optional
        Of two classes, the one that F1 is about. By default, the rarer.
    drop, text : column or list of columns, optional
        Columns to leave out, and columns of free text.
    unlabeled : str or list of str, optional
        Target values that mean unlabeled. With an empty list, every value is a class.
    keep : column or list of columns, optional
        Columns to use although they look like IDs, or give the labels away.
    group : str or int, optional
        A column whose rows stay together in splits and folds.
    sample : {"unknown", "random"}
        Whether the table's labels are known to be a random sample of its rows.
    unlabeled_path, test_path : str or Path, optional
        Files with the same columns, whose rows are appended: unlabeled ones, then test rows.
    classes_may_be_missing : bool
        Accept a target with one class or none, as when labeling starts. `positive` may then
        name a class that is still to come.
    **form
        `table`, `encoding`, `separator`, `quoted`, `header`, `decimal` and `day_first`, for a
        file that can be read in more than one way.
    """
    if path is None:
        raise InputError("Name the file to read: dataset.path=FILE.")
    if unknown := sorted(form.keys() - vars(Form()).keys()):
        raise InputError(f"There is no setting dataset.{unknown[0]}.")
    check_choice("dataset.sample", sample, ("unknown", "random"))
    by_position = str(target).removeprefix("-").isdecimal()
    names = [] if by_position or target is None else [str(target)]
    position = int(str(target)) if by_position else None
    sheet = path if isinstance(path, Sheet) else read_sheet(path, Form(**form), names, position)
    if sheet.is_sparse:
        name = libsvm.LABEL
    elif target is None:
        raise InputError("Name the column of labels: dataset.target=NAME, or its 0-based position.")
    else:
        name = find_column(target, list(sheet.cells), "dataset.target")
    dropped = [find_column(column, list(sheet.cells), "dataset.drop") for column in as_list(drop)]
    n_added = []
    for added, is_test in ((unlabeled_path, False), (test_path, True)):
        n_rows = len(sheet.cells)
        if added is not None:
            sheet = append_rows(sheet, added, Form(**form), name, dropped, is_test)
        n_added.append(len(sheet.cells) - n_rows)
    markers = None if unlabeled is None else as_list(unlabeled)
    codes, classes = read_target(sheet.cells[name], positive, markers, classes_may_be_missing)
    groups = None
    if not sheet.is_sparse:
        features, encoder, groups, notes = _features(
            sheet, name, codes, dropped, text, keep, group, Form(**form)
        )
    elif drop or text or group is not None:
        raise InputError("dataset.drop, text and group do not apply to a LIBSVM file.")
    else:
        features, first_index = libsvm.to_matrix(sheet.cells[libsvm.PAIRS])
        encoder, notes = SparseEncoder(first_index), [f"{features.shape[1]:,} sparse columns."]
    notes = [*sheet.notes, describe_target(name, codes, classes), *notes]
    table = Table(
        features, codes, classes, encoder, tuple(notes), groups, sample == "random", *n_added
    )
    return UserFile(sheet, name, table)


def read_features(sheet: Sheet, readings: dict[str, Reading]) -> tuple[pd.DataFrame, list[str]]:
    """The typed columns, and a note for each in which a value could not be read."""
    features, notes = {}, []
    for name, reading in readings.items():
        if reading.get("decimal") == "." and name in sheet.numbers:
            features[name] = sheet.numbers[name]
            continue
        features[name] = read_column(sheet.cells[name], reading).array
        blanked = sheet.cells[name][pd.isna(features[name])]
        unread = blanked[~values.is_missing(values.folded(blanked))] if len(blanked) else blanked
        if len(unread):
            wanted = f"list of {reading['size']} numbers" if "size" in reading else reading["kind"]
            notes.append(
                f"{name!r}: taken as blank where it is no {wanted}, in {len(unread):,} of "
                f"the rows ({unread.iloc[0][:40]!r} in row {unread.index[0]})."
            )
    return pd.DataFrame(features, index=range(len(sheet.cells))), notes


def _features(
    sheet: Sheet,
    target: str,
    codes: Codes,
    dropped: list[str],
    text: Any,
    keep: Any,
    group: Any,
    form: Form,
) -> tuple[pd.DataFrame, Any, Codes | None, list[str]]:
    names = list(sheet.cells)
    texts = [find_column(column, names, "dataset.text") for column in as_list(text)]
    kept = [find_column(column, names, "dataset.keep") for column in as_list(keep)]
    results = [name for name in result_columns(names) if name != target]
    judged = judge_columns(
        sheet.cells.drop(columns=[target, *dropped, *results]), sheet.numbers, texts, kept
    )
    for name in set(sheet.nominal).intersection(judged).difference(texts):
        if judged[name]["kind"] == "number":
            judged[name] = {"kind": "category"}
    kinds = {name: reading["kind"] for name, reading in judged.items()}
    left_out = [f"{name!r} ({kind})" for name, kind in kinds.items() if kind not in READERS]
    left_out += [f"{name!r} (dataset.drop)" for name in dropped]
    left_out += [f"{name!r} (an earlier result)" for name in results]
    readings = settle(sheet, {n: judged[n] for n in judged if kinds[n] in READERS}, form)
    features, unread = read_features(sheet, readings)
    group = None if group is None else find_column(group, names, "dataset.group")
    screened = screen(sheet.cells.drop(columns=[target, *results]), features, codes, group, kept)
    features = features.drop(columns=list(screened.left_out))
    readings = {name: readings[name] for name in features}
    left_out += [f"{name!r} ({reason})" for name, reason in screened.left_out.items()]
    if not readings:
        raise InputError(
            f"No column is left to learn from. Left out: {listed(left_out) or 'none'}. "
            "Name free text with dataset.text, and a column taken for an ID with dataset.keep."
        )
    notes = []
    for kind, title in TITLES.items():
        if named := [_described(name, readings[name]) for name in readings if kinds[name] == kind]:
            notes.append(f"{title}: {listed(named)}.")
    if left_out:
        undo = " dataset.keep brings back a supposed ID." * ("ID" in kinds.values())
        notes.append(f"Left out: {listed(left_out)}.{undo}")
    position = None if sheet.header else names.index(target)
    encoder = TableEncoder(readings, list(sheet.header or names), position)
    return features, encoder, screened.groups, [*notes, *unread, *screened.notes]


def _described(name: str, reading: Reading) -> str:
    comma, day_first = reading.get("decimal") == ",", reading.get("day_first", False)
    return repr(name) + " (decimal comma)" * comma + " (day first)" * day_first


def as_list(setting: Any) -> list[Any]:
    if setting is None:
        return []
    is_list = isinstance(setting, Iterable) and not isinstance(setting, str)
    return list(setting) if is_list else [setting]
