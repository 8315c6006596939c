"""Nearest neighbors: the choice of a search, and the handling of repeated rows."""

import numpy as np
from scipy import sparse

from ssl_exp.arrays import Features, Rows
from ssl_exp.errors import InputError
from ssl_exp.geometry.approximate_search import search_cells
from ssl_exp.geometry.exact_search import (
    Neighbors,
    nearest_of_pairs,
    search_all_pairs,
    search_tree,
)
from ssl_exp.geometry.points import (
    as_left_factor,
    as_right_factor,
    as_table,
    blocks,
    distinct_rows,
    is_wide,
    ranks_within,
    unit_frame,
)
from ssl_exp.memo import shared

#: A search for fewer neighbors is widened to one of these, so that a sweep shares it.
SHARED_WIDTHS = (10, 30)
#: With more distinct dense rows than this, the search is approximate unless a tree is fast.
EXACT_UP_TO = 50_000
#: The same for wide rows, such as texts.
WIDE_EXACT_UP_TO = 10_000


def nearest_neighbors(X: Features, k: int, queries: Features | None = None) -> Neighbors:
    """Distances to, and positions of, the `k` rows of `X` nearest each query, nearest first.

    Without `queries`, the neighbors of each row of `X` among the other rows. Distances are
    Euclidean, and ties go to the lower position. Above 50,000 distinct rows, or 10,000 with more
    than 256 columns, the search may miss some of the nearest; its distances are still exact.
    """
    available = X.shape[0] - (queries is None)
    if not 0 <= k <= available:
        raise InputError(f"Cannot find {k} neighbors among {available} rows.")
    n_queries = (X if queries is None else queries).shape[0]
    if k == 0 or n_queries == 0:
        return np.empty((n_queries, k)), np.empty((n_queries, k), np.intp)
    if queries is not None:
        return _neighbors_of_queries(X, k, queries)
    width = next((width for width in SHARED_WIDTHS if width >= k), k)
    distances, indices = _neighbors_of_rows(X, min(width, available))
    return distances[:, :k], indices[:, :k]


@shared
def _neighbors_of_queries(X: Features, k: int, queries: Features) -> Neighbors:
    X, queries = as_table(X), as_table(queries)
    if sparse.issparse(X) != sparse.issparse(queries):
        X, queries = sparse.csr_array(X), sparse.csr_array(queries)
    first, group = distinct_rows(X)
    return _with_copies(_search(X[first], queries, min(k, len(first))), first, group, k)


@shared
def _neighbors_of_rows(X: Features, k: int) -> Neighbors:
    X = as_table(X)
    first, group = distinct_rows(X)
    distinct = X if len(first) == len(group) else X[first]
    found = _search(distinct, distinct, min(k + 1, len(first)))
    distances, indices = (values[group] for values in _with_copies(found, first, group, k + 1))
    others = indices != np.arange(len(group))[:, None]
    others[others.all(axis=1), -1] = False
    return distances[others].reshape(-1, k), indices[others].reshape(-1, k)


def _with_copies(found: Neighbors, first: Rows, group: Rows, k: int) -> Neighbors:
    """From neighbors among the distinct rows, the `k` nearest among all rows."""
    far, groups = found
    sizes = np.bincount(group)
    members, starts = np.argsort(group, kind="stable"), np.cumsum(sizes) - sizes
    padding = ((0, 0), (0, k - far.shape[1]))
    distances, indices = np.pad(far, padding), np.pad(first[groups], padding)
    affected = np.flatnonzero((sizes[groups] > 1).any(axis=1))
    for part in blocks(len(affected), k * min(k, sizes.max())):
        rows = affected[part]
        copies = np.minimum(sizes[groups[rows]], k)
        query = np.repeat(np.arange(len(rows)), copies.sum(axis=1))
        copies = copies.ravel()
        candidates = members[np.repeat(starts[groups[rows]], copies) + ranks_within(copies)]
        distances[rows], indices[rows] = nearest_of_pairs(
            query, np.repeat(far[rows], copies), candidates, k
        )
    return distances, indices


def _search(X: Features, queries: Features, k: int) -> Neighbors:
    (n_rows, n_columns), n_queries = X.shape, queries.shape[0]
    most = WIDE_EXACT_UP_TO if is_wide(X) else EXACT_UP_TO
    exact = n_rows <= most or n_rows * n_queries <= most**2
    if n_rows < 2000 or n_queries < 1000:
        return search_all_pairs(X, queries, k)
    # The costs of one query, in about a nanosecond each.
    tree_cost = np.inf if is_wide(X) else _crowding(X, queries, k) * n_columns
    product_cost = (n_rows if exact else 12_000) * (0.35 + n_columns / 60)
    if tree_cost < product_cost:
        return search_tree(X, queries, k)
    return search_all_pairs(X, queries, k) if exact else search_cells(X, queries, k)


def _crowding(X: Features, queries: Features, k: int) -> float:
    """How many rows lie within twice the distance of a query's k-th neighbor.

    A tree must visit about that many, whatever the number of columns.
    """
    center, _ = unit_frame(X)
    probes = queries[np.linspace(0, len(queries) - 1, 32).astype(int)]
    squared = as_left_factor(probes - center, float) @ as_right_factor(X - center, float)
    rank = min(max(k, 5), len(X)) - 1
    kth = np.partition(squared, rank, axis=1)[:, [rank]]
    return np.count_nonzero(squared <= 4 * kth) / len(probes)
