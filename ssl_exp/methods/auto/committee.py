"""For each kind of column, models that fail in different ways, fitted on the same labels."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ssl_exp.arrays import Codes, Distributions, Features, Scores
from ssl_exp.geometry.propagation import one_hot
from ssl_exp.methods.auto.linear import Kernel, Linear
from ssl_exp.methods.auto.sampling import with_every_class
from ssl_exp.methods.auto.trees import Boosting, Forest
from ssl_exp.methods.auto.views import Views
from ssl_exp.methods.auto.words import WordLinear, occurrences

MOST_TREES = 100
#: A forest keeps a number for each class in each node; it has fewer trees beyond this many.
MOST_FOREST_VALUES = 6_000_000
#: With fewer labels, boosting is worse than the other members and too few labels can show it.
FEWEST_LABELS_TO_BOOST = 80
#: With more columns, a model that is hardly regularized can cancel the noise that they share.
MANY_COLUMNS = 30
#: With more labels than this, a kernel is approximated from a sample of them.
LANDMARKS = 300
MOST_LANDMARKS = 1000

#: Fitted models by name.
Members = dict[str, Any]


@dataclass(frozen=True)
class Committee:
    """A weighted average of models that read the same view."""

    view: str
    members: Members
    weights: Scores

    def predict_proba(self, views: Views) -> Distributions:
        pairs = zip(self.members.values(), self.weights, strict=True)
        return np.asarray(sum(w * member.predict_proba(views[self.view]) for member, w in pairs))


def fit_members(
    views: Views, y: Codes, variances: Scores, n_labels: int, seed: int
) -> dict[str, Members]:
    """By view. If the rows are fewer than `n_labels`, the rest are being held out."""
    found = {}
    if "scaled" in views:
        found["scaled"] = _table_members(views["scaled"], y, variances, n_labels, seed)
    if "embedding" in views:
        found["embedding"] = _embedding_members(views["embedding"], y, seed)
    if "words" in views:
        found["words"] = _word_members(views["words"], y)
    return found


def _table_members(Z: Features, y: Codes, variances: Scores, n_labels: int, seed: int) -> Members:
    """Trees, and smooth models that read anything from all columns alike to only the best."""
    n_classes = y.max() + 1
    n_trees = min(
        10 + 2 * n_labels, MOST_TREES, max(MOST_FOREST_VALUES // (n_labels * n_classes), 24)
    )
    # A forest that is only there to be judged can be smaller.
    forest = Forest.fit(Z, y, n_trees if len(y) == n_labels else n_trees // 4 + 1, seed)
    # A rare category's few splits say little, so its small variance is not divided by.
    relevance = (forest.importances() + 1e-9) / np.maximum(variances, 0.05)
    landmarks = Z[with_every_class(y, np.clip(10 * n_classes, LANDMARKS, MOST_LANDMARKS), seed)]

    def kernel(power: int, reach: float, C: float, trend: bool = False) -> Kernel:
        weights = (relevance / relevance.max()) ** power
        mean_squared_distance = 2 * weights @ variances + 1e-30
        stretch = np.sqrt(weights / (reach * mean_squared_distance))
        return Kernel.fit(Z, landmarks, stretch, _fitter(y, C), trend)

    members = {
        "a forest": forest,
        "a logistic regression": Linear.logistic(Z, y, C=0.5),
        "a kernel model of all columns": kernel(power=0, reach=1 if n_classes == 2 else 0.5, C=30),
        "a kernel model of the useful columns": kernel(
            power=1, reach=2 if n_classes == 2 else 1, C=10
        ),
        "a kernel model of the best columns": kernel(power=3, reach=0.5, C=2, trend=True),
    }
    if n_classes == 2 and n_labels >= FEWEST_LABELS_TO_BOOST:
        members["boosted trees"] = Boosting.fit(Z, y, n_labels, seed)
    if n_classes == 2 and np.count_nonzero(variances) > MANY_COLUMNS:
        members["a loose logistic regression"] = Linear.logistic(Z, y, C=20)
    return members


def _embedding_members(Z: Features, y: Codes, seed: int) -> Members:
    landmarks = Z[with_every_class(y, MOST_LANDMARKS, seed)]
    stretch = np.ones(Z.shape[1])
    members: Members = {
        "a kernel model of the embedding": Kernel.fit(Z, landmarks, stretch, _fitter(y, 30))
    }
    if y.max() == 1:
        members["a logistic regression on the embedding"] = Linear.logistic(Z, y, C=10)
    return members


def _word_members(Z: Features, y: Codes) -> Members:
    """Among thousands of rare columns, neither distances nor a forest's ranking mean much."""
    columns = np.union1d(Z.indices, [0])
    used = Z[:, columns]
    members = {"a linear model of the words": WordLinear(_fitter(y, 100)(used), columns, False)}
    if y.max() == 1:
        found = Linear.logistic(occurrences(used), y, C=3)
        members["a linear model of which words occur"] = WordLinear(found, columns, True)
    return members


def _fitter(y: Codes, C: float) -> Callable[[Features], Linear]:
    """With more than two classes, least squares decide as well, and far sooner.

    Their scores still need a temperature, which held-out labels refine.
    """
    n_classes = y.max() + 1
    if n_classes == 2:
        return functools.partial(Linear.logistic, y=y, C=C)
    targets = (2 + 2.5 * np.log(n_classes)) * one_hot(y, n_classes)
    return functools.partial(Linear.ridge, targets=targets, penalty=1 / C)
