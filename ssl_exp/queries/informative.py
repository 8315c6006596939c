"""Uncertainty sampling."""

from ssl_exp.arrays import Features, Rows, Scores
from ssl_exp.queries.ranking import check_count, most_uncertain_first


def informative(X: Features, count: int, *, seed: int, uncertainty: Scores) -> Rows:
    """The `count` most uncertain rows."""
    check_count(X, count)
    return most_uncertain_first(uncertainty, seed)[:count]
