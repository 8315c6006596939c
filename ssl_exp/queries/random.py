"""The control, against which the other strategies are judged."""

import numpy as np

from ssl_exp.arrays import Features, Rows
from ssl_exp.queries.ranking import check_count


def random(X: Features, count: int, *, seed: int) -> Rows:
    """`count` rows drawn evenly. For one seed, a larger budget holds the rows of a smaller one."""
    check_count(X, count)
    return np.random.default_rng(seed).permutation(X.shape[0])[:count]
