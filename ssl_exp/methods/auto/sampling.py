"""Samples and blocks of rows, which bound the time and memory of a fit."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from ssl_exp.arrays import Codes, Features, Mask, Rows
from ssl_exp.learning.folds import assign_folds

N_FOLDS = 5
#: Further folds are not fitted once this many labels have been held out.
ENOUGH_HELD_OUT = 3000
#: Graphs are built on, and inferred labels are learned from, at most this many unlabeled rows.
MOST_UNLABELED = 10_000
ROWS_AT_ONCE = 4096


def at_most(chosen: Mask, count: int, seed: int) -> Rows:
    """A random `count` of the `chosen` rows, in their order; much the same for a similar mask."""
    if np.count_nonzero(chosen) <= count:
        return np.flatnonzero(chosen)
    shuffled = np.random.default_rng(seed).permutation(len(chosen))
    return np.sort(shuffled[chosen[shuffled]][:count])


def some_rows(X: Features, count: int, seed: int) -> Features:
    return X if X.shape[0] <= count else X[at_most(np.ones(X.shape[0], bool), count, seed)]


def with_every_class(y: Codes, count: int, seed: int) -> Rows:
    """About `count` random positions of `y`, and at least one for each class."""
    drawn = at_most(np.ones(len(y), bool), count, seed)
    return np.union1d(drawn, np.unique(y, return_index=True)[1])


def held_out_folds(y: Codes, queried: Mask, seed: int, groups: Codes | None = None) -> list[Rows]:
    """Folds of all labels: queried ones cannot calibrate a model, but they can compare models."""
    folds = assign_folds(y, np.zeros(len(y), bool), N_FOLDS, seed, groups)
    before = np.cumsum([0, *(np.count_nonzero(~queried[fold]) for fold in folds)])
    return [fold for fold, n in zip(folds, before, strict=False) if n < ENOUGH_HELD_OUT]


def in_blocks(predict: Callable[[Features], NDArray[Any]], X: Features) -> NDArray[Any]:
    """`predict(X)`, in working memory that does not grow with the rows."""
    first = predict(X if X.shape[0] <= ROWS_AT_ONCE else X[:ROWS_AT_ONCE])
    found = np.empty((X.shape[0], *first.shape[1:]), first.dtype)
    found[:ROWS_AT_ONCE] = first
    for start in range(ROWS_AT_ONCE, X.shape[0], ROWS_AT_ONCE):
        found[start : start + ROWS_AT_ONCE] = predict(X[start : start + ROWS_AT_ONCE])
    return found


def as_seed(random_state: int | np.random.RandomState | None) -> int:
    """An integer, which is the same for two estimators with the same integer `random_state`."""
    return int(check_random_state(random_state).randint(2**31 - 1))
