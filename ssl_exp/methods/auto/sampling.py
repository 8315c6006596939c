"""Which rows are trained on, and which are held out."""

from collections.abc import Callable

import numpy as np
from sklearn.utils import check_random_state

from ssl_exp.arrays import Codes, Distributions, Features, Mask, Rows
from ssl_exp.learning.folds import assign_folds

N_FOLDS = 5
#: Further folds are not fitted once this many labels have been held out.
ENOUGH_HELD_OUT = 3000
#: Graphs are built on, and inferred labels are learned from, at most this many unlabeled rows.
MOST_UNLABELED = 6000
ROWS_AT_ONCE = 4096


def at_most(rows: Rows, count: int, seed: int) -> Rows:
    """A random `count` of `rows`, in their order."""
    if len(rows) <= count:
        return rows
    return np.sort(np.random.default_rng(seed).choice(rows, count, replace=False))


def with_every_class(y: Codes, count: int, seed: int) -> Rows:
    """About `count` random positions of `y`, and at least one for each class."""
    return np.union1d(at_most(np.arange(len(y)), count, seed), np.unique(y, return_index=True)[1])


def held_out_folds(y: Codes, queried: Mask, seed: int, groups: Codes | None = None) -> list[Rows]:
    folds = assign_folds(y, queried, N_FOLDS, seed, groups)
    return folds[: -(-ENOUGH_HELD_OUT // len(folds[0]))] if folds else []


def in_blocks(predict: Callable[..., Distributions], *tables: Features) -> Distributions:
    """`predict(*tables)`, in memory that does not grow with the rows."""
    parts = [slice(i, i + ROWS_AT_ONCE) for i in range(0, tables[0].shape[0], ROWS_AT_ONCE)]
    return np.concatenate([predict(*(table[part] for table in tables)) for part in parts])


def as_seed(random_state: int | np.random.RandomState | None) -> int:
    """An integer, which is the same for two estimators with the same integer `random_state`."""
    return int(check_random_state(random_state).randint(2**31 - 1))
