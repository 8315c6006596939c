import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_digits, load_svmlight_file, make_blobs, make_classification
from sklearn.preprocessing import minmax_scale
from sklearn.svm import LinearSVC

from ssl_exp.data.bank import load_bank
from ssl_exp.errors import InputError
from ssl_exp.methods.l2tsvm import L2TSVM
from ssl_exp.methods.svm.annealing import top_scores


def every_seventh(y):
    return np.where(np.arange(len(y)) % 7 == 0, y, -1)


def objective(model, X, y):
    slack = np.maximum(1 - (2 * model.transduction_ - 1) * model.decision_function(X), 0)
    norm = np.sum(model.coef_**2) + model.intercept_[0] ** 2
    labeled, unlabeled = np.mean(slack[y != -1] ** 2), np.mean(slack[y == -1] ** 2)
    return (model.lam_ * norm + labeled + model.lam_unlabeled * unlabeled) / 2


def reference_data(name, data_file):
    if name == "digits":
        X, y = load_digits(return_X_y=True)
        return X / 16, (y == 9).astype(int)
    if name == "bank":
        data_file("bank-additional.zip")
        table = load_bank()
        return table.encoder.fit_transform(table.features), table.codes
    if name == "spambase":
        table = np.loadtxt(data_file("spambase.data"), delimiter=",")
        return minmax_scale(table[:, :-1]), table[:, -1].astype(int)
    X, y = load_svmlight_file(data_file("a9a"))
    return X, (y > 0).astype(int)


@pytest.mark.parametrize(
    ("name", "lam", "svmlin"),
    [
        ("bank", 1e-3, 0.219712),
        ("bank", 1e-5, 0.208372),
        ("digits", 1e-3, 0.027406),
        ("spambase", 1e-4, 0.234880),
        ("a9a", 1e-3, 0.289986),
    ],
)
def test_reaches_the_objective_of_the_authors_program(name, lam, svmlin, data_file):
    X, truth = reference_data(name, data_file)
    y = every_seventh(truth)
    model = L2TSVM(lam=lam).fit(X, y)
    assert model.objective_ == pytest.approx(objective(model, X, y))
    assert model.objective_ == pytest.approx(svmlin, rel=1e-3)


@pytest.mark.parametrize("n_features", [6, 400])
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_matrix, sparse.csr_array])
def test_is_the_best_svm_for_its_labels_and_no_switch_improves_them(n_features, container):
    X, truth = make_classification(210, n_features, flip_y=0.1, random_state=0)
    y = every_seventh(truth)
    model = L2TSVM(lam=0.1, lam_unlabeled=0.5, positive_fraction=0.3).fit(container(X), y)

    costs = np.where(y == -1, 0.5 / 180, 1 / 30) / (2 * 0.1)
    svm = LinearSVC(dual=False, tol=1e-10).fit(X, model.transduction_, sample_weight=costs)
    np.testing.assert_allclose(model.coef_, svm.coef_, atol=1e-4)
    np.testing.assert_allclose(model.intercept_, svm.intercept_, atol=1e-4)
    scores, positive = model.decision_function(X)[y == -1], model.transduction_[y == -1] == 1
    assert positive.sum() == 54
    assert scores[positive].min() >= scores[~positive].max()


def test_without_unlabeled_weight_it_is_the_supervised_svm():
    X, truth = make_classification(210, 6, random_state=1)
    y = every_seventh(truth)
    model = L2TSVM(lam=0.01, lam_unlabeled=0).fit(X, y)
    svm = LinearSVC(C=1 / (2 * 0.01 * 30), dual=False, tol=1e-10).fit(X[::7], y[::7])
    np.testing.assert_allclose(model.coef_, svm.coef_, atol=1e-5)


def test_the_most_uncertain_rows_lie_at_the_cut_not_at_zero():
    X, truth = make_classification(210, 6, random_state=1)
    y = every_seventh(truth)
    model = L2TSVM(lam_unlabeled=0, positive_fraction=0.1).fit(X, y)
    ranked = np.argsort(-model.decision_function(X)[y == -1])
    assert set(np.argsort(-model.uncertainty_[y == -1])[:2]) == set(ranked[17:19])


def test_queried_positives_count_towards_the_share_but_do_not_raise_it():
    X, truth = make_classification(210, 6, weights=[0.8], random_state=2)
    sampled = every_seventh(truth)
    queried = (sampled == -1) & (truth == 1) & (np.arange(210) < 100)
    y = np.where(queried, truth, sampled)
    model = L2TSVM().fit(X, y, queried=queried)
    positives = model.transduction_[sampled == -1].sum()
    assert positives == round(truth[::7].mean() * np.sum(sampled == -1))


def test_many_classes_are_one_against_the_rest():
    X, truth = make_blobs([140, 70, 35], cluster_std=2, random_state=0)
    y = every_seventh(truth)
    model = L2TSVM(lam=0.01, positive_fraction=[0.6, 0.25, 0.15]).fit(X, y)
    for code, share in enumerate(model.positive_fraction):
        one = L2TSVM(lam=0.01, positive_fraction=share).fit(X, np.where(y == -1, -1, y == code))
        np.testing.assert_allclose(model.coef_[code], one.coef_[0])
    with pytest.raises(InputError, match="each of the 3 classes"):
        L2TSVM(positive_fraction=0.3).fit(X, y)


@pytest.mark.parametrize("settings", [{"lam": 0}, {"positive_fraction": 1.5}])
def test_refuses_settings_out_of_range(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        L2TSVM(**settings).check_params()


def test_top_scores_equal_a_stable_sort():
    scores = np.random.default_rng(0).integers(5, size=30).astype(float)
    for count in range(31):
        expected = np.sort(np.argsort(-scores, kind="stable")[:count])
        np.testing.assert_array_equal(np.flatnonzero(top_scores(scores, count)), expected)


def test_full_columns_in_a_wide_sparse_matrix_give_the_dense_result():
    random, truth = np.random.default_rng(0), np.arange(200) % 2
    embedding = random.normal(size=(200, 30)) / 5 + truth[:, None] / 10
    X = np.hstack([random.random((200, 300)) < 0.01, embedding])
    y = np.where(np.arange(200) < 40, truth, -1)
    dense, found = L2TSVM().fit(X, y), L2TSVM().fit(sparse.csr_array(X), y)
    assert found.objective_ == pytest.approx(dense.objective_, rel=1e-4)
    np.testing.assert_array_equal(found.transduction_, dense.transduction_)


def test_many_classes_reach_as_low_an_objective_in_fewer_levels(monkeypatch):
    X, truth = make_blobs(480, 12, centers=12, cluster_std=3, random_state=0)
    y = np.where(np.arange(len(truth)) < 100, truth, -1)
    quick = L2TSVM().fit(X / 10, y)
    monkeypatch.setattr("ssl_exp.methods.l2tsvm.MANY_CLASSES", 12)
    assert quick.objective_ < 1.02 * L2TSVM().fit(X / 10, y).objective_
