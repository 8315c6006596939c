"""Approximate nearest neighbors for large tables: each query searches its nearest k-means cells.

All the queries that visit a cell do so together, so the work is done by matrix products.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssl_exp.arrays import Features, Rows, Scores
from ssl_exp.geometry.exact_search import Neighbors, nearest_first, pair_distances, search_among
from ssl_exp.geometry.kmeans import centroids_of, kmeans, leading_directions
from ssl_exp.geometry.points import (
    as_left_factor,
    as_right_factor,
    blocks,
    members_of,
    nearest_centers,
    unit_frame,
)
from ssl_exp.geometry.products import SquaredDistances

ROWS_PER_CELL = 600
#: How many cells a query has visited after each round. It stops after a round that finds nothing.
ROUNDS = (1, 3, 7, 15, 30)
ROWS_PER_WIDE_CELL, WIDE_VISITS = 200, 16


class _Cell(NamedTuple):
    rows: Rows
    centroid: Scores
    #: The right factor of the rows around the centroid, where single precision is enough.
    right: NDArray[np.float32]


def search_cells(X: Features, queries: Features, k: int) -> Neighbors:
    center, scale = unit_frame(X)
    points = (X - center) / scale
    askers = points if queries is X else np.clip((queries - center) / scale, -1e12, 1e12)
    centroids, members = _cells(points, k, ROWS_PER_CELL)
    visits = _nearest_cells(askers, centroids, ROUNDS[-1])
    at_home = zip(members_of(visits[:, 0], len(members)), members, strict=True)
    distances, indices = search_among(points, askers, k, at_home)

    cells = [
        _Cell(rows, centroid, as_right_factor(points[rows] - centroid))
        for rows, centroid in zip(members, centroids, strict=True)
    ]
    squared = distances**2
    for part in blocks(len(queries), k, 2**19):
        active = part.start + np.flatnonzero(squared[part, -1])
        for start, stop in pairwise(ROUNDS):
            hits = _visit(cells, askers, squared[:, -1], active, visits[active, start:stop])
            active = _merge(squared, indices, *hits)
    return _measured(X, queries, indices)


def search_wide(X: Features, queries: Features, k: int) -> Neighbors:
    """For sparse rows or many columns, where each comparison is costly: a fixed number of them."""
    estimates, directions = SquaredDistances(X, queries), leading_directions(X, 0)
    points = X @ directions
    center, scale = unit_frame(points)
    askers = np.clip(
        ((points if queries is X else queries @ directions) - center) / scale, -1e12, 1e12
    )
    centroids, members = _cells((points - center) / scale, k, ROWS_PER_WIDE_CELL)
    visits = _nearest_cells(askers, centroids, WIDE_VISITS)
    squared, indices = np.full((len(askers), k), np.inf), np.zeros((len(askers), k), np.intp)
    for cell, places in zip(members, members_of(visits.ravel(), len(members)), strict=True):
        to_cell = estimates.to(cell)
        for part in blocks(len(places), len(cell)):
            rows = places[part] // visits.shape[1]
            both = np.hstack([squared[rows], to_cell(rows)])
            best = both.argpartition(k - 1, axis=1)[:, :k]
            kept = np.take_along_axis(indices[rows], np.minimum(best, k - 1), 1)
            indices[rows] = np.where(best < k, kept, cell[np.maximum(best - k, 0)])
            squared[rows] = np.take_along_axis(both, best, 1)
    return _measured(X, queries, indices)


def _measured(X: Features, queries: Features, indices: Rows) -> Neighbors:
    n_queries, k = indices.shape
    exact = pair_distances(queries, np.repeat(np.arange(n_queries), k), X, indices.ravel())
    return nearest_first(exact.reshape(-1, k), indices, k)


def _visit(
    cells: list[_Cell], askers: Features, limits: Scores, active: Rows, wanted: Rows
) -> tuple[Rows, Rows, Scores]:
    """The query, row and squared distance of each pair that is nearer than the query's limit."""
    hits = [(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0))]
    for cell, places in zip(cells, members_of(wanted.ravel(), len(cells)), strict=True):
        for part in blocks(len(places), len(cell.rows), 2**18):
            rows = active[places[part] // wanted.shape[1]]
            left, limit = as_left_factor(askers[rows] - cell.centroid), limits[rows]
            left[:, -2] -= limit
            excess = (left @ cell.right).ravel()
            nearer = np.flatnonzero(excess < 0)
            row, place = np.divmod(nearer, len(cell.rows))
            hits.append((rows[row], cell.rows[place], excess[nearer] + limit[row]))
    query, found, far = map(np.concatenate, zip(*hits, strict=True))
    return query, found, far


def _cells(points: Features, k: int, size: int) -> tuple[Features, list[Rows]]:
    """Centroids fitted on a sample, and their rows: at least `k` each."""
    sample = points[np.random.default_rng(0).permutation(len(points))[: len(points) // 10]]
    cell, _ = kmeans(sample, 1 + len(points) // max(size, 2 * k), 0)
    centroids = centroids_of(sample, np.ones(len(sample)), cell)
    cell = nearest_centers(as_left_factor(points, float), centroids)
    kept = np.bincount(cell, minlength=len(centroids)) >= k
    homeless = np.flatnonzero(~kept[cell])
    cell, centroids = (np.cumsum(kept) - 1)[cell], centroids[kept]
    if len(homeless):
        cell[homeless] = nearest_centers(as_left_factor(points[homeless], float), centroids)
    return centroids, members_of(cell)


def _nearest_cells(askers: Features, centroids: Features, count: int) -> Rows:
    """The nearest cells of each query, nearest first."""
    right, bits = as_right_factor(centroids, float), len(centroids).bit_length()
    visits = np.empty((len(askers), min(count, len(centroids))), np.intp)
    for part in blocks(len(askers), len(centroids), 2**16):
        # Sorting is several times faster than argsort, so the lowest bits carry the cell.
        keys = np.abs(as_left_factor(askers[part], float) @ right).view(np.int64)
        keys &= -1 << bits
        keys |= np.arange(len(centroids))
        keys.partition(visits.shape[1] - 1, axis=1)
        visits[part] = np.sort(keys[:, : visits.shape[1]], axis=1) & ~(-1 << bits)
    return visits


def _merge(squared: Scores, indices: Rows, query: Rows, found: Rows, far: Scores) -> Rows:
    """Enter the hits into the neighbor lists, in place, and return the queries that had any."""
    k, n_hits = indices.shape[1], np.bincount(query)
    rows = np.flatnonzero(n_hits)
    query = np.concatenate([np.repeat(rows, k), query])
    found = np.concatenate([indices[rows].ravel(), found])
    far = np.concatenate([squared[rows].ravel(), np.maximum(far, 0)])
    order = np.argsort(2 * query + far / (squared[query, -1] + 1e-300))
    sizes = k + n_hits[rows]
    best = order[(np.cumsum(sizes) - sizes)[:, None] + np.arange(k)]
    squared[rows], indices[rows] = far[best], found[best]
    return rows
