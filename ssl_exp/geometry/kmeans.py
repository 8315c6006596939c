"""k-means for many centers: cells are split and merged, then refined by Lloyd's iterations."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ssl_exp.arrays import Features, Mask, Rows, Scores
from ssl_exp.geometry.exact_search import pair_distances, search_all_pairs
from ssl_exp.geometry.points import (
    as_left_factor,
    as_table,
    distinct_rows,
    group_sums,
    nearest_centers,
    squared_norms,
    unit_frame,
)
from ssl_exp.memo import shared

#: Wide sparse rows are clustered on this many of their singular directions.
DIRECTIONS = 64
SAMPLED_ROWS = 10_000
#: Lloyd's iterations stop once each row has been compared with about this many centers.
COMPARISONS = 3000
MAX_ITERATIONS = 20
SURPLUS = 0.5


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
    # A split can cut through a natural group. Splitting too far and merging back mends that.
    surplus = int(SURPLUS * n_clusters) + 8
    cell = _split_cells(points, mass, n_clusters + surplus, np.random.default_rng(seed))
    cell = _lloyd(points, mass, _merge_cells(points, mass, cell, n_clusters))
    offsets = squared_norms(points - centroids_of(points, mass, cell)[cell])
    return cell[group], first[_least_in_each(cell, offsets)]


def leading_directions(X: Features, seed: int) -> NDArray[np.float64]:
    """The first singular directions of a sample of the rows, as columns."""
    from sklearn.utils.extmath import randomized_svd

    rows = np.sort(np.random.default_rng(seed).permutation(X.shape[0])[:SAMPLED_ROWS])
    directions = randomized_svd(X[rows], DIRECTIONS, n_iter=2, random_state=seed % 2**32)[2]
    return np.ascontiguousarray(directions.T)


def _coordinates(X: Features, seed: int) -> NDArray[np.float64]:
    if sparse.issparse(X):
        X = X @ leading_directions(X, seed)
    center, scale = unit_frame(X)
    return (X - center) / scale


def centroids_of(points: NDArray[Any], mass: Scores, cell: Rows, n_cells: int = 0) -> NDArray[Any]:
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
    points = (points - centroids_of(points, mass, cell)[cell]).astype(np.float32)
    luck = rng.exponential(size=len(cell))
    direction = points[_least_in_each(cell, -mass * squared_norms(points) / luck)]
    threshold, totals = np.zeros(n_cells), np.bincount(cell, mass)
    for _ in range(3):
        upper = np.einsum("ij,ij->i", points, direction[cell]) > threshold[cell]
        side = 2 * cell + upper
        means = centroids_of(points, mass, side, 2 * n_cells)
        direction, norms = means[1::2] - means[::2], squared_norms(means)
        threshold = (norms[1::2] - norms[::2]) / 2
    sides = np.bincount(side, mass, 2 * n_cells)
    return upper, sides[::2] * sides[1::2] / totals * squared_norms(direction)


def _merge_cells(points: Features, mass: Scores, cell: Rows, n_cells: int) -> Rows:
    """Merge the neighboring cells whose union raises the inertia least, as Ward's method does."""
    centroids, mass = centroids_of(points, mass, cell), np.bincount(cell, mass).astype(float)
    merged_into, ends = np.arange(len(mass)), np.empty((2, 0), np.intp)
    excess = len(mass) - n_cells
    while excess > 0:
        if ends.shape[1] < 2 * excess:
            alive = np.unique(merged_into)
            width = min(6, len(alive))
            near = search_all_pairs(centroids[alive], centroids[alive], width)[1]
            ends = np.array([np.repeat(alive, width), alive[near.ravel()]])
        ends = np.sort(merged_into[ends], axis=0)
        pairs = np.unique((ends[0] * len(mass) + ends[1])[ends[0] != ends[1]])
        one, other = ends = np.array(np.divmod(pairs, len(mass)))
        if not len(pairs):
            continue
        cost = pair_distances(centroids, one, centroids, other) ** 2
        cheapest = np.argsort(cost / (1 / mass[one] + 1 / mass[other]), kind="stable")[:excess]
        # A cell merges once in a round: by its cheapest pair, if that is its partner's too.
        firsts = np.unique(ends[:, cheapest].T, return_index=True)[1]
        one, other = ends[:, cheapest[np.bincount(firsts // 2, minlength=len(cheapest)) == 2]]
        mass[one] += mass[other]
        centroids[one] += (centroids[other] - centroids[one]) * (mass[other] / mass[one])[:, None]
        renamed = np.arange(len(mass))
        renamed[other] = one
        merged_into, excess = renamed[merged_into], excess - len(one)
    return np.unique(merged_into, return_inverse=True)[1][cell]


def _lloyd(points: Features, mass: Scores, cell: Rows) -> Rows:
    left, n_cells = as_left_factor(points), cell.max() + 1
    for _ in range(min(MAX_ITERATIONS, max(1, COMPARISONS // n_cells))):
        centroids = centroids_of(points, mass, cell)
        nearest = nearest_centers(left, centroids)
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
