"""Self-training that keeps the class shares."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.utils import check_random_state
from sklearn.utils.validation import has_fit_parameter

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Features
from ssl_exp.learning.probabilities import class_probabilities
from ssl_exp.methods.balance import ClassScores, balancing_offsets, surest_labels
from ssl_exp.methods.base import TransductiveClassifier
from ssl_exp.methods.inner import seeded_clone
from ssl_exp.settings import check_classifier, check_number

LEAST_PROBABILITY = 1e-300
#: Parts equal probabilities, as a tree gives them, so that a class can take its exact share.
JITTER = 1e-9


@dataclass(eq=False, repr=False)
class SelfTraining(TransductiveClassifier):
    """Refit a classifier on its own surest labels, more of them in each round.

    The classifier's decision is shifted until each class takes its share of the rows, and each
    class then gives the same portion of its rows, so a rare class is never crowded out. Every
    round chooses afresh, so an early mistake can be undone.

    Parameters
    ----------
    estimator : classifier, optional
        Any scikit-learn classifier. By default, logistic regression (C = 3, balanced classes).
    unlabeled_weight : float, default=0.1
        What an inferred label counts, where an observed one counts 1, for a classifier whose
        `fit` takes `sample_weight`.
    rounds : int, default=4
        The last round takes all unlabeled rows. With 0, only the decision is shifted.
    random_state : int, optional
        Breaks ties, and seeds a classifier that has no seed.

    Attributes
    ----------
    estimators_ : list of one fitted classifier
        Its classes are positions in `classes_`.
    offsets_ : ndarray of shape (n_classes, 1)
        The shift of its log probabilities.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [7], [8], [9]], [0, -1, -1, -1, -1, 1]
    >>> SelfTraining().fit(X, y).transduction_
    array([0, 0, 0, 1, 1, 1])
    """

    estimator: Any = None
    unlabeled_weight: float = 0.1
    rounds: int = 4
    random_state: int | None = None

    def check_params(self) -> None:
        if self.estimator is not None:
            check_classifier("estimator", self.estimator)
        check_number("unlabeled_weight", self.unlabeled_weight, above=0)
        check_number("rounds", self.rounds, whole=True, at_least=0)

    def _views_of(self, X: Features) -> list[Features]:
        """The columns that each classifier sees."""
        return [X]

    def _infer(self, X: Features, y: Codes) -> Distributions:
        return self._pseudo_label(X, y)[0]

    def _pseudo_label(self, X: Features, y: Codes) -> tuple[Distributions, list[ClassScores]]:
        """The class weights of the rows, and each view's own balanced scores."""
        random, unlabeled = check_random_state(self.random_state), y == UNLABELED
        views = self._views_of(X)
        self.estimators_ = [self._new_estimator(view, random) for view in views]
        jitter = JITTER * random.random_sample((len(self.classes_), len(y)))
        labels, rounds = y, self.rounds if unlabeled.any() else 0
        for done in range(rounds + 1):
            rows = np.flatnonzero(labels != UNLABELED)
            weights = np.where(unlabeled[rows], self.unlabeled_weight, 1.0)
            for estimator, view in zip(self.estimators_, views, strict=True):
                weighs = has_fit_parameter(estimator, "sample_weight")
                options = {"sample_weight": weights} if weighs else {}
                estimator.fit(view[rows], labels[rows], **options)
            raw = [scores + jitter for scores in self._scores(views)]
            balanced = [scores + balancing_offsets(scores, self.class_shares_) for scores in raw]
            combined = np.sum(raw, axis=0)
            self.offsets_ = balancing_offsets(combined, self.class_shares_)
            if done < rounds:
                portion = (done + 1) / rounds / len(views)
                offers = [surest_labels(scores, unlabeled, portion) for scores in balanced]
                # An offer that the other view outweighs is dropped, or a weak view would mislead.
                verdicts = (combined + self.offsets_).argmax(axis=0)
                labels = np.where(np.any(offers == verdicts, axis=0), verdicts, y)
        return softmax(combined + self.offsets_, axis=0).T, balanced

    def _extend(self, X: Features) -> Distributions:
        return softmax(np.sum(self._scores(self._views_of(X)), axis=0) + self.offsets_, axis=0).T

    def _scores(self, views: list[Features]) -> list[ClassScores]:
        return [
            np.log(class_probabilities(model, view, len(self.classes_)).T + LEAST_PROBABILITY)
            for model, view in zip(self.estimators_, views, strict=True)
        ]

    def _new_estimator(self, X: Features, random: np.random.RandomState) -> Any:
        if self.estimator is not None:
            return seeded_clone(self.estimator, random)
        return LogisticRegression(
            C=3, class_weight="balanced", solver="newton-cg", tol=1e-3, warm_start=True
        )
