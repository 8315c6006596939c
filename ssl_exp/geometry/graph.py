"""The sparse, symmetric, weighted k-nearest-neighbor graph."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ssl_exp.arrays import Features, Mask, Rows
from ssl_exp.geometry.neighbors import nearest_neighbors
from ssl_exp.geometry.points import is_wide
from ssl_exp.memo import shared

#: A symmetric CSR array of shape (n_rows, n_rows) with positive weights and no loops.
Graph: TypeAlias = Any

#: A row's farthest listed neighbor has the weight exp(-DECAY), so no weight is ever tiny.
DECAY = 4.0


def graph_coordinates(X: Features, kinds: Sequence[str] | None = None) -> Features:
    """Each row's words and embeddings as a direction, and its other columns as they are.

    By distance, an empty or bland text would be everyone's nearest neighbor. Empty texts get a
    direction of their own, in an added column. Without `kinds`, wide sparse rows count as words.
    """
    if kinds is None:
        is_text = np.full(X.shape[1], sparse.issparse(X) and is_wide(X))
    else:
        is_text = np.array([kind in ("words", "embedding") for kind in kinds])
    if not is_text.any():
        return X
    lengths = np.sqrt((X.power(2) if sparse.issparse(X) else X**2) @ is_text)
    is_empty, divisors = lengths[:, None] == 0, np.where(lengths > 0, lengths, 1.0)
    if not sparse.issparse(X):
        return np.hstack([X / np.where(is_text, divisors[:, None], 1.0), is_empty])
    X = sparse.hstack([sparse.csr_array(X), sparse.csr_array(is_empty)], "csr", np.float64)
    in_text = np.append(is_text, False)[X.indices]
    np.divide(X.data, np.repeat(divisors, np.diff(X.indptr)), out=X.data, where=in_text)
    return X


@shared
def knn_graph(X: Features, k: int) -> Graph:
    """Join each row to its `k` nearest rows, or to all the others if there are fewer."""
    return weighted_graph(*nearest_neighbors(X, min(k, X.shape[0] - 1)))


def weighted_graph(distances: NDArray[np.float64], indices: Rows) -> Graph:
    """The graph of neighbor lists of shape (n_rows, k); an infinite distance pads a short list.

    Weights are Gaussian, and each row's bandwidth follows from its farthest listed neighbor. An
    edge has the mean of the weights that its two ends give it.
    """
    listed = np.isfinite(distances)
    reach = distances.max(axis=1, where=listed, initial=0.0, keepdims=True)
    relative = (distances / np.where(reach > 0, reach, 1.0))[listed]
    starts = np.concatenate([[0], np.cumsum(listed.sum(axis=1))])
    index_type = sparse.get_index_dtype(maxval=2 * distances.size + len(distances))
    halves = sparse.csr_array(
        (
            np.exp(-DECAY * relative**2) / 2,
            indices[listed].astype(index_type),
            starts.astype(index_type),
        ),
        shape=(len(distances), len(distances)),
    )
    graph = halves + halves.T
    graph.sort_indices()
    return graph


def rescaled(graph: Graph, factors: NDArray[np.float64]) -> Graph:
    """The graph with each weight multiplied by the factors of both its ends."""
    weights = graph.data * np.repeat(factors, np.diff(graph.indptr)) * factors[graph.indices]
    return sparse.csr_array((weights, graph.indices, graph.indptr), shape=graph.shape)


def degrees(graph: Graph) -> NDArray[np.float64]:
    """Each row's total weight; 1 for a row without edges, so that it is safe to divide by."""
    totals = graph @ np.ones(graph.shape[1])
    return np.where(totals > 0, totals, 1.0)


@shared
def components(graph: Graph) -> Rows:
    """The connected component of each row."""
    # In a symmetric graph the strong components are the same, and need no transpose.
    return connected_components(graph, connection="strong")[1]


def reached(graph: Graph, sources: Mask) -> Mask:
    """The rows that a path joins to one of `sources`."""
    component = components(graph)
    return np.bincount(component, sources)[component] > 0
