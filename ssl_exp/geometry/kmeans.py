"""k-means for many centers: started by splitting cells, finished by Lloyd's iterations."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ssl_exp.arrays import Features, Mask, Rows, Scores
from ssl_exp.geometry.rows import (
    as_left_factor,
    as_right_factor,
    as_table,
    blocks,
    distinct_rows,
    group_sums,
    squared_norms,
    unit_frame,
)
from ssl_exp.memo import shared

#: Wide sparse rows are clustered on this many of their singular directions.
SPARSE_DIRECTIONS = 64
#: Lloyd's iterations stop once each row has been compared with about this many centers.
COMPARISONS = 3000
MAX_ITERATIONS = 20


@shared
def kmeans(
    X: Features, n_clusters: int, seed: int, weights: Scores | None = None
) -> tuple[Rows, Rows]:
    """Each row's cluster, and for each cluster its member nearest the centroid.

    No cluster is empty, and copies of a row stay together, so there are fewer than `n_clusters`
    clusters if there are fewer rows that differ. `weights` are positive.
    """
    X = as_table(X)
    first, group = distinct_rows(X)
    if len(first) <= n_clusters:
        return group, first
    points, mass = _coordinates(X[first], seed), np.bincount(group, weights).astype(float)
    cell = _split_cells(points, mass, n_clusters, np.random.default_rng(seed))
    cell = _lloyd(points, mass, cell)
    offsets = squared_norms(points - _centroids(points, mass, cell)[cell])
    return cell[group], first[_least_in_each(cell, offsets)]


def _coordinates(X: Features, seed: int) -> NDArray[np.float64]:
    if sparse.issparse(X):
        from sklearn.utils.extmath import randomized_svd

        directions = randomized_svd(X, SPARSE_DIRECTIONS, n_iter=2, random_state=seed % 2**32)[2]
        X = X @ directions.T
    center, scale = unit_frame(X)
    return (X - center) / scale


def _centroids(points: NDArray[Any], mass: Scores, cell: Rows, n_cells: int = 0) -> NDArray[Any]:
    totals = np.bincount(cell, mass, n_cells)
    shares = (mass / totals[cell]).astype(points.dtype)
    return group_sums(points, cell, len(totals), shares)


def _least_in_each(cell: Rows, values: Scores) -> Rows:
    """The first row with the least value in each cell."""
    least = np.full(cell.max() + 1, np.inf, values.dtype)
    np.minimum.at(least, cell, values)
    rows = np.flatnonzero(values == least[cell])
    return rows[np.unique(cell[rows], return_index=True)[1]]


def _split_cells(points: Features, mass: Scores, n_cells: int, rng: np.random.Generator) -> Rows:
    """From one cell, halve in each round the cells whose halving lowers the inertia most."""
    cell, upper = np.zeros(len(points), np.intp), np.zeros(len(points), bool)
    gain, untried, count = np.zeros(n_cells), np.arange(n_cells) == 0, 1
    while count < n_cells:
        rows = np.flatnonzero(untried[cell])
        local = (np.cumsum(untried) - 1)[cell[rows]]
        upper[rows], gain[untried] = _halves(points[rows], mass[rows], local, rng)
        wanted = min(n_cells - count, 1 + count // 3, int(np.count_nonzero(gain)))
        if not wanted:
            break
        chosen = np.argsort(-gain, kind="stable")[:wanted]
        sibling = np.arange(n_cells)
        sibling[chosen] = count + np.arange(wanted)
        cell = np.where(upper, sibling[cell], cell)
        untried[:] = False
        untried[chosen] = untried[sibling[chosen]] = True
        count += wanted
    return cell


def _halves(
    points: Features, mass: Scores, cell: Rows, rng: np.random.Generator
) -> tuple[Mask, Scores]:
    """Two-means inside every cell at once: each row's side, and each cell's fall in inertia."""
    n_cells = cell.max() + 1
    points = (points - _centroids(points, mass, cell)[cell]).astype(np.float32)
    luck = rng.exponential(size=len(cell))
    direction = points[_least_in_each(cell, -mass * squared_norms(points) / luck)]
    threshold, totals = np.zeros(n_cells), np.bincount(cell, mass)
    for _ in range(3):
        upper = np.einsum("ij,ij->i", points, direction[cell]) > threshold[cell]
        side = 2 * cell + upper
        means = _centroids(points, mass, side, 2 * n_cells)
        direction, norms = means[1::2] - means[::2], squared_norms(means)
        threshold = (norms[1::2] - norms[::2]) / 2
    sides = np.bincount(side, mass, 2 * n_cells)
    return upper, sides[::2] * sides[1::2] / totals * squared_norms(direction)


def _lloyd(points: Features, mass: Scores, cell: Rows) -> Rows:
    left, n_cells = as_left_factor(points), cell.max() + 1
    for _ in range(min(MAX_ITERATIONS, max(1, COMPARISONS // n_cells))):
        centroids = _centroids(points, mass, cell)
        right = as_right_factor(centroids)
        parts = blocks(len(points), n_cells, 2**18)
        nearest = np.concatenate([(left[part] @ right).argmin(axis=1) for part in parts])
        # Single precision only proposes a move, and no move may leave a cell empty.
        rows = np.flatnonzero(nearest != cell)
        now, then = (squared_norms(points[rows] - centroids[to[rows]]) for to in (cell, nearest))
        rows = rows[then < now]
        staying = np.bincount(cell) - np.bincount(cell[rows], minlength=n_cells)
        rows = rows[staying[cell[rows]] > 0]
        cell[rows] = nearest[rows]
        if len(rows) <= len(points) // 500:
            break
    return cell
