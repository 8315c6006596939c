import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import metrics
from sklearn.datasets import make_blobs

from ssl_exp.errors import InputError
from ssl_exp.geometry import silhouette
from ssl_exp.geometry.silhouette import mean_silhouette, sampled_silhouettes


def reference(X, labels):
    return metrics.silhouette_samples(cdist(X, X), labels, metric="precomputed")


@pytest.mark.parametrize("n_clusters", [2, 15, 250])
@pytest.mark.parametrize("kind", ["blobs", "shuffled", "copies", "far_apart"])
def test_equals_scikit_learn(kind, n_clusters):
    rng = np.random.default_rng(0)
    X, labels = make_blobs(500, 6, centers=n_clusters, cluster_std=3, random_state=0)
    if kind == "shuffled":
        labels = rng.integers(n_clusters, size=500) * 3 + 5
    elif kind == "copies":
        X = np.sign(X[:, :3])
    elif kind == "far_apart":
        X += 1e7 * (labels % 2)[:, None]
    np.testing.assert_allclose(sampled_silhouettes(X, labels)[1], reference(X, labels), atol=1e-5)


def test_a_cluster_larger_than_a_tile():
    X, labels = make_blobs([2300, 50], 3, random_state=0)
    np.testing.assert_allclose(sampled_silhouettes(X, labels)[1], reference(X, labels), atol=1e-5)


def test_sparse_rows():
    X = sparse.random_array((200, 400), density=0.02, rng=0, format="csr")
    labels = np.append(np.arange(199) % 4, 9)
    expected = reference(X.toarray(), labels)
    np.testing.assert_allclose(sampled_silhouettes(X, labels)[1], expected, atol=1e-6)


def test_a_large_table_is_sampled_and_each_drawn_row_is_exact(monkeypatch):
    monkeypatch.setattr(silhouette, "EXACT_UP_TO", 500)
    monkeypatch.setattr(silhouette, "SAMPLE_SIZE", 300)
    X, labels = make_blobs([400, 400, 1], random_state=0)
    expected = reference(X, labels)
    rows, values = sampled_silhouettes(X, labels, 3)
    assert len(set(rows)) == 300
    np.testing.assert_allclose(values, expected[rows], atol=1e-5)
    assert mean_silhouette(X, labels, 3) == values.mean()
    assert abs(values.mean() - expected.mean()) < 3 * expected.std() / np.sqrt(300)


def test_one_cluster_is_an_error():
    with pytest.raises(InputError, match="two clusters"):
        mean_silhouette(np.eye(4), np.zeros(4, int))
