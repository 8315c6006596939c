"""Which rows are tested on, and which training rows keep their label."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ssl_exp.arrays import UNLABELED, Codes, Rows, Scores, rounded_up
from ssl_exp.config.recipe import Sampling
from ssl_exp.data.table import Table
from ssl_exp.errors import InputError, did_you_mean
from ssl_exp.memo import shared
from ssl_exp.seeds import stage_seed

TEST_SHARE = 0.3
#: With `hide=biased`, the log odds of keeping a label rise by this much along the column.
BIAS = 4.0


@dataclass(frozen=True)
class Partition:
    """`train` and `test` are positions in the table; `observed` are positions in `train`."""

    train: Rows
    test: Rows
    observed: Rows


def split_rows(codes: Codes, how: str, rng: np.random.Generator) -> tuple[Rows, Rows]:
    """Training and test rows. Rows with a blank target are never test rows."""
    known = np.flatnonzero(codes != UNLABELED)
    if how == "random":
        known = known[_in_order(_stratified(codes[known], rng), codes[known])]
    test = np.sort(known[len(known) - rounded_up(TEST_SHARE * len(known)) :])
    return np.setdiff1d(np.arange(len(codes)), test, assume_unique=True), test


def labeling_order(
    table: Table, train: Rows, how: str, along: str | None, rng: np.random.Generator
) -> Rows:
    """The training rows that have a label, in the order in which they keep it.

    Every number of labels is a prefix of this one order, so comparisons between them are paired.
    """
    known = np.flatnonzero(table.codes[train] != UNLABELED)
    codes = table.codes[train[known]]
    if how == "stratified":
        priority = _stratified(codes, rng)
    elif how == "random":
        priority = rng.random(len(known))
    else:
        quantiles = _column(table, train[known], along).rank(pct=True).fillna(0.5).to_numpy()
        priority = -(BIAS * quantiles + rng.gumbel(size=len(known)))
    return known[_in_order(priority, codes)]


def _stratified(codes: Codes, rng: np.random.Generator) -> Scores:
    """A random priority under which every prefix has the classes in proportion."""
    priority = np.empty(len(codes))
    for code in np.unique(codes):
        rows = np.flatnonzero(codes == code)
        priority[rows] = (rng.permutation(len(rows)) + 0.5) / len(rows)
    return priority


def _in_order(priority: Scores, codes: Codes) -> Rows:
    """Rows by rising priority, except that the first row of each class leads."""
    order = np.argsort(priority, kind="stable")
    leaders = np.sort(np.unique(codes[order], return_index=True)[1])
    return np.concatenate([order[leaders], np.delete(order, leaders)])


def _column(table: Table, rows: Rows, name: str | None) -> pd.Series:
    """The named column; by default the one of numbers with the most distinct values."""
    if not isinstance(table.features, pd.DataFrame):
        raise InputError("dataset.hide=biased needs named columns, and this table is sparse.")
    features = table.features.iloc[rows]
    if name is None:
        numbers = features.select_dtypes("number")
        name = (numbers if len(numbers.columns) else features).nunique().idxmax()
    if str(name) not in features:
        hint = did_you_mean(str(name), features.columns)
        raise InputError(f"dataset.hide_along: the table has no column {name!r}.{hint}")
    return features[str(name)]


@shared
def partition(table: Table, sampling: Sampling) -> Partition:
    splitting, hiding = (
        np.random.default_rng(stage_seed(sampling.seed, s)) for s in ("split", "hide")
    )
    train, test = split_rows(table.codes, sampling.split, splitting)
    order = labeling_order(table, train, sampling.hide, sampling.hide_along, hiding)
    n_classes = len(np.unique(table.codes[train[order]]))
    for part, count in (("training", n_classes), ("test", len(np.unique(table.codes[test])))):
        if count < 2:
            raise InputError(
                f"With dataset.split={sampling.split}, the labeled {part} rows hold only one "
                "class. The table has too few labels, or is sorted by class."
            )
    if sampling.fraction is not None:
        count = max(len(order) - round(sampling.fraction * len(order)), n_classes)
    elif sampling.labels is not None and n_classes <= sampling.labels <= len(order):
        count = sampling.labels
    else:
        raise InputError(
            f"labels must be from {n_classes} (one for each class) to {len(order):,} "
            f"(every label of the training rows), not {sampling.labels}."
        )
    return Partition(train, test, np.sort(order[:count]))
