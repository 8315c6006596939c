"""Logistic regression, on the columns or on a Gaussian kernel."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.utils.extmath import row_norms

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
            # A member is judged on held-out labels, converged or not.
            warnings.simplefilter("ignore", ConvergenceWarning)
            model = LogisticRegression(C=C).fit(X, y)
        sides = np.array([-0.5, 0.5] if len(model.classes_) == 2 else [1.0])
        return cls(model.coef_.T * sides, model.intercept_ * sides)

    def predict_proba(self, X: Features) -> Distributions:
        return softmax(X @ self.coefficients + self.intercepts, axis=1)


@dataclass(frozen=True)
class KernelLogistic:
    """Logistic regression on `exp(-|u - v|²)` between rows whose columns have been stretched.

    With `trend`, `u · v` is added, which carries a slope on beyond the labeled rows.
    """

    stretch: NDArray[np.float32]
    trend: bool
    landmarks: Features
    logistic: Logistic

    @classmethod
    def fit(cls, X: Features, y: Codes, stretch: Scores, trend: bool, C: float, seed: int) -> Self:
        # Tiny factors are cut off, because subnormal numbers slow every product down.
        factors = np.where(stretch > 1e-6, stretch, 0).astype(np.float32)
        X = X * factors
        landmarks = X[with_every_class(y, LANDMARKS, seed)]
        values, vectors = np.linalg.eigh(_kernel(landmarks, landmarks, trend))
        kept = values > 1e-5 * values[-1]
        whitening = vectors[:, kept] / np.sqrt(values[kept])
        found = Logistic.fit(_kernel(X, landmarks, trend) @ whitening, y, C)
        folded = Logistic(whitening @ found.coefficients, found.intercepts)
        return cls(factors, trend, landmarks, folded)

    def predict_proba(self, X: Features) -> Distributions:
        # In single precision, a row's answer would depend on the rows that it is sent with.
        rows, landmarks = (X * self.stretch).astype(float), self.landmarks.astype(float)
        return self.logistic.predict_proba(_kernel(rows, landmarks, self.trend))


def _kernel(X: Features, landmarks: Features, trend: bool) -> Features:
    products = X @ landmarks.T
    exponents = 2 * products
    exponents -= row_norms(X, squared=True)[:, None]
    exponents -= row_norms(landmarks, squared=True)
    gaussian = np.exp(np.clip(exponents, -30, 0, out=exponents), out=exponents)
    return gaussian + products if trend else gaussian
