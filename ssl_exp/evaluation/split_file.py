"""Splits that files give: `dataset.splits`, and the rows of `dataset.test_path`."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ssl_exp.arrays import UNLABELED
from ssl_exp.config.recipe import NotApplicable, Sampling
from ssl_exp.data.table import Table
from ssl_exp.errors import InputError, did_you_mean
from ssl_exp.io.sheet import Form, read_sheet

LABELED, HIDDEN, TEST = "l", "u", "t"
ROLES = {"labeled": LABELED, "labelled": LABELED, "unlabeled": HIDDEN, "unlabelled": HIDDEN}
ROLES["test"] = TEST


def read_splits(path: str) -> list[str]:
    """Each split as a letter for each row. A header, and a column of row names, are skipped."""
    cells = read_sheet(path, Form(header=False)).cells.astype("str")
    roles = cells.apply(lambda column: column.str.strip().str.lower().map(ROLES))
    if roles.iloc[0].isna().all():
        cells, roles = cells.iloc[1:], roles.iloc[1:]
    names = roles.columns[:1] if roles.shape[1] > 1 and roles.iloc[:, 0].isna().all() else []
    cells, roles = cells.drop(columns=names), roles.drop(columns=names)
    for row, column in np.argwhere(roles.isna())[:1]:
        typed = str(cells.iloc[row, column])[:40]
        raise InputError(
            f"dataset.splits: row {cells.index[row]} of {path} has {typed!r}, but a cell must be "
            f"labeled, unlabeled or test.{did_you_mean(typed, ROLES)}"
        )
    return ["".join(roles[name]) for name in roles]


def split_of_seed(splits: list[str], sampling: Sampling) -> str:
    if sampling.seed >= len(splits):
        raise NotApplicable(
            f"seed picks the split, and {Path(str(sampling.splits)).name} has only {len(splits)}: "
            f"the last seed is {len(splits) - 1}."
        )
    return splits[sampling.seed]


def roles_of(table: Table, sampling: Sampling) -> NDArray[np.str_]:
    """Each row's letter. Without a file of splits, any row of the main file may keep its label."""
    added = HIDDEN * table.n_added_unlabeled + TEST * table.n_added_test
    n_rows = len(table.codes) - len(added)
    if sampling.splits is None:
        return np.array(list(LABELED * n_rows + added))
    given = sampling.roles or split_of_seed(read_splits(sampling.splits), sampling)
    if len(given) != n_rows:
        raise InputError(
            f"dataset.splits: {sampling.splits} has {len(given):,} rows, and the table has "
            f"{n_rows:,}. It needs a row for each row of the table."
        )
    roles = np.array(list(given + added))
    if len(blank := np.flatnonzero(((roles != HIDDEN) & (table.codes == UNLABELED))[:n_rows])):
        raise InputError(
            f"dataset.splits: split {sampling.seed} marks {len(blank):,} rows as labeled or test "
            f"whose target is blank. The first is row {blank[0] + 1} of the table."
        )
    return roles
