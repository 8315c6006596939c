"""Columns that give the labels away."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types

from ssl_exp.arrays import UNLABELED, Codes
from ssl_exp.data.groups import levels_of

JUDGED_ROWS = 5_000
#: A column predicts nearly perfectly from this balanced accuracy on, each row being left out.
NEARLY_PERFECT = 0.95
FEWEST_ROWS, FEWEST_OF_A_CLASS = 20, 5
#: Values are as good as absent from the unlabeled rows at this share of their rate in a class.
ABSENT = 0.002
#: Of more columns of numbers than this, only those that could be leaks get a close look.
MANY_COLUMNS = 50


class Leaks(NamedTuple):
    """`false` columns tell the labeled rows' classes, but cannot tell the others'."""

    false: list[str]
    nearly_perfect: list[str]


def find_leaks(features: pd.DataFrame, codes: Codes) -> Leaks:
    generator = np.random.default_rng(0)
    labeled, unlabeled = (
        generator.permutation(np.flatnonzero(rows))[:JUDGED_ROWS]
        for rows in (codes != UNLABELED, codes == UNLABELED)
    )
    leaks = Leaks([], [])
    if len(labeled) < FEWEST_OF_A_CLASS:
        return leaks
    y, sample = codes[labeled], features.iloc[np.append(labeled, unlabeled)]
    for name in _candidates(sample, y):
        if len(unlabeled) >= FEWEST_ROWS and _varies_only_where_labeled(levels_of(sample[name]), y):
            leaks.false.append(name)
        elif (guesses := _nearly_perfect_guesses(sample[name], y)) is not None:
            is_false = len(unlabeled) >= FEWEST_ROWS and _are_unlike(guesses[len(y) :], y)
            (leaks.false if is_false else leaks.nearly_perfect).append(name)
    return leaks


def _candidates(sample: pd.DataFrame, y: Codes) -> list[str]:
    names = [name for name, kind in sample.dtypes.items() if not types.is_object_dtype(kind)]
    numbers = sample.select_dtypes("float")
    if len(numbers.columns) <= MANY_COLUMNS:
        return names
    values = numbers.to_numpy()
    known, others = values[: len(y)], values[len(y) :]
    members = y == np.unique(y)[:, None]
    means = members / members.sum(axis=1, keepdims=True) @ known
    apart = np.ptp(means, axis=0) > known.std(axis=0)
    flat = len(others) > 0 and (others == others[0]).mean(axis=0) > 0.99
    dull = set(numbers.columns[~(apart | flat | np.isnan(values).any(axis=0))])
    return [name for name in names if name not in dull]


def _varies_only_where_labeled(levels: Codes, y: Codes) -> bool:
    """Such as a reason for leaving that was filled in along with the label."""
    unusual = levels != np.bincount(levels[len(y) :]).argmax()
    counts, sizes = np.bincount(y, unusual[: len(y)]), np.bincount(y)
    rate = np.where(counts >= FEWEST_OF_A_CLASS, counts / np.maximum(sizes, 1), 0).max()
    is_no_chance = (len(y) / len(levels)) ** counts.sum() < 1e-5
    return bool(rate >= 0.2 and unusual[len(y) :].mean() <= ABSENT * rate and is_no_chance)


def _nearly_perfect_guesses(column: pd.Series, y: Codes) -> Codes | None:
    """Each row's class by this column alone, UNLABELED for a value that no labeled row has."""
    sizes = np.bincount(y)
    judged = sizes >= FEWEST_OF_A_CLASS
    if len(y) < FEWEST_ROWS or judged.sum() < 2:
        return None
    cells = _bins(column, y) if types.is_float_dtype(column) else levels_of(column)
    own = pd.factorize(cells)[0]
    if (n_seen := own[: len(y)].max() + 1) > len(y) / 2:
        return None
    counts = np.zeros((n_seen, len(sizes)))
    np.add.at(counts, (own[: len(y)], y), 1)
    others = counts[own[: len(y)]] - np.eye(len(sizes))[y]
    right = (others.argmax(axis=1) == y) & others.any(axis=1)
    if np.mean(np.bincount(y, right)[judged] / sizes[judged]) < NEARLY_PERFECT:
        return None
    return np.append(counts.argmax(axis=1), UNLABELED)[np.minimum(own, n_seen)]


def _bins(column: pd.Series, y: Codes) -> Codes:
    """Cut where the classes would part if the column put them in order; a blank is a bin too."""
    values = column.to_numpy()
    known = pd.Series(values[: len(y)]).dropna()
    if known.empty:
        return levels_of(column)
    by_class = known.groupby(y[known.index])
    ends = by_class.size()[by_class.median().sort_values().index].cumsum().to_numpy()
    ordered = np.sort(known.to_numpy())
    edges = (ordered[ends[:-1] - 1] + ordered[ends[:-1]]) / 2
    return np.where(np.isnan(values), -1, np.searchsorted(edges, values))


def _are_unlike(guesses: Codes, y: Codes) -> bool:
    """Whether the unlabeled rows mostly have other values, or a common class is not among them."""
    common = np.flatnonzero(np.bincount(y) >= max(FEWEST_OF_A_CLASS, 10 * len(y) / len(guesses)))
    shares = np.bincount(guesses + 1, minlength=y.max() + 2) / len(guesses)
    return bool(shares[0] > 0.5 or (shares[1:][common] <= ABSENT).any())
