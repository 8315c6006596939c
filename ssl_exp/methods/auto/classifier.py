"""The classifier for few labels, with calibrated probabilities and its own thresholds."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Features, Rows, Scores
from ssl_exp.errors import InputError
from ssl_exp.evaluation.objective import as_metric
from ssl_exp.learning.decision import decide, nearness
from ssl_exp.learning.outputs import normalized
from ssl_exp.methods.auto.credibility import made_credible
from ssl_exp.methods.auto.model import fit_model
from ssl_exp.methods.auto.sampling import MOST_UNLABELED, as_seed, at_most, in_blocks
from ssl_exp.methods.auto.supervised import fit_supervised
from ssl_exp.methods.auto.views import kinds_of
from ssl_exp.methods.labels import encode_labels


class AutoClassifier(ClassifierMixin, BaseEstimator):
    """A committee weighted and calibrated on held-out labels, with thresholds for the best score.

    Parameters
    ----------
    random_state : int, RandomState or None, default=0
    metric : str or callable, default="f1"
        What the thresholds aim at: a name such as "accuracy" or "mcc", or a function of
        `y_true` and `y_pred`. With two classes, F1 is that of the second one in sorted order;
        with more, the macro mean.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    thresholds_ : ndarray of shape (n_classes,)
        `predict` gives the class whose probability is the largest multiple of its threshold.
    uncertainty_ : ndarray of shape (n_rows,)
        Nearness of each training row to that decision, from 0 (a labeled row) to 1.
    out_of_fold_ : ndarray of shape (n_rows, n_classes)
        For a label that was held out, the probabilities that were formed without it; other rows
        are zero. `inferred` has no part in them, unless `out_of_fold` was given. Queried labels
        are among them, but are no random sample: leave them out of any score.
    explanation_ : str
        What was chosen, and why.
    """

    aims_at_metric: ClassVar[bool] = True

    def __init__(self, random_state: int | None = 0, metric: Any = "f1") -> None:
        self.random_state = random_state
        self.metric = metric

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        queried: ArrayLike | None = None,
        inferred: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        kinds: Sequence[str] | None = None,
        out_of_fold: ArrayLike | None = None,
    ) -> Self:
        """Learn from the labels; unlabeled rows set the columns' scales and the thresholds.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_features)
        y : array-like of shape (n_rows,)
            -1, NaN or None for an unlabeled row.
        queried : boolean array-like of shape (n_rows,), optional
            Labels that a query chose. They are left out of calibration.
        inferred : array-like of shape (n_rows, n_classes), optional
            A semi-supervised method's `label_distributions_`, with zero rows where it abstains.
        groups : array-like of shape (n_rows,), optional
            Rows with the same value are held out together.
        kinds : sequence of str of shape (n_features,), optional
            Of each column: "number", "category", "embedding" or "words".
        out_of_fold : array-like or sparse matrix of shape (n_rows, n_classes), optional
            The same method's `out_of_fold_`. With it, `inferred` is taken to be calibrated.
        """
        if y is None:
            raise InputError("AutoClassifier requires y to be passed, but the target y is None")
        features = self._validated(X, reset=True)
        self.classes_, codes = encode_labels(y)
        chosen = np.zeros(len(codes), bool) if queried is None else np.asarray(queried, bool)
        together = None if groups is None else np.unique(groups, return_inverse=True)[1]
        check_consistent_length(features, codes, chosen, together)
        seed, metric = as_seed(self.random_state), as_metric(self.metric)
        weights = None
        if inferred is not None:
            weights = self._by_class("inferred", np.asarray(inferred, np.float64), codes)

        fit = fit_supervised(features, codes, chosen, together, kinds_of(features, kinds), seed)
        told, unlabeled = None, codes == UNLABELED
        self._out_of_fold = fit.held_out.by_row(fit.out_of_fold, len(codes))
        if weights is not None:
            rows = at_most(unlabeled & weights.any(axis=1), MOST_UNLABELED, seed)
            found = normalized(weights[rows])
            if out_of_fold is None:
                found = made_credible(features, rows, found, fit)
            else:
                given = sparse.csr_array(out_of_fold)
                self._out_of_fold = self._by_class("out_of_fold", given, codes)
            told = rows, found
        self.model_, of_sample = fit_model(features, fit, told, metric, seed)
        self.thresholds_ = self.model_.thresholds
        self.explanation_ = self.model_.describe(len(fit.held_out.y), metric)

        def uncertainty(rows: Rows) -> Scores:
            found = np.zeros((len(rows), len(self.classes_)))
            if out_of_fold is not None and weights is not None:
                found = weights[rows]
            if (untold := ~found.any(axis=1)).any():
                found[untold] = self.model_.predict_proba(features[rows[untold]])
            return nearness(found, self.thresholds_)

        self.uncertainty_ = np.zeros(len(codes))
        self.uncertainty_[fit.sample] = nearness(of_sample, self.thresholds_)
        if len(rest := np.setdiff1d(np.flatnonzero(unlabeled), fit.sample)):
            self.uncertainty_[rest] = in_blocks(uncertainty, rest)
        return self

    @property
    def out_of_fold_(self) -> Distributions:
        return self._out_of_fold.toarray()

    def predict_proba(self, X: ArrayLike) -> Distributions:
        """Calibrated class probabilities, of shape (n_rows, n_classes)."""
        check_is_fitted(self)
        return self.model_.predict_proba(self._validated(X, reset=False))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class that stands highest over its threshold, which need not be the likeliest."""
        decided = decide(self.predict_proba(X), self.model_.thresholds)
        return self.classes_[decided]

    def _by_class(self, name: str, weights: Features, codes: Codes) -> Features:
        shape = len(codes), len(self.classes_)
        # The pipeline keeps a column for every class of the table, labeled or not.
        if weights.ndim == 2 and self.classes_.dtype.kind == "i" and self.classes_[0] >= 0:
            by_code = weights.shape[1] > max(shape[1], self.classes_[-1])
            weights = weights[:, self.classes_] if by_code else weights
        if weights.shape != shape or not 0 <= weights.min() <= weights.max() < np.inf:
            raise InputError(
                f"{name} must hold finite, non-negative class weights of shape {shape}, as a "
                f"method gives them. Its shape is {weights.shape}."
            )
        return weights

    def _validated(self, X: ArrayLike, reset: bool) -> Features:
        return validate_data(self, X, reset=reset, accept_sparse="csr", dtype=np.float64, order="C")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
