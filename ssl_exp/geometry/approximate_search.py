"""Approximate nearest neighbors for large tables: each query searches its nearest k-means cells.

All the queries that visit a cell do so together, so the work is done by matrix products.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssl_exp.arrays import Features, Rows, Scores
from ssl_exp.geometry.exact_search import Neighbors, nearest_first, pair_distances
from ssl_exp.geometry.kmeans import centroids_of, kmeans, leading_directions
from ssl_exp.geometry.points import (
    as_left_factor,
    as_right_factor,
    blocks,
    is_wide,
    members_of,
    nearest_centers,
    unit_frame,
)
from ssl_exp.geometry.products import SquaredDistances

ROWS_PER_CELL, ROWS_PER_WIDE_CELL = 600, 200
#: How many cells a query has visited after each round. It stops after a round that finds nothing.
ROUNDS, WIDE_ROUNDS = (1, 3, 7, 15, 30), (1, 4, 9, 16)

#: From positions of queries to their squared distances from a cell's rows.
_ToCell = Callable[[Rows], NDArray[Any]]


def search_cells(X: Features, queries: Features, k: int) -> Neighbors:
    """Wide rows are costly to compare: they visit fewer rows, in cells made of 64 directions."""
    wide, points, askers = is_wide(X), X, queries
    size, rounds = (ROWS_PER_WIDE_CELL, WIDE_ROUNDS) if wide else (ROWS_PER_CELL, ROUNDS)
    if wide:
        points = X @ (directions := leading_directions(X, 0))
        askers = points if queries is X else queries @ directions
    center, scale = unit_frame(points)
    points = (points - center) / scale
    askers = points if queries is X else np.clip((askers - center) / scale, -1e12, 1e12)
    centroids, members = _cells(points, k, size)
    visits = _nearest_cells(askers, centroids, rounds[-1])
    to = SquaredDistances(X, queries).to if wide else partial(_around_center, points, askers)
    cells = [(rows, to(rows)) for rows in members]

    squared, indices = np.empty((len(askers), k)), np.empty((len(askers), k), np.intp)
    for rows, at_home, found in _visit(cells, np.arange(len(askers)), visits[:, :1]):
        best = found.argpartition(k - 1, axis=1)[:, :k]
        squared[rows], indices[rows] = np.take_along_axis(found, best, 1).clip(0), at_home[best]
    for part in blocks(len(askers), k, 2**19):
        active = part.start + np.flatnonzero(squared[part, -1])
        for start, stop in pairwise(rounds):
            hits = _nearer(_visit(cells, active, visits[active, start:stop]), squared[:, -1])
            active = _merge(squared, indices, *hits)
    exact = pair_distances(queries, np.repeat(np.arange(len(askers)), k), X, indices.ravel())
    return nearest_first(exact.reshape(-1, k), indices, k)


def _around_center(points: Features, askers: Features, rows: Rows) -> _ToCell:
    """Around a cell's own center, single precision is enough."""
    center = points[rows].mean(axis=0)
    right = as_right_factor(points[rows] - center)
    return lambda queries: as_left_factor(askers[queries] - center) @ right


def _visit(
    cells: list[tuple[Rows, _ToCell]], active: Rows, wanted: Rows
) -> Iterator[tuple[Rows, Rows, NDArray[Any]]]:
    """Block by block: queries, the rows of a cell that they want, and the squared distances."""
    for (members, to), places in zip(cells, members_of(wanted.ravel(), len(cells)), strict=True):
        for part in blocks(len(places), len(members), 2**18):
            rows = active[places[part] // wanted.shape[1]]
            yield rows, members, to(rows)


def _nearer(
    visited: Iterator[tuple[Rows, Rows, NDArray[Any]]], limits: Scores
) -> tuple[Rows, Rows, Scores]:
    """The query, row and squared distance of each pair that is nearer than the query's limit."""
    hits = [(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0))]
    for rows, members, squared in visited:
        nearer = np.flatnonzero(squared < limits[rows, None].astype(squared.dtype))
        row, place = np.divmod(nearer, len(members))
        hits.append((rows[row], members[place], squared[row, place]))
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
