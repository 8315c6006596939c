"""Exact nearest neighbors, by a k-d tree or by comparing all pairs. Ties go to the lower index."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial import KDTree

from ssl_exp.arrays import Features, Rows, Scores
from ssl_exp.geometry.points import blocks, ranks_within, squared_norms
from ssl_exp.geometry.products import SquaredDistances

#: Distances and positions, both of shape (n_queries, k), nearest first.
Neighbors: TypeAlias = tuple[NDArray[np.float64], Rows]


def nearest_first(distances: NDArray[np.float64], indices: Rows, k: int) -> Neighbors:
    """The first `k` of each row of candidates, by distance and then by index."""
    order = np.lexsort((indices, distances))[:, :k]
    return np.take_along_axis(distances, order, 1), np.take_along_axis(indices, order, 1)


def nearest_of_pairs(query: Rows, distances: Scores, indices: Rows, k: int) -> Neighbors:
    """The same for a flat list of candidates, sorted by query, with at least `k` for each."""
    sizes = np.bincount(query)
    shape, place = (len(sizes), sizes.max()), (query, ranks_within(sizes))
    padded_distances, padded_indices = np.full(shape, np.inf), np.zeros(shape, np.intp)
    padded_distances[place], padded_indices[place] = distances, indices
    return nearest_first(padded_distances, padded_indices, k)


def pair_distances(A: Features, rows_of_a: Rows, B: Features, rows_of_b: Rows) -> Scores:
    """The distance of each pair of rows, from their difference and so without cancellation."""
    # SciPy's overhead for each call outweighs what a small block gains from the cache.
    width = 1 + B.nnz // B.shape[0] // 4 if sparse.issparse(A) else A.shape[1]
    parts = blocks(len(rows_of_a), width, 2**15)
    squared = np.empty(len(rows_of_a))
    for part in parts:
        difference = A[rows_of_a[part]]
        difference -= B[rows_of_b[part]]
        squared[part] = squared_norms(difference)
    return np.sqrt(squared)


def search_tree(X: NDArray[np.float64], queries: NDArray[np.float64], k: int) -> Neighbors:
    tree = KDTree(X, leafsize=48, balanced_tree=False)
    distances, indices = np.empty((len(queries), k)), np.empty((len(queries), k), np.intp)
    # In the tree's own order, one query finds in the cache what the last one read.
    pending = tree.indices if queries is X else np.arange(len(queries))
    width = k + 1
    while len(pending):
        tied = []
        for part in blocks(len(pending), width):
            rows = pending[part]
            far, found = tree.query(queries[rows], width)
            distances[rows], indices[rows] = nearest_first(far, found, k)
            tied.append(rows[(far[:, k - 1] == far[:, -1]) & (width < len(X))])
        pending, width = np.concatenate(tied), 3 * width
    return distances, indices


def search_all_pairs(X: Features, queries: Features, k: int) -> Neighbors:
    """A matrix product makes a shortlist, allowing for its rounding, which is measured exactly."""
    n_rows, n_queries = X.shape[0], queries.shape[0]
    distances, indices = np.empty((n_queries, k)), np.empty((n_queries, k), np.intp)
    n_stripes = min(n_rows, max(4 * k, 4 * int(np.sqrt(n_rows))))
    padded = np.minimum(np.arange(n_rows + -n_rows % n_stripes), n_rows)
    estimates = SquaredDistances(X, queries)
    to_rows = estimates.to(padded)
    for part in blocks(n_queries, len(padded), 2**21):
        block = np.arange(part.start, part.stop)
        squared = to_rows(block).reshape(len(block), -1, n_stripes)
        query, row = _shortlist(squared, k, estimates.slack[part], estimates.rounding)
        exact = pair_distances(queries, block[query], X, row)
        distances[part], indices[part] = nearest_of_pairs(query, exact, row, k)
    return distances, indices


def _shortlist(squared: NDArray[Any], k: int, slack: Scores, rounding: float) -> tuple[Rows, Rows]:
    """The entries of each query's (depth, n_stripes) estimates that may be among its `k` least.

    The k-th least of the stripes' minima bounds the k-th least entry, and is far cheaper to find.
    """
    _, depth, n_stripes = squared.shape
    minima = squared.min(axis=1)
    kth = np.partition(minima, k - 1, axis=1)[:, k - 1]
    limit = (kth + 5 * rounding * np.abs(kth) + slack).astype(squared.dtype)[:, None]
    query, stripe = np.divmod(np.flatnonzero(minima <= limit), n_stripes)
    hit, level = np.divmod(np.flatnonzero(squared[query, :, stripe] <= limit[query]), depth)
    return query[hit], level * n_stripes + stripe[hit]
