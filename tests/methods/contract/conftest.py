"""Every method and every option of conf/ssl_method, found without a list."""

from pathlib import Path

import numpy as np
import pytest
from omegaconf import OmegaConf

from ssl_exp.components import build
from ssl_exp.methods import all_estimators
from ssl_exp.methods.base import TransductiveClassifier

CONF = Path(__file__).parents[3] / "conf" / "ssl_method"
CONFIGS = {path.stem: OmegaConf.load(path) for path in sorted(CONF.glob("*.yaml"))}
OPTIONS = [name for name, config in CONFIGS.items() if config["_target_"]]
CLASSES = {
    name: found
    for name, found in all_estimators().items()
    if issubclass(found, TransductiveClassifier)
}
CONFIGURED = {CONFIGS[name]["_target_"].rpartition(".")[2] for name in OPTIONS}


def settings_of(name):
    settings = OmegaConf.to_container(CONFIGS[name], resolve=True)
    return {key: value for key, value in settings.items() if key not in ("search", "hints")}


def seeded(estimator):
    if "random_state" in estimator.get_params():
        estimator.set_params(random_state=0)
    return estimator


@pytest.fixture(params=[*OPTIONS, *sorted(CLASSES.keys() - CONFIGURED)])
def method(request):
    if request.param in CLASSES:
        return seeded(CLASSES[request.param]())
    return build(settings_of(request.param), seed=0)


@pytest.fixture(params=OPTIONS)
def option(request):
    """The option's name, and the settings in its file."""
    return request.param, settings_of(request.param)


@pytest.fixture(params=CLASSES)
def default_method(request):
    return CLASSES[request.param]()


@pytest.fixture
def blobs():
    """Make groups that every column tells apart: X, the true classes, and y with few labels."""

    def make(n_classes=2, rows_per_class=30, labels_per_class=5):
        truth = np.tile(np.arange(n_classes), rows_per_class)
        angles = 2 * np.pi * (truth + 0.125) / n_classes
        centers = np.tile(np.column_stack([np.cos(angles), np.sin(angles)]), 2)
        X = 2 + centers + np.random.default_rng(0).normal(scale=0.1, size=centers.shape)
        return X, truth, np.where(np.arange(len(X)) < n_classes * labels_per_class, truth, -1)

    return make


@pytest.fixture
def fit_soundly():
    """Fit, and check what must hold after any fit."""

    def fit(method, X, y, **options):
        method.fit(X, y, **options)
        shape = (len(y), len(method.classes_))
        for probabilities in (method.label_distributions_, method.predict_proba(X)):
            assert probabilities.shape == shape
            assert (probabilities >= 0).all()
            np.testing.assert_allclose(probabilities.sum(axis=1), 1)
        labeled, abstained = y != -1, method.abstained_
        np.testing.assert_array_equal(method.transduction_[labeled], y[labeled])
        np.testing.assert_array_equal(method.transduction_ == -1, abstained)
        assert np.isin(method.transduction_[~abstained], method.classes_).all()
        assert (method.uncertainty_[labeled] == 0).all()
        assert (method.uncertainty_[abstained] > 1).all()
        decided = method.uncertainty_[~abstained]
        assert ((decided >= 0) & (decided <= 1 + 1e-9)).all()
        assert np.isfinite(list(method.diagnostics_.values())).all()
        return method

    return fit
