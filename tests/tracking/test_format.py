import collections
import datetime
import functools
import sys
from dataclasses import dataclass

import numpy as np
import pytest
import scipy.sparse
import scipy.special
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

from ssl_exp.errors import InputError
from ssl_exp.learning import saved
from ssl_exp.tracking import format_2, saved_names


@pytest.fixture
def reopened(tmp_path):
    def save_and_load(value, between=lambda: None):
        (tmp_path / "saved").write_bytes(format_2.dumps(value)[0])
        between()
        return format_2.load(tmp_path / "saved")

    return save_and_load


@pytest.mark.parametrize(
    "value",
    [
        {1: (None, True, "é", float("inf")), ("list", 2): [b"\0", {3}, frozenset([4]), 10**30]},
        [np.float32(0.1), np.str_("a"), np.datetime64("2020-01-02"), np.dtype(">i2"), np.float32],
        [slice(1, None), range(3), 1j, bytearray(b"a"), datetime.date(2020, 1, 2)],
        [collections.OrderedDict(a=1), collections.defaultdict(list, a=[1]), float("nan")],
        [np.log1p, scipy.special.expit],
        np.asfortranarray(np.arange(6.0).reshape(2, 3)),
        np.arange(12).reshape(3, 4)[::2, 1:],
        np.empty((0, 3)),
        np.array([["a", None], [1, (2, 3)]], dtype=object),
        np.array([(1, 2.0)], np.dtype([("a", "u1"), ("b", "f8")], align=True)),
    ],
)
def test_a_value_comes_back_as_it_was(reopened, value):
    again = reopened(value)
    if isinstance(value, np.ndarray):
        assert (again.tolist(), again.dtype) == (value.tolist(), value.dtype)
        assert (again.shape, np.isfortran(again)) == (value.shape, np.isfortran(value))
        assert again.flags.writeable
    else:
        assert repr(again) == repr(value)


def test_sparse_matrices_generators_and_shared_arrays_come_back(reopened):
    rng, shared = np.random.default_rng(0), np.arange(3)
    matrix = scipy.sparse.random_array((5, 4), density=0.5, format="csr", rng=rng)
    again, generator, first, second = reopened([matrix, rng, shared, shared])
    assert (again != matrix).nnz == 0
    assert generator.random() == rng.random()
    assert first is second


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "estimator",
    [
        GradientBoostingClassifier(n_estimators=3),
        HistGradientBoostingClassifier(max_iter=3),
        make_pipeline(FunctionTransformer(np.tanh), KNeighborsClassifier(algorithm="kd_tree")),
        MLPClassifier(3, max_iter=3),
        CalibratedClassifierCV(SVC(), cv=2),
    ],
)
def test_an_estimator_of_scikit_learn_predicts_the_same(reopened, estimator):
    X, y = make_classification(60, 5, n_informative=3, n_classes=3, random_state=0)
    expected = estimator.fit(X, y).predict_proba(X)
    np.testing.assert_array_equal(reopened(estimator).predict_proba(X), expected)


@dataclass(frozen=True)
class Before:
    half: float


@dataclass(frozen=True)
class After:
    half: float = 0.0
    whole: float = 0.0


def test_a_declared_class_may_move_and_change(reopened, monkeypatch):
    monkeypatch.setattr(Before, "__module__", "ssl_exp.learning.gone")

    def saved_as_before_and_opened_as(kind):
        monkeypatch.setitem(saved.NAMES, "Share", Before)
        return reopened([Before(0.5)], lambda: monkeypatch.setitem(saved.NAMES, "Share", kind))

    assert saved_as_before_and_opened_as(After) == [After(half=0.5)]
    assert saved_as_before_and_opened_as(lambda old: After(whole=2 * old["half"])) == [After(0, 1)]


def test_a_declared_name_has_one_meaning():
    meanings = {}
    for name, kind in saved_names.declared():
        assert "." not in name
        assert meanings.setdefault(name, kind) is kind


@pytest.mark.parametrize(
    "name",
    [
        "builtins.print",
        "numpy.load",
        "scipy.sparse.load_npz",
        "sklearn.base.clone",
        "sklearn.datasets._base.Path",
        "ssl_exp.tracking.sqlite_store.SqliteStore",
        "this.s",
    ],
)
def test_functions_and_other_classes_need_the_users_trust(name):
    with pytest.raises(InputError, match=f"SSL_EXP_TRUSTED_TYPES={name}$"):
        saved_names.trusted(["Predictor", name])
    assert "this" not in sys.modules


def test_a_function_is_refused_before_anything_is_built(reopened):
    with pytest.raises(InputError, match=r"functools\.partial"):
        reopened(functools.partial(np.tanh))
