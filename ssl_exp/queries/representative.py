"""Rows that stand for the whole pool, whatever the model."""

from ssl_exp.arrays import Features, Rows
from ssl_exp.geometry.kmeans import kmeans
from ssl_exp.queries.random import random
from ssl_exp.queries.ranking import as_pool, topped_up


def representative(X: Features, count: int, *, seed: int) -> Rows:
    """From each of `count` k-means clusters, the row nearest the centroid.

    If fewer than `count` rows differ, the rest of the budget is drawn at random.
    """
    X = as_pool(X, count)
    reserve = random(X, count, seed=seed)
    if not count:
        return reserve
    _, central = kmeans(X, count, seed)
    return topped_up(central, reserve, count)
