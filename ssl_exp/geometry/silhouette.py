"""Silhouettes, without the distances to clusters that cannot be a row's nearest."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ssl_exp.arrays import Features, Rows, Scores
from ssl_exp.errors import InputError
from ssl_exp.geometry.points import (
    as_left_factor,
    as_right_factor,
    as_table,
    blocks,
    distinct_rows,
    group_sums,
    members_of,
    squared_norms,
    unit_frame,
)
from ssl_exp.geometry.products import SquaredDistances
from ssl_exp.memo import shared

EXACT_UP_TO = 32_000
SAMPLE_SIZE = 10_000


def sampled_silhouettes(X: Features, labels: ArrayLike, seed: int = 0) -> tuple[Rows, Scores]:
    """Rows and their silhouettes: all rows up to 32,000, and above that 10,000 drawn at random.

    A drawn row is still measured against all rows, so its value is exact. A row alone in its
    cluster gets 0. Leave noise rows out first.
    """
    rows = np.arange(X.shape[0])
    if len(rows) > EXACT_UP_TO:
        rows = np.sort(np.random.default_rng(seed).choice(rows, SAMPLE_SIZE, replace=False))
    return rows, _silhouettes(X, np.asarray(labels), rows)


def mean_silhouette(X: Features, labels: ArrayLike, seed: int = 0) -> float:
    """The mean silhouette; where sampled, unbiased and with a standard error under 0.01."""
    return float(sampled_silhouettes(X, labels, seed)[1].mean())


@shared
def _silhouettes(X: Features, labels: Rows, rows: Rows) -> Scores:
    _, cluster, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        raise InputError(f"A silhouette needs at least two clusters, not {len(sizes)}.")
    X = as_table(X)
    mean_distances = _sparse_mean_distances if sparse.issparse(X) else _dense_mean_distances
    own, other = mean_distances(X, cluster, sizes, rows)
    size = sizes[cluster[rows]]
    own *= size / np.maximum(size - 1, 1)
    larger = np.maximum(own, other)
    return np.divide(other - own, larger, out=np.zeros(len(rows)), where=(size > 1) & (larger > 0))


def _dense_mean_distances(
    X: Features, cluster: Rows, sizes: Rows, rows: Rows
) -> tuple[Scores, Scores]:
    """The mean distance from each of `rows` to its own cluster, and to the nearest other one.

    The mean distance to a cluster is at least the distance to its centroid, and at most the root
    mean square distance. Both are cheap, and together they rule out most clusters.
    """
    copy_of = distinct_rows(X)[1]
    center, scale = unit_frame(X)
    X = (X - center) / scale
    centroids = group_sums(X, cluster, len(sizes), 1 / sizes[cluster])
    spread = np.bincount(cluster, squared_norms(X - centroids[cluster])) / sizes
    left, right = as_left_factor(X[rows], float), as_right_factor(centroids, float)
    home, slack = cluster[rows], 1e-12 * left[:, -2]

    ceiling = np.empty(len(rows))
    for part in blocks(len(rows), len(sizes), 2**17):
        squared = left[part] @ right + spread
        squared[np.arange(len(squared)), home[part]] = np.inf
        ceiling[part] = squared.min(axis=1) * (1 + 1e-9) + slack[part]

    own, other = np.empty(len(rows)), np.full(len(rows), np.inf)
    members = members_of(cluster)
    for part in blocks(len(sizes), len(rows)):
        possible = ceiling >= right[:, part].T @ left.T
        for index, wanted in enumerate(possible, start=part.start):
            asking = np.flatnonzero(wanted | (home == index))
            means = _mean_distances(X, copy_of, rows[asking], members[index], centroids[index])
            inside = home[asking] == index
            own[asking[inside]] = means[inside]
            outside = asking[~inside]
            other[outside] = np.minimum(other[outside], means[~inside])
    return own, other


def _mean_distances(
    X: Features, copy_of: Rows, rows: Rows, members: Rows, centroid: Scores
) -> Scores:
    """Single precision is enough around the cluster's own centroid, once copies are set to 0."""
    kinds, first, copies = np.unique(copy_of[members], return_index=True, return_counts=True)
    place = np.minimum(np.searchsorted(kinds, copy_of[rows]), len(kinds) - 1)
    place[kinds[place] != copy_of[rows]] = -1
    left = as_left_factor(X[rows] - centroid)
    right = as_right_factor(X[members[first]] - centroid)
    weights = (copies / len(members)).astype(np.float32)
    means = np.zeros(len(rows))
    for columns in blocks(len(kinds), 1, 2048):
        tile = np.ascontiguousarray(right[:, columns])
        for part in blocks(len(rows), tile.shape[1], 2**17):
            distances = left[part] @ tile
            same = np.flatnonzero((place[part] >= columns.start) & (place[part] < columns.stop))
            distances[same, place[part][same] - columns.start] = 0
            np.sqrt(np.abs(distances, out=distances), out=distances)
            means[part] += distances @ weights[columns]
    return means


def _sparse_mean_distances(
    X: Features, cluster: Rows, sizes: Rows, rows: Rows
) -> tuple[Scores, Scores]:
    to_all = SquaredDistances(X, X, np.float64).to(np.argsort(cluster, kind="stable"))
    starts = np.cumsum(sizes) - sizes
    own, other = np.empty(len(rows)), np.empty(len(rows))
    for part in blocks(len(rows), len(cluster)):
        means = np.add.reduceat(np.sqrt(np.abs(to_all(rows[part]))), starts, axis=1) / sizes
        home = np.arange(len(means)), cluster[rows[part]]
        own[part] = means[home]
        means[home] = np.inf
        other[part] = means.min(axis=1)
    return own, other
