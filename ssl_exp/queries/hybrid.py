"""Half representative rows, half informative ones."""

from ssl_exp.arrays import Features, Rows, Scores
from ssl_exp.queries.informative import informative
from ssl_exp.queries.ranking import topped_up
from ssl_exp.queries.representative import representative


def hybrid(X: Features, count: int, *, seed: int, uncertainty: Scores) -> Rows:
    """The representative rows for half the budget, rounded down, then the most uncertain others.

    The representative half depends on no model, so a sweep computes it once for all methods.
    """
    uncertain = informative(X, count, seed=seed, uncertainty=uncertainty)
    return topped_up(representative(X, count // 2, seed=seed), uncertain, count)
