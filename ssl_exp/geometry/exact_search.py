"""Exact nearest neighbors, by a k-d tree or by comparing all pairs. Ties go to the lower index."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial import KDTree

from ssl_exp.arrays import Features, Rows, Scores
from ssl_exp.geometry.rows import (
    as_left_factor,
    as_right_factor,
    blocks,
    ranks_within,
    squared_norms,
    unit_frame,
)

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
    width = 1 + A.nnz // A.shape[0] + B.nnz // B.shape[0] if sparse.issparse(A) else A.shape[1]
    parts = blocks(len(rows_of_a), width, 2**17)
    squared = [squared_norms(A[rows_of_a[part]] - B[rows_of_b[part]]) for part in parts]
    return np.sqrt(np.concatenate(squared))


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
    """Shortlist by a fast matrix product, allowing for its rounding; then measure exactly."""
    n_rows = X.shape[0]
    # The k-th least of the stripes' minima bounds the k-th distance, and is far cheaper to find.
    n_stripes = min(n_rows, max(4 * k, 4 * int(np.sqrt(n_rows))))
    depth = -(-n_rows // n_stripes)
    estimate = _sparse_estimates if sparse.issparse(X) else _dense_estimates
    distances = np.empty((queries.shape[0], k))
    indices = np.empty((queries.shape[0], k), np.intp)
    for part, squared, norms, rounding in estimate(X, queries, depth * n_stripes):
        stripes = squared.reshape(-1, depth, n_stripes)
        minima = stripes.min(axis=1)
        kth = np.partition(minima, k - 1, axis=1)[:, k - 1]
        limit = (kth + rounding * (16 * norms + 5 * np.abs(kth)))[:, None]
        query, stripe = np.divmod(np.flatnonzero(minima <= limit), n_stripes)
        hit, level = np.divmod(np.flatnonzero(stripes[query, :, stripe] <= limit[query]), depth)
        query, found = query[hit], level * n_stripes + stripe[hit]
        exact = pair_distances(queries, query + part.start, X, found)
        distances[part], indices[part] = nearest_of_pairs(query, exact, found, k)
    return distances, indices


#: Some queries, their squared distances padded with infinity, their squared norms, and the
#: relative rounding error of the product.
_Estimates: TypeAlias = Iterator[tuple[slice, NDArray[Any], NDArray[Any], float]]
_BLOCK_ENTRIES = 2**21


def _dense_estimates(X: Features, queries: Features, width: int) -> _Estimates:
    center, scale = unit_frame(X)
    in_range = np.abs(queries).max() < 1e12 * scale
    dtype = np.float32 if in_range else np.float64
    right = as_right_factor((X - center) / scale, dtype)
    rounding = float(np.finfo(dtype).eps * np.sqrt(len(right)))
    squared = np.full((max(1, _BLOCK_ENTRIES // width), width), np.inf, dtype)
    for part in blocks(len(queries), width, _BLOCK_ENTRIES):
        left = as_left_factor((queries[part] - center) / scale, dtype)
        np.matmul(left, right, out=squared[: len(left), : len(X)])
        yield part, squared[: len(left)], left[:, -2] + np.finfo(dtype).tiny / rounding, rounding


def _sparse_estimates(X: Features, queries: Features, width: int) -> _Estimates:
    right = (-2 * X.T).tocsr()
    right.resize(X.shape[1], width)
    row_norms = np.pad(squared_norms(X), (0, width - X.shape[0]), constant_values=np.inf)
    norms = squared_norms(queries)
    for part in blocks(queries.shape[0], width, _BLOCK_ENTRIES // 2):
        squared = (queries[part] @ right).toarray()
        squared += row_norms
        squared += norms[part, None]
        yield part, squared, norms[part], 1e-14
