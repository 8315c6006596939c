import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_digits, make_blobs

from ssl_exp import HarmonicFunction, LabelPropagation, LabelSpreading, Mincut, PoissonLearning
from ssl_exp.errors import InputError
from ssl_exp.geometry.graph import knn_graph
from ssl_exp.memo import Memory

METHODS = [LabelPropagation, HarmonicFunction, LabelSpreading, PoissonLearning, Mincut]


@pytest.fixture(params=[2, 4], ids=["two_classes", "four_classes"])
def problem(request):
    """Rows, partial labels, their one-hot form and the dense weights of a connected graph."""
    X, y = make_blobs(150, 3, centers=request.param, cluster_std=5, random_state=0)
    y[25:] = -1
    return X, y, (y[:, None] == np.arange(request.param)) * 1.0, knn_graph(X, 10).toarray()


def normalized(weights):
    return weights / weights.sum(axis=1, keepdims=True)


def closed_form_harmonic(W, Y):
    laplacian = np.diag(W.sum(axis=1)) - W
    return np.linalg.solve(laplacian[25:, 25:], W[25:, :25] @ Y[:25])


def test_label_propagation_is_the_limit_of_its_iteration(problem):
    X, y, Y, W = problem
    transition, F = normalized(W), np.full(Y.shape, 1 / Y.shape[1])
    for _ in range(2000):
        F = transition @ F
        F[:25] = Y[:25]
    np.testing.assert_allclose(LabelPropagation().fit(X, y).label_distributions_, F, atol=1e-5)


def test_harmonic_equals_the_closed_form(problem):
    X, y, Y, W = problem
    found = HarmonicFunction(class_mass=False).fit(X, y).label_distributions_
    np.testing.assert_allclose(found[25:], closed_form_harmonic(W, Y), atol=1e-5)


def test_class_mass_follows_the_labels_that_were_not_queried(problem):
    X, y, Y, W = problem
    queried = (np.arange(150) >= 15) & (y != -1)
    F = closed_form_harmonic(W, Y)
    left = 135 * Y[:15].mean(axis=0) - Y[15:25].sum(axis=0)
    expected = normalized(F / F.sum(axis=0) * left)
    found = HarmonicFunction().fit(X, y, queried).label_distributions_
    np.testing.assert_allclose(found[25:], expected, atol=1e-5)


@pytest.mark.parametrize("alpha", [0.001, 0.2, 0.99])
def test_label_spreading_equals_the_closed_form(problem, alpha):
    X, y, Y, W = problem
    S = W / np.sqrt(np.outer(W.sum(axis=1), W.sum(axis=1)))
    expected = normalized(np.linalg.solve(np.eye(150) - alpha * S, Y))
    found = LabelSpreading(alpha=alpha).fit(X, y).label_distributions_
    np.testing.assert_allclose(found[25:], expected[25:], atol=1e-4)


def test_label_spreading_is_right_where_its_scores_would_underflow():
    X, y = np.arange(1000.0)[:, None], np.full(1000, -1)
    y[0], y[-1] = 1, 0
    found = LabelSpreading(k=2, alpha=0.1).fit(X, y).transduction_
    assert found.tolist() == [1] * 500 + [0] * 500


@pytest.mark.parametrize("decay", [0, 0.05])
def test_poisson_equals_the_closed_form(problem, decay):
    X, y, Y, W = problem
    degrees = W.sum(axis=1)
    sources = (Y - Y[:25].mean(axis=0)) * (y != -1)[:, None]
    u = np.linalg.pinv(np.diag(degrees) - (1 - decay) * W) @ sources
    u -= np.average(u, axis=0, weights=degrees)
    model = PoissonLearning(match_shares=False, decay=decay).fit(X, y)
    np.testing.assert_array_equal(model.transduction_[25:], u[25:].argmax(axis=1))
    logits = np.log(model.label_distributions_[25:])
    logits -= logits.mean(axis=1, keepdims=True)
    np.testing.assert_allclose(logits / logits.std(), u[25:] / u[25:].std(), atol=1e-2)


def test_poisson_keeps_the_shares_of_the_labels_that_were_not_queried():
    X, y = make_blobs([450, 50], 3, cluster_std=5, random_state=0)
    sampled = np.r_[np.flatnonzero(y == 0)[:18], np.flatnonzero(y == 1)[:2]]
    queried = np.isin(np.arange(500), np.flatnonzero(y == 1)[2:20])
    y[~queried & ~np.isin(np.arange(500), sampled)] = -1
    found = PoissonLearning().fit(X, y, queried).transduction_
    assert found.mean() == pytest.approx(0.1, abs=0.015)


def test_poisson_is_ahead_of_the_harmonic_function_with_one_label_a_class():
    X, truth = load_digits(return_X_y=True)
    y = np.where(np.arange(len(X)) < 10, truth, -1)
    poisson = np.mean(PoissonLearning().fit(X, y).transduction_ == truth)
    harmonic = np.mean(HarmonicFunction(class_mass=False).fit(X, y).transduction_ == truth)
    assert poisson > max(0.8, harmonic + 0.05)


@pytest.fixture
def islands():
    """Four separate groups of 20 rows, with the labels (0, 1), (2), () and (1, 2)."""
    X = np.random.default_rng(0).normal(size=(80, 2)) + 100 * np.repeat(np.arange(4), 20)[:, None]
    y = np.full(80, -1)
    y[[0, 1, 20, 60, 61]] = 0, 1, 2, 1, 2
    return X, y


@pytest.mark.parametrize("method", METHODS)
def test_a_component_takes_only_its_own_classes_and_abstains_without_any(method, islands):
    model = method().fit(*islands)
    classes = [set(group) for group in model.transduction_.reshape(4, 20)]
    assert classes == [{0, 1}, {2}, {-1}, {1, 2}]
    assert not model.label_distributions_[:20, 2].any()
    assert not model.label_distributions_[60:, 0].any()


def test_unreached_rows_can_be_called_positive_and_are_still_queried_first(islands):
    X, y = islands
    model = HarmonicFunction(unreached="positive").fit(X, np.where(y == 2, 0, y))
    assert (model.transduction_[40:60] == 1).all()
    assert not model.abstained_.any()
    assert set(np.argsort(-model.uncertainty_)[:20]) == set(range(40, 60))
    with pytest.raises(InputError, match="two classes"):
        model.fit(X, y)


@pytest.mark.parametrize("method", METHODS)
def test_wide_sparse_rows_are_compared_by_direction(method, problem):
    X, y, _, _ = problem
    wide = sparse.csr_matrix(np.pad(X, ((0, 0), (0, 500))))
    X = X / np.linalg.norm(X, axis=1, keepdims=True)
    dense, found = method().fit(X, y), method().fit(wide, y)
    np.testing.assert_allclose(found.label_distributions_, dense.label_distributions_, atol=1e-4)
    np.testing.assert_allclose(found.predict_proba(wide), dense.predict_proba(X), atol=1e-4)


def test_empty_texts_are_not_the_neighbors_of_all_others():
    rng, topic = np.random.default_rng(0), np.arange(300) % 2
    X = (rng.random((300, 400)) < 0.05) * (np.arange(400) % 2 == topic[:, None])
    X[:30:2] = False
    model = LabelPropagation().fit(sparse.csr_array(X), np.where(np.arange(300) < 40, topic, -1))
    np.testing.assert_array_equal(model.transduction_, topic)
    np.testing.assert_array_equal(model.predict(sparse.csr_array(X)), topic)


@pytest.mark.parametrize(
    ("model", "named"),
    [
        (LabelPropagation(k=0), "k must"),
        (Mincut(k=2.5), "k must"),
        (LabelSpreading(alpha=1), "alpha"),
        (HarmonicFunction(unreached="negative"), "unreached"),
        (HarmonicFunction(class_mass="no"), "class_mass"),
    ],
)
def test_bad_settings_are_named(model, named, islands):
    with pytest.raises(InputError, match=named):
        model.fit(*islands)


def test_poisson_on_coil_is_no_worse_than_graphlearnings(data_file):
    table = pd.read_parquet(data_file("sslbook/coil.parquet"))
    truth, wrong = table.pop("label").to_numpy(), []
    with Memory().in_use():
        for labeled in pd.read_csv(data_file("sslbook/coil.splits.csv")).to_numpy().T == "labeled":
            model = PoissonLearning().fit(table, np.where(labeled, truth, -1))
            wrong.append((model.transduction_ != truth)[~labeled])
    assert np.mean(wrong) < 0.235  # The suite graph_methods measures the peer.
