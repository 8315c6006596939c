"""Input on which semi-supervised code is known to go wrong."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from ssl_exp import LapRLS
from ssl_exp.errors import InputError

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize("size", [3, 25])
def test_rows_that_no_label_reaches_are_never_silently_class_0(method, blobs, fit_soundly, size):
    X, truth, y = blobs()
    island = 6 * X[truth == 1].mean(axis=0) - 5 * X.mean(axis=0)
    X = np.vstack([X, island + np.random.default_rng(1).normal(scale=0.01, size=(size, 4))])
    y = np.append(y, np.full(size, -1))
    settings = {"k": 2, "n_clusters": 3}
    local = {key: settings[key] for key in settings.keys() & method.get_params().keys()}
    method.set_params(**local)

    found = fit_soundly(method, X, y).transduction_[-size:]
    renamed = fit_soundly(method, X, np.where(y == -1, -1, 1 - y)).transduction_[-size:]
    # A model of the whole space may reach them, but its answer cannot depend on a class's name.
    np.testing.assert_array_equal(renamed, np.where(found == -1, -1, 1 - found))
    if local and not isinstance(method, LapRLS):  # Its kernel is such a model.
        assert (found == -1).all()


@pytest.mark.parametrize("distance", [1e3, -1e3, 1e12])
def test_a_query_far_from_all_data(method, blobs, distance):
    X, _, y = blobs()
    probabilities = method.fit(X, y).predict_proba(
        np.array([[1, 1, 1, 1], [1, 0, 0, 0]]) * distance
    )
    assert (probabilities >= 0).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


def test_many_identical_rows(method, blobs, fit_soundly):
    X, truth, y = blobs()
    X[10:] = X[truth[10:]]
    fit_soundly(method, X, y)
    assert np.mean(method.transduction_ == truth) >= 0.9


def test_all_rows_identical(method, blobs, fit_soundly):
    X, _, y = blobs()
    fit_soundly(method, np.ones_like(X), y)


def test_constant_columns(method, blobs, fit_soundly):
    X, truth, y = blobs()
    fit_soundly(method, np.column_stack([np.zeros(len(X)), X, np.ones(len(X))]), y)
    assert np.mean(method.transduction_ == truth) >= 0.9


def test_huge_collinear_columns(method, blobs, fit_soundly):
    X, _, y = blobs()
    fit_soundly(method, np.hstack([X, X]) * 1e9, y)


@pytest.mark.parametrize("n_rows", [2, 3, 5])
def test_fewer_rows_than_neighbors_or_clusters(method, blobs, fit_soundly, n_rows):
    X, _, y = blobs(labels_per_class=1)
    method.set_params(**dict.fromkeys({"k", "n_clusters"} & method.get_params().keys(), 50))
    fit_soundly(method, X[:n_rows], y[:n_rows])


@pytest.mark.parametrize("n_classes", [2, 3])
def test_one_label_per_class(method, blobs, fit_soundly, n_classes):
    X, truth, y = blobs(n_classes, labels_per_class=1)
    fit_soundly(method, X, y)
    assert np.mean(method.transduction_ == truth) >= 0.8


def test_no_unlabeled_rows(method, blobs, fit_soundly):
    X, truth, _ = blobs()
    assert fit_soundly(method, X, truth).score(X, truth) >= 0.9


def test_text_classes_with_any_marker(method, blobs):
    X, _, y = blobs()
    names = np.array(["no", "yes", -1], dtype=object)
    expected = names[clone(method).fit(X, y).transduction_].tolist()
    targets = [[names[c] if c >= 0 else marker for c in y] for marker in (None, np.nan, -1)]
    for target in [*targets, pd.Series(targets[0], dtype="string"), np.array(targets[2])]:
        method.fit(X, target)
        assert method.classes_.tolist() == ["no", "yes"]
        assert method.transduction_.tolist() == expected
    assert set(method.predict(X)) == {"no", "yes"}


def test_minus_one_as_a_class_names_the_cause(method, blobs):
    X, truth, _ = blobs()
    with pytest.raises(InputError, match="-1 marks an unlabeled row"):
        method.fit(X, 2 * truth - 1)


def test_no_labels_at_all(method, blobs):
    X, _, _ = blobs()
    with pytest.raises(InputError, match="no labeled row"):
        method.fit(X, np.full(len(X), -1))


def test_a_bad_number_is_refused_before_any_work(method):
    for name, value in method.get_params(deep=False).items():
        if type(value) in (int, float) and name != "random_state":
            for bad in (-3, "many", float("nan")):
                with pytest.raises(InputError, match=name):
                    clone(method).set_params(**{name: bad}).check_params()
