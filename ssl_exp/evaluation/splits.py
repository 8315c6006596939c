"""Which rows are tested on, and which training rows keep their label."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ssl_exp.arrays import UNLABELED, Codes, Rows, Scores, rounded_up
from ssl_exp.components import bind, parameters_of
from ssl_exp.config.recipe import TEST_SHARE, Sampling
from ssl_exp.data.table import Table, raw_rows
from ssl_exp.errors import InputError, did_you_mean, first_line
from ssl_exp.evaluation.split_file import LABELED, TEST, roles_of
from ssl_exp.memo import shared
from ssl_exp.seeds import stage_seed
from ssl_exp.settings import Settings

#: With `hide=biased`, the log odds of keeping a label rise by this much along the column.
BIAS = 4.0


@dataclass(frozen=True)
class Partition:
    """`train` and `test` are positions in the table; `observed` are positions in `train`.

    With no test rows, the run is transductive: it is scored on the rows whose label is hidden.
    """

    train: Rows
    test: Rows
    observed: Rows


@shared
def partition(table: Table, sampling: Sampling) -> Partition:
    train, test = _train_and_test(table, sampling)
    hiding = np.random.default_rng(stage_seed(sampling.seed, "hide"))
    may_keep = np.arange(len(train))
    if sampling.splits is not None:
        may_keep = np.flatnonzero(roles_of(table, sampling)[train] == LABELED)
    order = labeling_order(table, train[may_keep], sampling.hide, sampling.hide_along, hiding)
    order = may_keep[order]
    n_classes = len(np.unique(table.codes[train[order]]))
    for part, count in (("training", n_classes), ("test", len(np.unique(table.codes[test])))):
        if count < 2 and (part == "training" or len(test)):
            how = sampling.split if isinstance(sampling.split, str) else sampling.split["_target_"]
            raise InputError(
                f"With the {how} split, the labeled {part} rows hold only one class. The table "
                "has too few labels or too few groups, or is sorted by class."
            )
    count = len(order) if sampling.labels is None else sampling.labels
    if sampling.fraction is not None:
        count = max(len(order) - round(sampling.fraction * len(order)), n_classes)
    elif count and not n_classes <= count <= len(order):
        raise InputError(
            f"labels must be from {n_classes} (one for each class) to {len(order):,} "
            f"(every label of the training rows), or 0 with a query, not {count}."
        )
    return Partition(train, test, np.sort(order[:count]))


def groups_of(table: Table, sampling: Sampling) -> Codes | None:
    return table.groups if sampling.grouped else None


def _train_and_test(table: Table, sampling: Sampling) -> tuple[Rows, Rows]:
    groups = groups_of(table, sampling)
    if isinstance(sampling.split, dict):
        return _by_splitter(table, groups, sampling.split, sampling.seed)
    if sampling.test_share is not None and sampling.split in ("random", "ordered"):
        rng = np.random.default_rng(stage_seed(sampling.seed, "split"))
        return split_rows(table.codes, sampling.split, rng, sampling.test_share, groups)
    tested = roles_of(table, sampling) == TEST
    return np.flatnonzero(~tested), np.flatnonzero(tested & (table.codes != UNLABELED))


def split_rows(
    codes: Codes,
    how: str,
    rng: np.random.Generator,
    share: float = TEST_SHARE,
    groups: Codes | None = None,
) -> tuple[Rows, Rows]:
    """Training and test rows. A row with a blank target is never a test row.

    If its group is tested, it is no training row either.
    """
    known = np.flatnonzero(codes != UNLABELED)
    if how == "random":
        known = known[_in_order(_stratified(codes[known], rng), codes[known])]
    n_test = rounded_up(share * len(known))
    if groups is None:
        test = np.sort(known[len(known) - n_test :])
        return np.setdiff1d(np.arange(len(codes)), test, assume_unique=True), test
    tested = np.isin(groups, _last_groups(known, codes[known], groups[known], n_test))
    return np.flatnonzero(~tested), np.flatnonzero(tested & (codes != UNLABELED))


def _last_groups(order: Rows, codes: Codes, groups: Codes, n_rows: int) -> Codes:
    """The groups at the end of `order` that come nearest to holding `n_rows` rows.

    A group stands where the first of its rows in the table does, so that a row without company
    keeps its side. The group of each class's leading row goes to the front.
    """
    by_position = np.argsort(order)
    names, first, sizes = np.unique(groups[by_position], return_index=True, return_counts=True)
    leads = np.isin(names, groups[np.unique(codes, return_index=True)[1]])
    backwards = np.lexsort((-by_position[first], leads))
    count = 1 + np.abs(np.cumsum(sizes[backwards]) - n_rows).argmin()
    return names[backwards[: min(count, len(names) - 1)]]


def _by_splitter(
    table: Table, groups: Codes | None, splitter: Settings, seed: int
) -> tuple[Rows, Rows]:
    """One of the splits that a scikit-learn splitter makes of the rows that have a label.

    With k splits, seeds 0 to k - 1 take one each, and the next k seeds those of a new shuffle.
    """
    known = np.flatnonzero(table.codes != UNLABELED)
    data = (raw_rows(table, known), table.codes[known], known if groups is None else groups[known])

    def splits(state: int) -> list[tuple[Rows, Rows]]:
        call = bind(splitter, state)
        if "shuffle" in parameters_of(call.func) and not call.keywords.get("shuffle"):
            call.keywords.pop("random_state", None)  # KFold refuses a seed that it has no use for
        return list(call().split(*data))

    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The groups parameter is ignored")
            shuffle, position = divmod(seed, len(splits(0)))
            train, test = splits(shuffle)[position]
        train, test = np.unique(known[train]), np.unique(known[test])
    except (AttributeError, IndexError, TypeError, ValueError, ZeroDivisionError) as error:
        raise InputError(
            f"dataset.split: {splitter['_target_']} must have a method split(X, y, groups) that "
            f"yields the positions of training and test rows. It failed: {first_line(error)}"
        ) from error
    if len(both := np.intersect1d(train, test)):
        raise InputError(
            f"dataset.split: {splitter['_target_']} puts {len(both):,} rows on both sides."
        )
    return np.union1d(train, np.flatnonzero(table.codes == UNLABELED)), test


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
