"""Methods that are not built on ours, as `ssl_method`."""

import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression

from ssl_exp import LabelPropagation, SelfTraining
from ssl_exp.encoding.matrix import Matrix
from ssl_exp.errors import InputError
from ssl_exp.learning.infer import infer
from ssl_exp.learning.labels import Labels

X, TRUTH = make_blobs(120, 4, centers=3, random_state=0)
TRUTH[TRUTH == 2] = 3  # No row has the class 2, so a method's columns are not the class codes.
Y = np.where(np.arange(120) < 30, TRUTH, -1)


def inferred(target, rows=X, **settings):
    labels = Labels(Y, np.zeros(120, bool), 4)
    return infer(Matrix(rows), np.ones(120, bool), labels, {"_target_": target, **settings}, 0)


class Minimal:
    def fit(self, X, y):
        self.model = LogisticRegression().fit(X[y != -1], y[y != -1])

    def predict(self, X):
        return self.model.predict(X)


class Naive(Minimal):
    def fit(self, X, y):
        self.model = LogisticRegression().fit(X, y)


class Diverged(LogisticRegression):
    def fit(self, X, y, sample_weight=None):
        super().fit(X[y != -1], y[y != -1])
        self.coef_[:] = np.nan
        return self


class Numbers(Minimal):
    def predict(self, X):
        return X[:, 0]


@pytest.fixture
def mine(monkeypatch):
    def run(method):
        monkeypatch.setattr(np, "mine", method, raising=False)
        return inferred("numpy.mine")

    return run


def test_fit_and_predict_are_enough(mine):
    found = mine(Minimal)
    np.testing.assert_array_equal(found.codes, TRUTH)
    np.testing.assert_array_equal(found.distributions, np.eye(4)[TRUTH])


@pytest.mark.parametrize("method", [LogisticRegression, Naive])
def test_a_supervised_classifier_does_not_learn_the_marker_as_a_class(mine, method):
    with pytest.raises(InputError, match=r"not semi-supervised.*selftrain"):
        mine(method)


def test_predictions_must_be_classes(mine):
    with pytest.raises(InputError, match="one of the classes"):
        mine(Numbers)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("method", [Diverged, lambda: SelfTraining(Diverged(), rounds=0)])
def test_nan_outputs_are_an_error(mine, method):
    with pytest.raises(InputError, match="NaN"):
        mine(method)


def test_nan_outputs_for_new_rows_are_an_error():
    model = LabelPropagation().fit(X, Y)
    model.label_distributions_[:] = np.nan
    with pytest.raises(InputError, match="NaN"):
        model.predict(X)


def test_scikit_learns_propagation_abstains_where_no_label_reaches():
    far = X + 100 * (np.arange(120) >= 100)[:, None]
    found = inferred("sklearn.semi_supervised.LabelSpreading", far, kernel="knn", n_neighbors=3)
    assert (found.codes[100:] == -1).all()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "name",
    [
        "TriTraining",
        "CoForest",
        "Rasco",
        "CoTrainingByCommittee",
        "Setred",
        "DemocraticCoLearning",
        "CoTraining",
        "RelRasco",
        "DeTriTraining",
    ],
)
def test_sslearns_estimators(name):
    views = {"features": [[0, 1], [2, 3]]} if name == "CoTraining" else {}
    found = inferred(f"sslearn.wrapper.{name}", _fit_=views)
    assert np.mean(found.codes == TRUTH) > 0.8
    assert np.mean(found.distributions.argmax(axis=1) == TRUTH) > 0.8
