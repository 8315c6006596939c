"""Exact nearest neighbors, by a k-d tree or by comparing all pairs. Ties go to the lower index."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial import KDTree

from ssl_exp.arrays import Features, Rows, Scores
from ssl_exp.geometry.points import (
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
    return search_among(X, queries, k, [(np.arange(queries.shape[0]), np.arange(X.shape[0]))])


def search_among(
    X: Features, queries: Features, k: int, groups: Iterable[tuple[Rows, Rows]]
) -> Neighbors:
    """The nearest among given candidates; `groups` pairs rows of `queries` with rows of `X`.

    A fast matrix product makes a shortlist, allowing for its rounding, which is measured exactly.
    """
    left, right, slack, rounding = _factors(X, queries)
    distances = np.empty((queries.shape[0], k))
    indices = np.empty((queries.shape[0], k), np.intp)
    for rows, candidates in groups:
        n_stripes = min(len(candidates), max(4 * k, 4 * int(np.sqrt(len(candidates)))))
        padded = np.concatenate([candidates, np.full(-len(candidates) % n_stripes, X.shape[0])])
        columns = right[padded].T.tocsr() if sparse.issparse(X) else right[padded].T
        for part in blocks(len(rows), len(padded), 2**21):
            block = rows[part]
            squared = _product(left[block], columns).reshape(len(block), -1, n_stripes)
            query, place = _shortlist(squared, k, slack[block], rounding)
            exact = pair_distances(queries, block[query], X, padded[place])
            distances[block], indices[block] = nearest_of_pairs(query, exact, padded[place], k)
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


def _factors(X: Features, queries: Features) -> tuple[Features, Features, Scores, float]:
    """Rows whose products are squared distances, and the absolute and relative rounding errors.

    The right factor ends with one more row, far from everything, that serves as padding.
    """
    dtype: type = np.float64
    if not sparse.issparse(X):
        center, scale = unit_frame(X)
        framed = (X - center) / scale
        X, queries = framed, framed if queries is X else (queries - center) / scale
        dtype = np.float32 if np.abs(queries).max() < 1e12 else np.float64
    limits = np.finfo(dtype)
    rounding = float(limits.eps * np.sqrt(X.shape[1] + 2))
    slack = 16 * rounding * squared_norms(queries) + limits.tiny
    far: NDArray[Any] = np.append(np.zeros(X.shape[1] + 1), limits.max / 4).astype(dtype)[None]
    if sparse.issparse(X):
        norms = np.column_stack([np.ones(X.shape[0]), squared_norms(X)])
        right = sparse.vstack([sparse.hstack([-2 * X, norms]), far], format="csr")
        norms = np.column_stack([squared_norms(queries), np.ones(queries.shape[0])])
        return sparse.hstack([queries, norms], format="csr"), right, slack, rounding
    right = np.ascontiguousarray(np.vstack([as_right_factor(X, dtype).T, far]))
    return as_left_factor(queries, dtype), right, slack, rounding


def _product(left: Features, columns: Features) -> NDArray[Any]:
    if not sparse.issparse(left):
        return left @ columns
    # The two columns of norms are full, and would fill a sparse product.
    squared = (left[:, :-2] @ columns[:-2]).toarray()
    squared += left[:, -2:].toarray() @ columns[-2:].toarray()
    return squared
