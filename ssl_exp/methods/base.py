"""What every semi-supervised estimator has in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Features, Mask, Scores
from ssl_exp.errors import InputError
from ssl_exp.geometry.neighbors import nearest_neighbors
from ssl_exp.learning.outputs import check_finite, normalized
from ssl_exp.learning.probabilities import ABSTENTION_UNCERTAINTY, margin_uncertainty
from ssl_exp.methods.labels import as_target, class_shares, decode_labels, encode_labels

NEIGHBORS_OF_A_NEW_ROW = 5


class TransductiveClassifier(ClassifierMixin, BaseEstimator, ABC):
    """Base of the methods: it validates, and a subclass writes `_infer`, for dense and CSR rows.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    class_shares_ : ndarray of shape (n_classes,)
        Estimated from the labels that were not queried.
    queried_ : ndarray of shape (n_rows,)
        Which labels were chosen by a query.
    groups_, kinds_ : ndarray of shape (n_rows,) and tuple of str, or None
        As given to `fit`, for the methods that use them.
    transduction_ : ndarray of shape (n_rows,)
        Each training row's class; -1 where the method abstains.
    abstained_ : ndarray of shape (n_rows,)
    label_distributions_ : ndarray of shape (n_rows, n_classes)
        Rows sum to 1, and are uniform where the method abstains.
    uncertainty_ : ndarray of shape (n_rows,)
        Nearness to the method's decision, from 0 (a labeled row) to 1; 2 for an abstention.
    diagnostics_ : dict
        Figures of the method's own, which a run logs as metrics.
    """

    kinds_: tuple[str, ...] | None = None  # The first release saved its models without.

    def check_params(self) -> None:
        """Raise an InputError for a setting that is out of range."""

    @abstractmethod
    def _infer(self, X: Features, y: Codes) -> Distributions:
        """Non-negative class weights for every row; all zero where the method abstains."""

    def _decide(self, distributions: Distributions, y: Codes) -> Codes:
        """The class of every training row."""
        return np.where(y == UNLABELED, distributions.argmax(axis=1), y)

    def _uncertainty(self, distributions: Distributions) -> Scores:
        return margin_uncertainty(distributions)

    def _extend(self, X: Features) -> Distributions:
        """Class weights for new rows: by default, those of the nearest rows that have a class."""
        known = np.flatnonzero(~self.abstained_)
        k = min(NEIGHBORS_OF_A_NEW_ROW, len(known))
        distances, neighbors = nearest_neighbors(self.X_[known], k, queries=X)
        closeness = (distances[:, :1] + 1e-12) / (distances + 1e-12)
        return np.einsum("nk,nkc->nc", closeness, self.label_distributions_[known[neighbors]])

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        queried: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        kinds: Sequence[str] | None = None,
    ) -> Self:
        """Infer the classes of the unlabeled rows.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
        y : array-like of shape (n_rows,)
            -1, NaN or None for an unlabeled row.
        queried : boolean array-like of shape (n_rows,), optional
            Labels that a query chose. They are trained on, but estimate no class share.
        groups : array-like of shape (n_rows,), optional
            Rows of one group are held out together, if the method cross-validates itself.
        kinds : sequence of str of shape (n_features,), optional
            Of each column: "number", "category", "words" or "embedding".
        """
        self.check_params()
        if y is None:
            raise InputError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        self.kinds_ = None if kinds is None else tuple(kinds)
        features = self._validated(X, reset=True)
        self.classes_, codes = encode_labels(y)
        self.queried_ = np.zeros(len(codes), bool) if queried is None else np.asarray(queried, bool)
        self.groups_ = None if groups is None else np.unique(groups, return_inverse=True)[1]
        check_consistent_length(features, codes, self.queried_, self.groups_)
        self.class_shares_ = class_shares(codes, self.queried_, len(self.classes_))
        self.diagnostics_: dict[str, float] = {}
        self.X_ = features

        labeled = codes != UNLABELED
        weights = np.array(self._infer(features, codes), dtype=np.float64)
        weights[labeled] = np.eye(len(self.classes_))[codes[labeled]]
        check_finite(self, weights)
        self.abstained_: Mask = np.asarray(~weights.any(axis=1))
        self.label_distributions_ = normalized(weights)
        decided = np.where(
            self.abstained_, UNLABELED, self._decide(self.label_distributions_, codes)
        )
        self.transduction_ = decode_labels(self.classes_, decided)
        self.uncertainty_ = np.where(labeled, 0.0, self._uncertainty(self.label_distributions_))
        self.uncertainty_[self.abstained_] = ABSTENTION_UNCERTAINTY
        return self

    def predict_proba(self, X: ArrayLike) -> Distributions:
        """Class probabilities of shape (n_rows, n_classes): finite, each row summing to 1."""
        check_is_fitted(self)
        weights = self._extend(self._validated(X, reset=False))
        check_finite(self, weights)
        return normalized(weights)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The likeliest class of each row."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Accuracy on the labeled rows of `y`."""
        truth, labeled = as_target(y)
        weights = None if sample_weight is None else np.asarray(sample_weight)[labeled]
        return float(np.average(self.predict(X)[labeled] == truth[labeled], weights=weights))

    def _validated(self, X: ArrayLike, reset: bool) -> Features:
        rows = validate_data(self, X, reset=reset, accept_sparse="csr", dtype=np.float64, order="C")
        if self.kinds_ is not None and len(self.kinds_) != rows.shape[1]:
            raise InputError(f"X has {rows.shape[1]} columns, and kinds names {len(self.kinds_)}.")
        return rows

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
