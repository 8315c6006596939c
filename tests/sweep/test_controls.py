"""No placebo passes: a method that ignores the unlabeled rows gets no credit for them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import make_circles
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.svm import SVC

import ssl_exp
from ssl_exp.evaluation.run import run
from ssl_exp.evaluation.splits import partition
from ssl_exp.memo import Memory
from ssl_exp.methods.base import TransductiveClassifier
from ssl_exp.tuning.study import Studies
from ssl_exp.tuning.tuner import Tuner


def supervised(X, y):
    return SVC(C=10).fit(X[y != -1], y[y != -1])


class Plain(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.model_ = supervised(X, y)
        self.classes_ = self.model_.classes_
        return self

    def predict(self, X):
        return self.model_.predict(X)


class NeedsUnlabeledRows(Plain):
    def fit(self, X, y):
        self.transduction_ = y.copy()
        self.transduction_[y == -1] = super().fit(X, y).predict(X[y == -1])
        return self


class PredictsByNeighbors(TransductiveClassifier):
    def _infer(self, X, y):
        return np.eye(2)[supervised(X, y).predict(X)]


class CannotPredict(BaseEstimator):
    def fit(self, X, y):
        trees = ExtraTreesClassifier(5, random_state=0).fit(X[y != -1], y[y != -1])
        self.classes_, self.transduction_ = trees.classes_, trees.predict(X)
        self.label_distributions_ = trees.predict_proba(X)
        return self


@pytest.fixture(scope="module")
def memory():
    return Memory()


PLACEBOS = [Plain, NeedsUnlabeledRows, PredictsByNeighbors, CannotPredict]
CLASSIFIERS = ["svm", "logreg", "perceptron", "tree", "forest", "boosting", "auto", "none"]
SMALL = {"forest": "classifier.n_estimators=5", "boosting": "classifier.max_iter=5"}


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_a_placebo_gains_nothing_over_its_control(recipe_of, table, memory, classifier):
    split = " dataset.split=transductive" * (classifier == "none")
    recipe = recipe_of(f"classifier={classifier} {SMALL.get(classifier, '')}{split}")
    for placebo in PLACEBOS:
        method = {"_target_": f"{__name__}.{placebo.__name__}"}
        recipe = replace(recipe, ssl_method=method, control="labeled_only")
        with memory.in_use():
            found = run(table, partition(table, recipe.sampling), recipe, Tuner(recipe, Studies()))
        assert found.metrics["labeled_only_score"] == found.metrics["test_score"], placebo


def test_a_real_gain_passes_its_controls_and_a_placebo_does_not(workdir, capsys):
    X, y = make_circles(400, noise=0.04, factor=0.5, random_state=0)
    frame = pd.DataFrame(X, columns=["a", "b"]).assign(y=y)
    (workdir / "mine" / "ssl_method").mkdir(parents=True)
    (workdir / "mine" / "ssl_method" / "placebo.yaml").write_text(f"_target_: {__name__}.Plain")
    sweep = ["--config-dir=mine", "dataset.target=y", "labels=12", "seed=range(6)", "workers=1"]
    sweep += ["ssl_method=placebo,labelprop,none", "classifier=tree", "metric=accuracy"]
    runs = ssl_exp.run(*sweep, table=frame).groupby("ssl_method")
    counts = runs[["labeled_only_score", "auto_score"]].count().apply(list, axis=1)
    assert counts.to_dict() == {"labelprop": [6, 6], "none": [0, 0], "placebo": [6, 0]}
    auto = ssl_exp.run(*sweep[:5], "ssl_method=none", "classifier=auto", sweep[-1], table=frame)
    assert runs.get_group("labelprop")["auto_score"].tolist() == auto["test_score"].tolist()

    capsys.readouterr()
    ssl_exp.run(*sweep, table=frame)
    assert "control" not in capsys.readouterr().out
    ssl_exp.run("task=report")
    verdicts = pd.read_csv("report/verdicts.csv").set_index("ssl_method")["verdict"]
    assert verdicts.dropna().to_dict() == {"labelprop": "helps", "placebo": "model effect"}
