import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from ssl_exp.errors import InputError
from ssl_exp.geometry import approximate_search, neighbors
from ssl_exp.geometry.approximate_search import search_cells
from ssl_exp.geometry.exact_search import search_all_pairs, search_tree
from ssl_exp.geometry.neighbors import nearest_neighbors
from ssl_exp.memo import Memory

TABLES = {
    "plane": lambda rng: rng.normal(size=(2100, 2)),
    "wide": lambda rng: rng.normal(size=(1100, 40)),
    "lattice": lambda rng: rng.integers(70, size=(3000, 2)).astype(float),
    "binary": lambda rng: rng.integers(2, size=(400, 12)).astype(float),
    "mostly_copies": lambda rng: rng.integers(2, size=(200, 2)).astype(float),
    "all_copies": lambda rng: np.ones((40, 3)),
    "far_apart": lambda rng: rng.normal(size=(300, 8)) + 1e9 * rng.integers(2, size=(300, 1)),
    "tiny": lambda rng: 1e-30 * rng.normal(size=(100, 5)),
    "huge": lambda rng: 1e30 * rng.normal(size=(100, 5)),
}


def brute_force(X, k, queries=None):
    distances = cdist(X if queries is None else queries, X)
    if queries is None:
        np.fill_diagonal(distances, np.inf)
    indices = np.argsort(distances, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(distances, indices, 1), indices


def assert_same(found, expected):
    np.testing.assert_array_equal(found[1], expected[1])
    np.testing.assert_allclose(found[0], expected[0], rtol=1e-12)


def recall(found, expected):
    return (found[:, :, None] == expected[:, None, :]).any(axis=1).mean()


@pytest.mark.parametrize("name", TABLES)
def test_equals_brute_force_with_ties_broken_by_index(name):
    X = TABLES[name](np.random.default_rng(0))
    queries = TABLES[name](np.random.default_rng(1))[:50]
    distances, indices = brute_force(X, 35)
    for k in (1, 12, 35):
        assert_same(nearest_neighbors(X, k), (distances[:, :k], indices[:, :k]))
        assert_same(nearest_neighbors(X, k, queries), brute_force(X, k, queries))


@pytest.mark.parametrize("search", [search_tree, search_all_pairs])
@pytest.mark.parametrize("k", [1, 9, 400])
def test_both_exact_searches_break_ties_alike(search, k):
    X = TABLES["binary"](np.random.default_rng(0))
    assert_same(search(X, X, k), brute_force(X, k, X))


@pytest.mark.parametrize("n_columns", [30, 600])
def test_sparse_rows_have_the_neighbors_of_their_dense_form(n_columns):
    X = (np.random.default_rng(0).random((300, n_columns)) < 3 / n_columns).astype(float)
    assert not X.any(axis=1).all()
    assert_same(nearest_neighbors(sparse.csr_matrix(X), 7), brute_force(X, 7))
    expected = brute_force(X, 7, X[:20])
    assert_same(nearest_neighbors(sparse.csr_array(X), 7, X[:20]), expected)
    assert_same(nearest_neighbors(X, 7, sparse.csr_array(X[:20])), expected)


def topics(n_rows):
    """Rows like encoded text: a few full columns far from zero, and many rare ones."""
    rng = np.random.default_rng(0)
    topic = rng.integers(20, size=n_rows)
    dense = 1e4 + rng.normal(size=(20, 12))[topic] + 0.4 * rng.normal(size=(n_rows, 12))
    rare = (rng.random((n_rows, 400)) < 0.03) * rng.random((n_rows, 400))
    return np.hstack([dense, rare])


def test_full_columns_beside_rare_ones_give_the_exact_neighbors():
    X = topics(400)
    assert_same(nearest_neighbors(sparse.csr_matrix(X), 9), brute_force(X, 9))
    queries = 3 * X[:30, ::-1]
    found = nearest_neighbors(sparse.csr_matrix(X), 9, sparse.csr_matrix(queries))
    assert_same(found, brute_force(X, 9, queries))


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_matrix])
def test_many_wide_rows_get_nearly_all_their_neighbors(monkeypatch, container):
    monkeypatch.setattr(neighbors, "WIDE_EXACT_UP_TO", 1000)
    monkeypatch.setattr(approximate_search, "ROWS_PER_WIDE_CELL", 25)
    X = topics(2500)
    distances, indices = nearest_neighbors(container(X), 5)
    assert recall(indices[:200], brute_force(X, 6, X[:200])[1][:, 1:]) > 0.97
    np.testing.assert_allclose(distances, np.linalg.norm(X[indices] - X[:, None], axis=2))
    assert (np.diff(np.sort(indices)) > 0).all()
    found = nearest_neighbors(container(X), 5, container(X[:1000] + 0.01))[1]
    assert (found[:, 0] == np.arange(1000)).all()


def test_a_query_far_from_all_rows_has_finite_distances():
    X = np.random.default_rng(0).normal(size=(50, 3))
    distances, _ = nearest_neighbors(X, 3, np.full((1, 3), 1e100))
    np.testing.assert_allclose(distances, np.sqrt(3) * 1e100)


def test_more_neighbors_than_rows_is_an_error():
    with pytest.raises(InputError, match="3 neighbors among 2 rows"):
        nearest_neighbors(np.eye(3), 3)


def test_a_sweep_searches_once_for_several_k(monkeypatch):
    searches, search = [], neighbors._search
    monkeypatch.setattr(neighbors, "_search", lambda *args: searches.append(1) or search(*args))
    X = np.random.default_rng(0).normal(size=(100, 3))
    with Memory().in_use():
        for k in (1, 7, 9):
            nearest_neighbors(X, k)
    assert len(searches) == 1


def test_a_large_table_gets_nearly_all_its_neighbors_with_exact_distances(monkeypatch):
    monkeypatch.setattr(neighbors, "EXACT_UP_TO", 1000)
    X = np.random.default_rng(0).lognormal(size=(8000, 30))
    distances, indices = nearest_neighbors(X, 10)
    expected = brute_force(X, 11, X[:300])[1][:, 1:]
    assert 0.97 < recall(indices[:300], expected) < 1
    np.testing.assert_allclose(distances, np.linalg.norm(X[indices] - X[:, None], axis=2))
    assert (np.diff(distances) >= 0).all()
    assert (np.diff(np.sort(indices)) > 0).all()
    assert (indices != np.arange(len(X))[:, None]).all()


@pytest.mark.parametrize("k", [1, 5, 700])
def test_the_approximate_search_takes_new_queries_and_outliers(k):
    rng = np.random.default_rng(0)
    X, queries = rng.normal(size=(3000, 4)), rng.normal(size=(100, 4))
    X[:20] *= 1e4
    assert recall(search_cells(X, queries, k)[1], brute_force(X, k, queries)[1]) > 0.97
