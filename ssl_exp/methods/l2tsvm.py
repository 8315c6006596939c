"""The linear transductive SVM of Sindhwani and Keerthi (2006)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, softmax
from sklearn.utils.validation import check_is_fitted

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Features, Mask, Scores
from ssl_exp.errors import InputError
from ssl_exp.geometry.points import squared_norms
from ssl_exp.methods.base import TransductiveClassifier
from ssl_exp.methods.labels import unlabeled_shares
from ssl_exp.methods.svm.annealing import Annealing
from ssl_exp.methods.svm.newton import with_bias
from ssl_exp.settings import check_number

#: The factor by which the unlabeled rows' weight rises at each level; the first is the paper's. One
#: of many classes has few rows to switch, and reaches as low an objective in fewer levels.
GROWTH, QUICK_GROWTH, MANY_CLASSES = 1.5, 4.0, 10


@dataclass(eq=False, repr=False)
class L2TSVM(TransductiveClassifier):
    """A linear SVM whose boundary avoids the unlabeled rows and keeps the class shares.

    With l labeled and u unlabeled rows and scores `o = w·x + b`, it minimizes::

        lam/2 (|w|² + b²) + 1/(2l) Σ max(0, 1 - y o)² + lam_unlabeled/(2u) Σ max(0, 1 - y' o)²

    over `w`, `b` and the labels `y'` of the unlabeled rows, a fixed number of them positive.
    More than two classes are fitted one against the rest, each with its own share.

    Parameters
    ----------
    lam : float, optional
        Strength of the regularization. By default a tenth of the columns' total variance,
        divided by the number of labels, and at most 0.01.
    lam_unlabeled : float, default=1.0
        Weight of all unlabeled rows together, where that of the labeled rows is 1.
    positive_fraction : float, or sequence of shape (n_classes,), optional
        The share of the unlabeled rows in the second class, or in each class.
        By default `class_shares_`, less what queries took out of those rows.

    Attributes
    ----------
    coef_ : ndarray of shape (1, n_features), or (n_classes, n_features) with many classes
    intercept_ : ndarray of shape (1,) or (n_classes,)
    lam_ : float
    objective_ : float
        The value reached; with many classes, the sum over them.
    transduction_ : ndarray of shape (n_rows,)
        The top-scoring share of the unlabeled rows is positive, whereas `predict` takes the sign.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [7], [8], [9]], [0, -1, -1, -1, -1, 1]
    >>> L2TSVM().fit(X, y).predict([[3], [6]])
    array([0, 1])
    """

    lam: float | None = None
    lam_unlabeled: float = 1.0
    positive_fraction: float | Sequence[float] | None = None

    def check_params(self) -> None:
        check_number("lam", self.lam, optional=True, above=0)
        check_number("lam_unlabeled", self.lam_unlabeled, at_least=0)
        if self.positive_fraction is not None:
            for share in np.ravel(self.positive_fraction).tolist():
                check_number("positive_fraction", share, above=0, below=1)

    def decision_function(self, X: ArrayLike) -> Scores:
        """Scores of shape (n_rows,), or (n_rows, n_classes) with more than two classes."""
        check_is_fitted(self)
        scores = self._scores(self._validated(X, reset=False))
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def _infer(self, X: Features, y: Codes) -> Distributions:
        labeled, unlabeled = np.flatnonzero(y != UNLABELED), np.flatnonzero(y == UNLABELED)
        ordered = with_bias(X[np.concatenate([labeled, unlabeled])])
        shares = self._shares(y)
        self.lam_ = self.lam or _default_lam(X, len(labeled))
        weights, margins, self.objective_ = [], [], 0.0
        for code in [1] if len(shares) == 2 else range(len(shares)):
            n_positive = round(float(shares[code]) * len(unlabeled))
            problem = Annealing(ordered, y[labeled] == code, n_positive, self.lam_)
            problem.run(self.lam_unlabeled, QUICK_GROWTH if len(shares) > MANY_CLASSES else GROWTH)
            scores, positive = problem.scores[len(labeled) :], problem.signs[len(labeled) :] > 0
            weights.append(problem.weights)
            margins.append(scores - _cut(scores, positive))
            self.objective_ += problem.objective
        self.coef_, self.intercept_ = np.array(weights)[:, :-1], np.array(weights)[:, -1]
        self.diagnostics_["objective"] = self.objective_

        self._inferred = y.copy()
        self._inferred[unlabeled] = positive if len(shares) == 2 else np.argmax(margins, axis=0)
        distributions = np.zeros((len(y), len(shares)))
        distributions[unlabeled] = _probabilities(np.column_stack(margins))
        return distributions

    def _decide(self, distributions: Distributions, y: Codes) -> Codes:
        return self._inferred

    def _extend(self, X: Features) -> Distributions:
        return _probabilities(self._scores(X))

    def _scores(self, X: Features) -> Scores:
        return X @ self.coef_.T + self.intercept_

    def _shares(self, y: Codes) -> Scores:
        if self.positive_fraction is None:
            return unlabeled_shares(self.class_shares_, y, self.queried_)
        shares = np.ravel(self.positive_fraction).astype(np.float64)
        if len(shares) == 1:
            shares = np.array([1 - shares[0], shares[0]])
        if len(shares) != len(self.classes_) or abs(shares.sum() - 1) > 0.01:
            raise InputError(
                f"positive_fraction must list a share for each of the {len(self.classes_)} "
                f"classes, and they must sum to 1; got {self.positive_fraction!r}."
            )
        return shares


def _default_lam(X: Features, n_labels: int) -> float:
    means = X.T @ np.full(X.shape[0], 1 / X.shape[0])
    variance = squared_norms(X).mean() - means @ means
    # The bias is regularized too, so a larger value would pin the boundary to the origin.
    return float(np.clip(0.1 * variance / n_labels, 1e-8, 0.01))


def _cut(scores: Scores, positive: Mask) -> float:
    """The score midway between the positive rows and the others."""
    if not positive.any():
        return scores.max(initial=-1.0) + 1
    if positive.all():
        return scores.min(initial=1.0) - 1
    return (scores[positive].min() + scores[~positive].max()) / 2


def _probabilities(scores: Scores) -> Distributions:
    """A logistic link with the slope that the squared hinge loss implies at the boundary."""
    if scores.shape[1] == 1:
        positive = expit(2 * scores[:, 0])
        return np.column_stack([1 - positive, positive])
    return softmax(2 * scores, axis=1)
