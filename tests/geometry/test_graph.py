import numpy as np
import pytest
from scipy import sparse
from sklearn.neighbors import kneighbors_graph

from ssl_exp.geometry.graph import graph_coordinates, knn_graph, weighted_graph
from ssl_exp.geometry.propagation import harmonic_solution


def test_weights_follow_the_formula():
    X = np.random.default_rng(0).normal(size=(80, 3))
    distances = kneighbors_graph(X, 5, mode="distance").toarray()
    relative = distances / distances.max(axis=1, keepdims=True)
    directed = np.exp(-4 * relative**2) * (distances > 0)
    np.testing.assert_allclose(knn_graph(X, 5).toarray(), (directed + directed.T) / 2)


@pytest.mark.parametrize("scale", [1e-20, 1e20])
def test_the_unit_of_the_data_does_not_matter(scale):
    X = np.random.default_rng(0).normal(size=(80, 3))
    np.testing.assert_allclose(knn_graph(scale * X, 5).toarray(), knn_graph(X, 5).toarray())


def test_copies_and_far_rows_have_ordinary_weights():
    X = np.vstack([np.zeros((20, 2)), np.full((1, 2), 1e9)])
    graph = knn_graph(X, 5)
    assert np.diff(graph.indptr).min() >= 5
    assert 0.009 < graph.data.min() <= graph.data.max() <= 1
    assert not graph.diagonal().any()


def test_an_infinite_distance_pads_a_short_list():
    distances = np.array([[1, np.inf], [1, np.inf], [np.inf, np.inf]])
    graph = weighted_graph(distances, np.array([[1, 0], [0, 0], [0, 0]]))
    np.testing.assert_allclose(graph.toarray(), np.exp(-4) * np.eye(3)[[1, 0, 2]] * [1, 1, 0])
    solution = harmonic_solution(graph, np.array([1, -1, -1]), 2)
    assert solution.tolist() == [[0, 1], [0, 1], [0, 0]]


def test_the_harmonic_function_on_a_long_path_is_a_straight_line():
    rows = np.arange(2000)
    distances = np.ones((2000, 2))
    distances[0, 0] = distances[-1, 1] = np.inf
    graph = weighted_graph(distances, np.column_stack([rows - 1, rows + 1]))
    y = np.full(2000, -1)
    y[0], y[-1] = 0, 1
    np.testing.assert_allclose(harmonic_solution(graph, y, 2)[:, 1], rows / 1999, atol=1e-6)


@pytest.mark.parametrize("container", [np.array, sparse.csr_matrix])
def test_only_text_is_made_a_direction(container):
    X = container([[7.0, 3, 4], [2, 0, 0], [0, 0.5, 0]])
    found = graph_coordinates(X, ["number", "embedding", "words"])
    assert sparse.issparse(found) == sparse.issparse(X)
    expected = [[7, 0.6, 0.8, 0], [2, 0, 0, 1], [0, 1, 0, 0]]
    np.testing.assert_allclose(sparse.csr_array(found).toarray(), expected)
    assert graph_coordinates(X, ["number"] * 3) is X and graph_coordinates(X) is X
