"""Which labels are held out together."""

import numpy as np

from ssl_exp.arrays import UNLABELED, Codes, Mask, Rows


def assign_folds(
    y: Codes, queried: Mask, n_folds: int, seed: int, groups: Codes | None = None
) -> list[Rows]:
    """Up to `n_folds` stratified folds of labeled rows; none if no label can be spared.

    Queried labels are no random sample, so they are held out only along with their group. A
    group stays in one fold, and no fold takes the last label of a class.
    """
    labeled = np.flatnonzero(y != UNLABELED)
    group = np.arange(len(y)) if groups is None else groups
    rows = labeled[~queried[labeled] & (np.bincount(y[labeled])[y[labeled]] > 1)]
    rows = np.random.default_rng(seed).permutation(rows)
    rows = rows[np.sort(np.unique(group[rows], return_index=True)[1])]
    leaders = group[rows[np.argsort(y[rows], kind="stable")]]
    folds = []
    for start in range(min(n_folds, len(leaders))):
        held_out = np.isin(group[labeled], leaders[start::n_folds])
        for lost in np.setdiff1d(y[labeled], y[labeled[~held_out]]):
            held_out &= group[labeled] != group[labeled[y[labeled] == lost][0]]
        if not queried[labeled[held_out]].all():
            folds.append(labeled[held_out])
    return folds
