"""The classifier for few labels, with calibrated probabilities and its own thresholds."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from ssl_exp.arrays import UNLABELED, Distributions, Features
from ssl_exp.errors import InputError
from ssl_exp.evaluation.objective import as_metric
from ssl_exp.learning.decision import decide, nearness
from ssl_exp.methods.auto.credibility import made_credible
from ssl_exp.methods.auto.model import Model
from ssl_exp.methods.auto.sampling import as_seed
from ssl_exp.methods.auto.supervised import learn
from ssl_exp.methods.labels import encode_labels


class AutoClassifier(ClassifierMixin, BaseEstimator):
    """A committee weighted and calibrated on held-out labels, with thresholds for the best F1.

    With two classes, the F1 is that of the second one in sorted order; with more, the macro mean.

    Parameters
    ----------
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    thresholds_ : ndarray of shape (n_classes,)
        `predict` gives the class whose probability is the largest multiple of its threshold.
    uncertainty_ : ndarray of shape (n_rows,)
        Nearness of each training row to that decision, from 0 (a labeled row) to 1.
    explanation_ : str
        What was chosen, and why.
    """

    aims_at_metric: ClassVar[bool] = True

    def __init__(self, random_state: int | None = 0, metric: str = "f1") -> None:
        self.random_state = random_state
        self.metric = metric

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        queried: ArrayLike | None = None,
        inferred: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        kinds: ArrayLike | None = None,
    ) -> Self:
        """Learn from the labels; unlabeled rows set the columns' scales and the thresholds.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_features)
        y : array-like of shape (n_rows,)
            -1, NaN or None for an unlabeled row.
        queried : boolean array-like of shape (n_rows,), optional
            Labels that a query chose. They are trained on, but weigh and calibrate nothing.
        inferred : array-like of shape (n_rows, n_classes), optional
            A semi-supervised method's `label_distributions_`, with zero rows where it abstains.
        """
        if y is None:
            raise InputError("AutoClassifier requires y to be passed, but the target y is None")
        features = self._validated(X, reset=True)
        self.classes_, codes = encode_labels(y)
        chosen = np.zeros(len(codes), bool) if queried is None else np.asarray(queried, bool)
        check_consistent_length(features, codes, chosen)
        told = None if inferred is None else self._distributions(inferred, len(codes))

        seed = as_seed(self.random_state)
        metric = as_metric(self.metric)
        together = None if groups is None else np.unique(groups, return_inverse=True)[1]
        lesson = learn(features, codes, chosen, together, seed)
        self.out_of_fold_ = lesson.out_of_fold
        if told is not None:
            told = made_credible(told, codes, lesson, seed)
        self.model_, probabilities = Model.fit(features, codes, lesson, told, metric, seed)
        self.thresholds_ = self.model_.thresholds
        self.uncertainty_ = nearness(probabilities, self.thresholds_) * (codes == UNLABELED)
        self.explanation_ = self.model_.describe(len(lesson.held_out), metric)
        return self

    def predict_proba(self, X: ArrayLike) -> Distributions:
        """Calibrated class probabilities, of shape (n_rows, n_classes)."""
        check_is_fitted(self)
        return self.model_.predict_proba(self._validated(X, reset=False))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class that stands highest over its threshold, which need not be the likeliest."""
        decided = decide(self.predict_proba(X), self.thresholds_)
        return self.classes_[decided]

    def _distributions(self, inferred: ArrayLike, n_rows: int) -> Distributions:
        weights, shape = np.asarray(inferred, np.float64), (n_rows, len(self.classes_))
        # The pipeline keeps a column for every class of the table, labeled or not.
        if weights.ndim == 2 and self.classes_.dtype.kind == "i" and self.classes_[0] >= 0:
            by_code = weights.shape[1] > max(shape[1], self.classes_[-1])
            weights = weights[:, self.classes_] if by_code else weights
        if weights.shape != shape or not (np.isfinite(weights) & (weights >= 0)).all():
            raise InputError(
                f"inferred must hold finite, non-negative class weights of shape {shape}, such as "
                f"a method's label_distributions_. Its shape is {weights.shape}."
            )
        return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)

    def _validated(self, X: ArrayLike, reset: bool) -> Features:
        return validate_data(self, X, reset=reset, accept_sparse="csr", dtype=np.float64, order="C")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
