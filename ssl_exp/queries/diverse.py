"""Uncertain rows that differ from one another, after Zhdanov's diverse mini-batches (2019)."""

import numpy as np

from ssl_exp.arrays import Codes, Features, Rows, Scores
from ssl_exp.geometry.kmeans import kmeans
from ssl_exp.geometry.points import as_table, distinct_rows, squared_norms
from ssl_exp.queries.ranking import as_pool, most_uncertain_first, topped_up

#: The shortlist holds this many distinct rows for each row of the budget.
SHORTLIST = 10
#: With many classes it is three times as long, but by no more rows than this.
MOST_ADDED = 3000
#: Rows are near copies if they agree when rounded to this share of the pool's radius.
RESOLUTION = 0.01


def diverse(
    X: Features, count: int, *, seed: int, uncertainty: Scores, y_labeled: Codes | None = None
) -> Rows:
    """Cluster a shortlist of the most uncertain rows, and take one row of each cluster.

    That is its most uncertain row. But if `y_labeled` has more than two classes, the most uncertain
    rows tend to be oddities, so the shortlist is longer and each cluster gives its central row.
    Copies and near copies of a row count as one, unless the budget cannot be spent otherwise.
    """
    X = as_pool(X, count)
    ranked = most_uncertain_first(uncertainty, seed)
    if not count:
        return ranked[:0]
    many_classes = y_labeled is not None and len(np.unique(y_labeled)) > 2
    added = min(2 * SHORTLIST * count, MOST_ADDED) if many_classes else 0
    shortlist = _first_distinct(X, ranked, SHORTLIST * count + added)
    cluster, central = kmeans(X[shortlist], count, seed, np.asarray(uncertainty)[shortlist] + 1e-6)
    leaders = np.sort(central if many_classes else np.unique(cluster, return_index=True)[1])
    return topped_up(topped_up(shortlist[leaders], shortlist, count), ranked, count)


def _first_distinct(X: Features, ranked: Rows, count: int) -> Rows:
    """The first `count` rows of `ranked` that are no near copy of an earlier one."""
    step = RESOLUTION * _radius(X) or 1.0
    length = 2 * count
    while True:
        first, _ = distinct_rows(as_table(np.rint(X[ranked[:length]] / step)))
        if len(first) >= count or length >= len(ranked):
            return ranked[first[:count]]
        length *= 4


def _radius(X: Features) -> float:
    """Half the median distance between rows that differ, which no outlier sways."""
    pairs = np.random.default_rng(0).integers(X.shape[0], size=(2, 500))
    distances = np.sqrt(squared_norms(as_table(X[pairs[0]] - X[pairs[1]])))
    return float(np.median(distances[distances > 0])) / 2 if distances.any() else 0.0
