import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN
from sklearn.datasets import make_blobs

from ssl_exp.errors import InputError
from ssl_exp.geometry.density import (
    core_distances,
    dbscan_clusters,
    default_eps,
    noise_flags,
    screened_noise_flags,
)


def assert_as_scikit_learn(X, eps, min_samples):
    expected = DBSCAN(eps, min_samples=min_samples).fit_predict(X)
    np.testing.assert_array_equal(dbscan_clusters(X, eps, min_samples), expected)
    np.testing.assert_array_equal(noise_flags(X, eps, min_samples), expected == -1)


@pytest.mark.parametrize("seed", range(30))
def test_equals_scikit_learn_on_random_tables(seed):
    rng = np.random.default_rng(seed)
    spreads = rng.choice([0.02, 0.3, 1.5], 12)
    X, _ = make_blobs(600, rng.integers(1, 5), centers=12, cluster_std=spreads, random_state=seed)
    X = X.round(1) if seed % 2 else X
    assert_as_scikit_learn(X, 10 ** rng.uniform(-1, 0.7), int(rng.choice([1, 2, 5, 30, 45])))


def test_joins_dense_groups_that_list_no_neighbor_in_each_other():
    places = np.random.default_rng(0).permutation([0, 1, 2, 3, 5, 6, 9])
    X = np.repeat(places, 50)[:, None] * np.ones((1, 2))
    assert dbscan_clusters(X, 1.5, 5).max() == 2
    assert_as_scikit_learn(X, 1.5, 5)
    assert_as_scikit_learn(sparse.csr_matrix(np.pad(X, ((0, 0), (0, 400)))), 1.5, 5)


@pytest.mark.parametrize(("n_rows", "min_samples"), [(1, 1), (1, 2), (4, 4), (4, 5), (4, 50)])
def test_few_rows(n_rows, min_samples):
    assert_as_scikit_learn(np.arange(n_rows)[:, None] / 10, 1.0, min_samples)


def test_a_row_counts_itself_in_its_core_distance():
    X = np.random.default_rng(0).normal(size=(60, 3))
    for min_samples in (1, 2, 10):
        expected = np.sort(cdist(X, X))[:, min_samples - 1]
        np.testing.assert_allclose(core_distances(X, min_samples), expected)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_the_default_eps_flags_far_rows_and_few_others(scale):
    X = scale * np.random.default_rng(0).normal(size=(1000, 5))
    X[:3] += scale * 50
    flags = noise_flags(X, default_eps(X, 10), 10)
    assert flags[:3].all()
    assert flags.mean() <= 0.03


@pytest.mark.parametrize("X", [np.ones((50, 2)), np.eye(200, 2), np.eye(3), np.eye(1)])
def test_the_default_eps_is_positive_with_copies_or_few_rows(X):
    assert 0 < default_eps(X, 10) < np.inf


def test_memory_does_not_grow_with_eps():
    X = np.random.default_rng(0).random((4000, 2))
    peaks = []
    for eps in (0.02, 10):
        tracemalloc.start()
        dbscan_clusters(X, eps, 10)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


@pytest.mark.parametrize(("eps", "min_samples"), [(0, 5), (np.nan, 5), ("a", 5), (1, 0), (1, 2.5)])
def test_bad_settings_are_named(eps, min_samples):
    with pytest.raises(InputError, match="eps" if min_samples == 5 else "min_samples"):
        noise_flags(np.eye(9), eps, min_samples)


@pytest.mark.parametrize("offset", [0, 1e9])
@pytest.mark.parametrize(("eps", "min_samples"), [(1, 1), (1, 4), (2, 10), (3, 40), (99, 600)])
def test_screening_changes_no_flag(offset, eps, min_samples):
    rng = np.random.default_rng(0)
    X = rng.normal(0, 6, (1500, 3)).round() + offset * rng.integers(2, size=(1500, 1))
    expected = DBSCAN(eps, min_samples=min_samples, algorithm="kd_tree").fit_predict(X) == -1
    np.testing.assert_array_equal(screened_noise_flags(X, eps, min_samples), expected)
