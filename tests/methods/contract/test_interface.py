"""What every method promises on ordinary input."""

import inspect
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hydra.utils import get_class
from scipy import sparse
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator

import ssl_exp
from ssl_exp.errors import InputError
from ssl_exp.memo import Memory
from ssl_exp.methods import all_estimators

EXPECTED_FAILURES = {"check_classifiers_classes": "It uses -1 as a class; here -1 is unlabeled."}


@pytest.mark.filterwarnings("ignore")
def test_passes_scikit_learns_checks(default_method):
    results = check_estimator(
        default_method, expected_failed_checks=EXPECTED_FAILURES, on_fail=None, on_skip=None
    )
    assert len(results) > 40
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


@pytest.mark.parametrize("n_classes", [2, 4])
def test_labels_well_separated_groups(method, blobs, fit_soundly, n_classes):
    X, truth, y = blobs(n_classes)
    fit_soundly(method, X, y)
    assert np.mean(method.transduction_ == truth) >= 0.9
    assert method.score(X + 0.01, truth) >= 0.9


def test_keeps_an_observed_label_that_its_neighbors_contradict(method, blobs, fit_soundly):
    X, _, y = blobs()
    y[0] = 1
    assert fit_soundly(method, X, y).transduction_[0] == 1


def test_same_seed_same_result_alone_or_sharing_stages(method):
    random = np.random.default_rng(0)
    X, y = random.integers(4, size=(80, 4)).astype(float), random.integers(-1, 2, size=80)
    X.flags.writeable = y.flags.writeable = False
    alone = clone(method).fit(X, y)
    with Memory().in_use():
        clone(method).fit(X, y[::-1])
        method.fit(X, y)
    for name in ("transduction_", "label_distributions_", "uncertainty_"):
        np.testing.assert_array_equal(getattr(method, name), getattr(alone, name))


def test_queried_labels_do_not_move_the_class_shares(method, blobs, fit_soundly):
    X, truth, y = blobs()
    queried = (y == -1) & (truth == 1) & (np.arange(len(y)) < 40)
    fit_soundly(method, X, np.where(queried, truth, y), queried=queried)
    np.testing.assert_allclose(method.class_shares_, [0.5, 0.5])


def test_a_class_that_only_a_query_shows(method, blobs, fit_soundly):
    X, truth, y = blobs(3)
    y[truth == 2] = -1
    y[2] = 2
    fit_soundly(method, X, y, queried=y == 2)
    assert method.classes_.tolist() == [0, 1, 2]


@pytest.mark.parametrize("width", [8, 400])
def test_takes_sparse_input(method, blobs, fit_soundly, width):
    X, truth, y = blobs()
    counts = np.pad(np.maximum(np.hstack([X - 2, 2 - X]), 0) * 3, ((0, 0), (0, width - 8)))
    fit_soundly(method, sparse.csr_matrix(counts), y)
    assert np.mean(method.transduction_ == truth) >= 0.9
    assert method.score(sparse.csr_array(counts), truth) >= 0.9


def test_takes_a_data_frame(method, blobs):
    X, _, y = blobs()
    frame = pd.DataFrame(X, columns=list("abcd"), index=np.arange(len(X))[::-1])
    expected = clone(method).fit(X, y)
    method.fit(frame, pd.Series(y, index=frame.index))
    np.testing.assert_array_equal(method.transduction_, expected.transduction_)
    np.testing.assert_array_equal(method.predict(frame), expected.predict(X))


def test_an_option_repeats_its_estimators_defaults(option):
    name, settings = option
    defaults = get_class(settings.pop("_target_"))().get_params(deep=False)
    assert "random_state" not in settings
    assert settings.keys() <= defaults.keys()
    if name.startswith("ctl_"):
        del settings["rule"]
    for key, value in settings.items():
        if not isinstance(value, dict):
            assert np.array_equal(value, defaults[key]), key


def test_the_package_exports_concrete_estimators_only():
    assert {"L2TSVM", "ClusterThenLabel"} <= all_estimators().keys()
    for name, found in all_estimators().items():
        assert getattr(ssl_exp, name) is found
        assert not inspect.isabstract(found)


def test_importing_the_estimators_loads_neither_hydra_nor_mlflow():
    script = (
        "import sys; from ssl_exp import L2TSVM;"
        "print(sorted({'hydra', 'omegaconf', 'mlflow'} & sys.modules.keys()))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.strip() == "[]", done.stderr


def test_takes_numbers_words_and_an_embedding_in_one_sparse_matrix(method, blobs, fit_soundly):
    X, truth, y = blobs()
    words = np.random.default_rng(0).random((len(X), 300)) < 0.05
    words &= np.arange(300) % 2 == truth[:, None]
    rows = sparse.csr_array(np.hstack([X[:, :2], words / 3, X - 2]))
    kinds = ["number"] * 2 + ["words"] * 300 + ["embedding"] * 4
    fit_soundly(method, rows, y, kinds=kinds)
    assert np.mean(method.transduction_ == truth) >= 0.9
    with pytest.raises(InputError, match="kinds names 305"):
        method.fit(rows, y, kinds=kinds[1:])
