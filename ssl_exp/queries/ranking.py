"""What the strategies share: an order with seeded ties, and spending exactly the budget."""

import numpy as np

from ssl_exp.arrays import Features, Rows, Scores
from ssl_exp.errors import InputError


def check_count(X: Features, count: int) -> None:
    if not 0 <= count <= X.shape[0]:
        raise InputError(f"Cannot query {count} of {X.shape[0]} unlabeled rows. Lower the budget.")


def most_uncertain_first(uncertainty: Scores, seed: int) -> Rows:
    """All rows in order; ties are broken from the seed, never by the order of the file."""
    shuffled = np.random.default_rng(seed).permutation(len(uncertainty))
    return shuffled[np.argsort(-np.asarray(uncertainty)[shuffled], kind="stable")]


def topped_up(chosen: Rows, reserve: Rows, count: int) -> Rows:
    """`chosen`, then the first other rows of `reserve`, up to `count` in all."""
    return np.concatenate([chosen, reserve[~np.isin(reserve, chosen)][: count - len(chosen)]])
