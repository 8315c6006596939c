"""Tri-training (Zhou and Li, 2005)."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import check_random_state

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Features, Rows
from ssl_exp.learning.probabilities import class_probabilities
from ssl_exp.methods.base import TransductiveClassifier
from ssl_exp.methods.inner import seeded_clone
from ssl_exp.settings import check_classifier


@dataclass(eq=False, repr=False)
class TriTraining(TransductiveClassifier):
    """Three classifiers, each of which learns the labels on which the other two agree.

    They start from bootstrap samples of the labeled rows. A classifier is refitted only while the
    number of wrong labels that it would be given, estimated on the labeled rows, keeps falling.
    The result is the mean of their probabilities.

    Parameters
    ----------
    estimator : classifier, optional
        Any scikit-learn classifier; it should vary with its sample. By default, a decision tree
        with random thresholds.
    random_state : int, optional
        Draws the samples, and seeds a classifier that has no seed.

    Attributes
    ----------
    estimators_ : list of three fitted classifiers
        Their classes are positions in `classes_`.
    diagnostics_ : dict
        `n_refits` counts the fits after the first three.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [7], [8], [9]], [0, -1, -1, -1, -1, 1]
    >>> TriTraining(random_state=0).fit(X, y).predict([[0], [9]])
    array([0, 1])
    """

    estimator: Any = None
    random_state: int | None = None

    def check_params(self) -> None:
        if self.estimator is not None:
            check_classifier("estimator", self.estimator)

    def _infer(self, X: Features, y: Codes) -> Distributions:
        random = check_random_state(self.random_state)
        labeled, unlabeled = np.flatnonzero(y != UNLABELED), np.flatnonzero(y == UNLABELED)
        base = self.estimator
        if base is None:
            base = DecisionTreeClassifier(splitter="random")
            X = X.astype(np.float32)  # or a tree would convert them at each call
        self.estimators_ = [seeded_clone(base, random) for _ in range(3)]
        one_of_each_class = np.sort(labeled[np.unique(y[labeled], return_index=True)[1]])
        samples = (
            np.append(one_of_each_class, random.choice(labeled, len(labeled))) for _ in "123"
        )
        pending = {i: (rows, y[rows]) for i, rows in enumerate(samples)}
        probabilities = np.empty((3, len(y), len(self.classes_)))
        errors, sizes, self.diagnostics_["n_refits"] = [0.5] * 3, [0] * 3, -3
        while pending:
            for i, (rows, labels) in pending.items():
                model = self.estimators_[i].fit(X[rows], labels)
                probabilities[i] = class_probabilities(model, X, len(self.classes_))
                self.diagnostics_["n_refits"] += 1
            votes, pending = probabilities.argmax(axis=2), {}
            for i in range(3):
                agreed = np.where(votes[i - 1] == votes[i - 2], votes[i - 1], UNLABELED)
                checked = labeled[agreed[labeled] != UNLABELED]
                error = float(np.mean(agreed[checked] != y[checked])) if len(checked) else 1.0
                if error >= errors[i]:
                    continue
                sizes[i] = sizes[i] or math.floor(error / (errors[i] - error) + 1)
                offered = unlabeled[agreed[unlabeled] != UNLABELED]
                taken = _affordable(offered, error, errors[i], sizes[i], random)
                if len(taken) > sizes[i]:
                    errors[i], sizes[i] = error, len(taken)
                    pending[i] = np.append(labeled, taken), np.append(y[labeled], agreed[taken])
        return probabilities.mean(axis=0)

    def _extend(self, X: Features) -> Distributions:
        n_classes = len(self.classes_)
        return np.mean([class_probabilities(model, X, n_classes) for model in self.estimators_], 0)


def _affordable(
    rows: Rows, error: float, last_error: float, last_size: int, random: np.random.RandomState
) -> Rows:
    """As many of `rows` as are expected to hold fewer wrong labels than the last round's did."""
    if error * len(rows) < last_error * last_size:
        return rows
    size = math.ceil(last_error * last_size / error - 1)
    return random.permutation(rows)[:size] if size > last_size else rows[:0]
