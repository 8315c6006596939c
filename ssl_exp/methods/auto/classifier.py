"""The classifier for few labels, with calibrated probabilities and its own thresholds."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from ssl_exp.arrays import UNLABELED, Distributions, Features
from ssl_exp.errors import InputError
from ssl_exp.methods.auto.decision import decide, f1_thresholds, nearness
from ssl_exp.methods.auto.sampling import as_seed, at_most, in_blocks
from ssl_exp.methods.auto.student import Student
from ssl_exp.methods.auto.supervised import learn, representative
from ssl_exp.methods.labels import encode_labels

MOST_INFERRED_ROWS = 8000


class AutoClassifier(ClassifierMixin, BaseEstimator):
    """A committee weighted and calibrated on held-out labels, with thresholds for the best F1."""

    def __init__(self, random_state: int | None = 0) -> None:
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        queried: ArrayLike | None = None,
        inferred: ArrayLike | None = None,
    ) -> Self:
        if y is None:
            raise InputError("AutoClassifier requires y to be passed, but the target y is None")
        features = self._validated(X, reset=True)
        self.classes_, codes = encode_labels(y)
        chosen = np.zeros(len(codes), bool) if queried is None else np.asarray(queried, bool)
        check_consistent_length(features, codes, chosen)
        seed = as_seed(self.random_state)

        lesson = learn(features, codes, chosen, seed)
        self.supervised_, self.student_ = lesson.model, None
        probabilities = lesson.model.calibrated(lesson.average)
        if inferred is not None:
            inferred = np.asarray(inferred, float)
            rows = np.flatnonzero((codes == UNLABELED) & inferred.any(axis=1))
            if len(rows):
                sample = at_most(rows, MOST_INFERRED_ROWS, seed)
                Z = lesson.model.committee.scaling.ranged(features[sample])
                self.student_ = Student.fit(Z, probabilities[sample], inferred[sample], seed)
                probabilities[rows] = inferred[rows]
        population = probabilities[representative(codes, chosen, lesson.held_out)]
        self.thresholds_ = f1_thresholds(population)
        self.uncertainty_ = nearness(probabilities, self.thresholds_) * (codes == UNLABELED)
        self.explanation_ = f"The classifier is {lesson.model.describe()}."
        return self

    def predict_proba(self, X: ArrayLike) -> Distributions:
        """Calibrated class probabilities, of shape (n_rows, n_classes)."""
        check_is_fitted(self)
        return in_blocks(self._probabilities, self._validated(X, reset=False))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class that stands highest over its threshold, which need not be the likeliest."""
        decided = decide(self.predict_proba(X), self.thresholds_)
        return self.classes_[decided]

    def _probabilities(self, X: Features) -> Distributions:
        own = self.supervised_.predict_proba(X)
        if self.student_ is None:
            return own
        return self.student_.corrected(self.supervised_.committee.scaling.ranged(X), own)

    def _validated(self, X: ArrayLike, reset: bool) -> Features:
        return validate_data(self, X, reset=reset, accept_sparse="csr", dtype=np.float64, order="C")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
