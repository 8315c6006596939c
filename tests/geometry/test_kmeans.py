import numpy as np
import pytest
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import adjusted_rand_score

from ssl_exp.geometry.kmeans import kmeans


def offsets(X, cluster):
    centroids = np.array([X[cluster == index].mean(axis=0) for index in range(cluster.max() + 1)])
    return ((X - centroids[cluster]) ** 2).sum(axis=1)


@pytest.mark.parametrize("n_clusters", [1, 10, 60, 400])
def test_inertia_is_near_scikit_learns_and_the_central_rows_are_central(n_clusters):
    X = load_digits().data
    cluster, central = kmeans(X, n_clusters, 0)
    squared = offsets(X, cluster)
    assert squared.sum() < 1.05 * KMeans(n_clusters, n_init=1, random_state=0).fit(X).inertia_
    np.testing.assert_array_equal(cluster[central], np.arange(n_clusters))
    assert (squared[central][cluster] <= squared + 1e-6).all()


@pytest.mark.parametrize("wide_and_sparse", [False, True])
def test_finds_separate_groups(wide_and_sparse):
    X, truth = make_blobs(600, 10, centers=12, cluster_std=0.1, random_state=0)
    if wide_and_sparse:
        X = sparse.csr_array(np.pad(X, ((0, 0), (0, 500))))
    assert adjusted_rand_score(truth, kmeans(X, 12, 0)[0]) == 1


def test_copies_stay_together():
    cluster, central = kmeans(np.tile(np.eye(3), (10, 1)), 5, 0)
    assert cluster.tolist() == [0, 1, 2] * 10
    assert central.tolist() == [0, 1, 2]


def test_an_extreme_row_does_not_blur_the_others():
    X = np.random.default_rng(0).normal(size=(300, 3))
    X[0] = 1e12
    cluster, central = kmeans(X, 30, 0)
    assert len(central) == 30
    assert offsets(X, cluster).sum() < 1.15 * KMeans(29, random_state=0).fit(X[1:]).inertia_


def test_weights_pull_the_centroid():
    X = np.arange(5.0)[:, None]
    assert kmeans(X, 1, 0)[1] == [2]
    assert kmeans(X, 1, 0, np.array([1, 1, 1, 1, 100.0]))[1] == [4]
