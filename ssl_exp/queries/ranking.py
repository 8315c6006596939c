"""What the strategies share: an order with seeded ties, and spending exactly the budget."""

import numpy as np
from sklearn.utils import check_array

from ssl_exp.arrays import Features, Rows, Scores
from ssl_exp.errors import InputError, first_line


def check_count(X: Features, count: int) -> None:
    if not 0 <= count <= X.shape[0]:
        raise InputError(f"Cannot query {count} of {X.shape[0]} unlabeled rows. Lower the budget.")


def as_pool(X: Features, count: int) -> Features:
    """The candidates as a float array or CSR matrix, for a strategy that measures distances."""
    try:
        pool = check_array(X, accept_sparse="csr", dtype=np.float64, ensure_min_samples=0)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"This strategy needs a table of finite numbers: {first_line(error)} "
            "Encode the table first, or use ssl_exp.Labeler, which does."
        ) from error
    check_count(pool, count)
    return pool


def most_uncertain_first(uncertainty: Scores, seed: int) -> Rows:
    """All rows in order; ties are broken from the seed, never by the order of the file."""
    shuffled = np.random.default_rng(seed).permutation(len(uncertainty))
    return shuffled[np.argsort(-np.asarray(uncertainty)[shuffled], kind="stable")]


def topped_up(chosen: Rows, reserve: Rows, count: int) -> Rows:
    """`chosen`, then the first other rows of `reserve`, up to `count` in all."""
    return np.concatenate([chosen, reserve[~np.isin(reserve, chosen)][: count - len(chosen)]])
