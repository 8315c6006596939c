"""Logistic regression, on the columns or on a Gaussian kernel."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from ssl_exp.arrays import Codes, Distributions, Features, Scores
from ssl_exp.methods.auto.sampling import with_every_class

#: With more labels than this, the kernel is approximated from a sample of them (Nyström).
LANDMARKS = 300


@dataclass(frozen=True)
class Logistic:
    """Coefficients of shape (n_features, n_classes), and an intercept for each class."""

    coefficients: NDArray[np.floating]
    intercepts: NDArray[np.floating]

    @classmethod
    def fit(cls, X: Features, y: Codes, C: float) -> Self:
        with warnings.catch_warnings():
            # A member is judged on held-out labels, converged or not; few labels are expected.
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "The number of unique classes")
            model = LogisticRegression(C=C).fit(X, y)
        sides = np.array([-0.5, 0.5], np.float32) if len(model.classes_) == 2 else 1
        return cls(model.coef_.T * sides, model.intercept_ * sides)

    def predict_proba(self, X: Features) -> Distributions:
        return softmax(X @ self.coefficients + self.intercepts, axis=1)


@dataclass(frozen=True)
class KernelLogistic:
    """Logistic regression on `exp(-|stretch * (x - landmark)|²)`."""

    stretch: NDArray[np.float32]
    landmarks: Features
    logistic: Logistic

    @classmethod
    def fit(cls, X: Features, y: Codes, stretch: Scores, C: float, seed: int) -> Self:
        factors = stretch.astype(np.float32)
        X = stretched(X, factors)
        landmarks = X[with_every_class(y, LANDMARKS, seed)]
        values, vectors = np.linalg.eigh(_gaussian(landmarks, landmarks))
        kept = values > 1e-5 * values[-1]
        whitening = vectors[:, kept] / np.sqrt(values[kept])
        found = Logistic.fit(_gaussian(X, landmarks) @ whitening, y, C)
        return cls(factors, landmarks, Logistic(whitening @ found.coefficients, found.intercepts))

    def predict_proba(self, X: Features) -> Distributions:
        return self.logistic.predict_proba(_gaussian(stretched(X, self.stretch), self.landmarks))


def stretched(X: Features, factors: NDArray[np.float32]) -> Features:
    return X @ sparse.diags_array(factors) if sparse.issparse(X) else X * factors


def _gaussian(X: Features, landmarks: Features) -> NDArray[np.float32]:
    exponents = safe_sparse_dot(X, 2 * landmarks.T, dense_output=True)
    exponents -= row_norms(X, squared=True)[:, None]
    exponents -= row_norms(landmarks, squared=True)
    return np.exp(np.clip(exponents, -30, 0, out=exponents), out=exponents)
