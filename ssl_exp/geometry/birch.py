"""BIRCH (Zhang, Ramakrishnan and Livny, 1996), built once and cut at any number of clusters."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.cluster.hierarchy import ward
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import Birch
from sklearn.metrics import pairwise_distances_argmin, pairwise_distances_argmin_min

from ssl_exp.arrays import Features, Rows
from ssl_exp.errors import InputError
from ssl_exp.geometry.kmeans import kmeans
from ssl_exp.geometry.points import distinct_rows, group_sums
from ssl_exp.memo import shared

#: The tree is grown on at most this many rows; every row then joins its nearest subcluster.
MAX_TREE_ROWS = 30_000
#: Ward's merging is quadratic in the subclusters, so more than this many are condensed first.
MAX_SUBCLUSTERS = 5_000
#: How fine a threshold that follows from the data is. Fewer rows than this need no tree.
AIMED_SUBCLUSTERS = 2_000


class Hierarchy(NamedTuple):
    #: (n_rows,): each row's subcluster.
    subclusters: Rows
    #: (n_subclusters - 1, 2): the pairs that Ward's method joins, in SciPy's numbering.
    merges: Rows


@shared
def birch_clusters(X: Features, n_clusters: int, threshold: float | None = None) -> Rows:
    """Each row's cluster, numbered from 0 without gaps.

    There are fewer than `n_clusters` if the tree has fewer subclusters. `threshold` bounds a
    subcluster's radius, and by default follows from the distances between rows.
    """
    subclusters, merges = birch_hierarchy(X, threshold)
    n_leaves = len(merges) + 1
    joined = merges[: max(n_leaves - n_clusters, 0)]
    parents = n_leaves + np.arange(len(joined)).repeat(2)
    n_nodes = n_leaves + len(joined)
    links = sparse.coo_array((np.ones(joined.size), (joined.ravel(), parents)), (n_nodes, n_nodes))
    clusters = connected_components(links, directed=False)[1][subclusters]
    occupied = np.bincount(clusters) > 0
    return (np.cumsum(occupied) - 1)[clusters]


@shared
def birch_hierarchy(X: Features, threshold: float | None) -> Hierarchy:
    if sparse.issparse(X):
        raise InputError("BIRCH does not take sparse input. Reduce the columns first.")
    # Distances come from sums of squares, which lose their digits far from the origin.
    X = X - X.mean(axis=0)
    centers = _subcluster_centers(_sample(X, MAX_TREE_ROWS), threshold)
    merges = ward(centers)[:, :2] if len(centers) > 1 else np.empty((0, 2))
    return Hierarchy(pairwise_distances_argmin(X, centers), merges.astype(np.intp))


def _subcluster_centers(X: Features, threshold: float | None) -> NDArray[np.float64]:
    if threshold is None:
        distinct = X[distinct_rows(X)[0]]
        if len(distinct) <= AIMED_SUBCLUSTERS:
            return distinct
        threshold = _threshold(distinct)
    tree = Birch(threshold=threshold, n_clusters=None, compute_labels=False).fit(X)
    centers = np.unique(tree.subcluster_centers_, axis=0)
    if len(centers) <= MAX_SUBCLUSTERS:
        return centers
    groups = kmeans(centers, MAX_SUBCLUSTERS, 0)[0]
    sizes = np.bincount(groups)
    return group_sums(centers, groups, len(sizes), 1 / sizes[groups])


def _threshold(distinct: Features) -> float:
    """A little less than the usual distance from a row to the nearest in a sample of rows."""
    shuffled = np.random.default_rng(0).permutation(len(distinct))
    centers, others = np.split(distinct[shuffled[: 2 * AIMED_SUBCLUSTERS]], [AIMED_SUBCLUSTERS])
    distances = pairwise_distances_argmin_min(others, centers)[1]
    return max(float(np.median(distances)) * 0.7, 1e-12)


def _sample(X: Features, size: int) -> Features:
    if len(X) <= size:
        return X
    return X[np.sort(np.random.default_rng(0).choice(len(X), size, replace=False))]
