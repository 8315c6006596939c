import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax
from sklearn.datasets import make_blobs, make_moons
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel

from ssl_exp import LapRLS
from ssl_exp.geometry.graph import knn_graph

ROWS, TRUTH = make_blobs(150, 5, centers=3, cluster_std=5, random_state=0)
X, NEW = ROWS[:120], ROWS[120:]
Y = np.where(np.arange(120) < 20, TRUTH[:120], -1)
TARGETS = np.eye(3)[Y[:20]] - np.eye(3)[Y[:20]].mean(axis=0)


def scores(model, rows):
    return rbf_kernel(rows, model.centers_, gamma=model.gamma_) @ model.dual_coef_


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_matrix])
def test_equals_the_papers_closed_form_on_new_rows(container):
    W, K = knn_graph(X, 10).toarray(), rbf_kernel(X, gamma=0.02)
    L, J = (np.diag(W.sum(axis=1)) - W) / W.sum(axis=1).mean(), np.diag(Y != -1)
    alpha = np.linalg.solve(J @ K + 0.05 * np.eye(120) + 2 * L @ K, np.eye(120, 20) @ TARGETS)
    expected = rbf_kernel(NEW, X, gamma=0.02) @ alpha
    model = LapRLS(ridge=0.05, smoothness=2 * 120, gamma=0.02, keep_shares=False).fit(
        container(X), Y
    )
    np.testing.assert_allclose(scores(model, NEW), expected, atol=1e-5)
    shifted = (expected + np.bincount(Y[:20]) / 20) / model._scale
    np.testing.assert_allclose(model.predict_proba(container(NEW)), softmax(shifted, 1), atol=1e-3)


def test_without_smoothness_it_is_kernel_ridge_regression_even_with_few_centers():
    model = LapRLS(smoothness=0, n_centers=50, random_state=0).fit(X, Y)
    ridge = KernelRidge(0.01, kernel="rbf", gamma=1 / X.var(axis=0).sum()).fit(X[:20], TARGETS)
    np.testing.assert_allclose(scores(model, NEW), ridge.predict(NEW), atol=1e-5)


def test_one_label_on_each_of_two_moons_classifies_new_rows():
    rows, truth = make_moons(600, noise=0.05, random_state=0)
    y = np.full(400, -1)
    y[np.unique(truth, return_index=True)[1]] = 0, 1
    settings = {"gamma": 10, "ridge": 1e-4, "n_centers": 100, "random_state": 0}
    assert (
        LapRLS(smoothness=4000, **settings).fit(rows[:400], y).score(rows[400:], truth[400:]) == 1
    )
    assert LapRLS(smoothness=0, **settings).fit(rows[:400], y).score(rows[400:], truth[400:]) < 0.9


def test_a_rare_class_keeps_its_share():
    rows, truth = make_blobs([900, 100], 2, centers=[[0, 0], [1, 1]], random_state=0)
    y = np.where(np.arange(1000) < 300, truth, -1)
    share, error = y[:300].mean(), np.sqrt(0.09 / 300)
    assert LapRLS(keep_shares=False, random_state=0).fit(rows, y).predict(rows).mean() < share / 2
    found = LapRLS(random_state=0).fit(rows, y).predict(rows).mean()
    assert found == pytest.approx(share - error, abs=0.005)
