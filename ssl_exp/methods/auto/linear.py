"""Models whose class scores are linear, in the columns or in a Gaussian kernel."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, ridge_regression

from ssl_exp.arrays import Codes, Distributions, Features, Scores
from ssl_exp.geometry.points import as_left_factor, as_right_factor

#: With more rows and more columns than this, least squares are approached in a few steps.
MOST_FOR_CHOLESKY = 1500
RIDGE_STEPS = 15
MOST_IN_DOUBLE_PRECISION = 50_000


@dataclass(frozen=True)
class Linear:
    """Coefficients of shape (n_features, n_classes), and an intercept for each class."""

    coefficients: NDArray[np.floating]
    intercepts: NDArray[np.floating]

    @classmethod
    def logistic(cls, X: Features, y: Codes, C: float) -> Self:
        with warnings.catch_warnings():
            # A member is judged on held-out labels, converged or not.
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "The number of unique classes")
            model = LogisticRegression(C=C).fit(X, y)
        sides = np.array([-0.5, 0.5] if len(model.classes_) == 2 else [1.0])
        return cls(model.coef_.T * sides, model.intercept_ * sides)

    @classmethod
    def ridge(cls, X: Features, targets: NDArray[np.floating], penalty: float) -> Self:
        """Least squares, which takes one factorization however many classes there are."""
        center, means = np.asarray(X.mean(axis=0)).ravel(), targets.mean(axis=0)
        if sparse.issparse(X):
            center[:] = 0
        else:
            X = X - center
        solver = "cholesky" if min(X.shape) <= MOST_FOR_CHOLESKY else "sparse_cg"
        found = ridge_regression(
            X, (targets - means).astype(X.dtype), penalty, solver=solver, max_iter=RIDGE_STEPS
        ).T
        return cls(found, means - center @ found)

    @property
    def precision(self) -> type:
        """In single precision, a row's last digits depend on the rows that it is sent with."""
        return np.float32 if self.coefficients.size > MOST_IN_DOUBLE_PRECISION else np.float64

    def scores(self, X: Features) -> Distributions:
        X = X if sparse.issparse(X) else X.astype(self.precision, copy=False)
        return X @ self.coefficients.astype(self.precision, copy=False) + self.intercepts

    def predict_proba(self, X: Features) -> Distributions:
        return softmax(self.scores(X).astype(float, copy=False), axis=1)

    def sharpened(self, factor: float) -> Self:
        return type(self)(float(factor) * self.coefficients, factor * self.intercepts)


@dataclass(frozen=True)
class Kernel:
    """A linear model of `exp(-|u - v|²)` between stretched rows and some of them, the landmarks.

    With `trend`, `u · v` is added, which carries a slope on beyond the labeled rows.
    """

    stretch: NDArray[np.float32]
    trend: bool
    landmarks: Features
    linear: Linear

    @classmethod
    def fit(
        cls,
        X: Features,
        landmarks: Features,
        stretch: Scores,
        fit_linear: Callable[[Features], Linear],
        trend: bool = False,
    ) -> Self:
        # Tiny factors are cut off, because subnormal numbers slow every product down.
        factors = np.where(stretch > 1e-6, stretch, 0).astype(np.float32)
        landmarks = landmarks * factors
        features, whitening = nystroem(X * factors, landmarks, trend)
        found = fit_linear(features)
        folded = Linear(whitening @ found.coefficients, found.intercepts)
        return cls(factors, trend, landmarks, folded)

    def predict_proba(self, X: Features) -> Distributions:
        rows, landmarks = (
            Z.astype(self.linear.precision, copy=False) for Z in (X * self.stretch, self.landmarks)
        )
        return self.linear.predict_proba(_kernel(rows, landmarks, self.trend))

    def sharpened(self, factor: float) -> Self:
        return replace(self, linear=self.linear.sharpened(factor))


def nystroem(X: Features, landmarks: Features, trend: bool = False) -> tuple[Features, Features]:
    """Features whose products approximate the kernel, and the map from the kernel to them."""
    exact = landmarks.astype(float)
    among = _kernel(exact, exact, trend)
    among[np.diag_indices_from(among)] *= 1 + 1e-3  # landmarks may coincide
    whitening = linalg.lapack.dtrtri(linalg.cholesky(among))[0].astype(np.float32)
    return _kernel(X, landmarks, trend).astype(np.float32, copy=False) @ whitening, whitening


def _kernel(X: Features, landmarks: Features, trend: bool) -> Features:
    precision = X.dtype.type
    exponents = as_left_factor(X, precision) @ -as_right_factor(landmarks, precision)
    gaussian = np.exp(np.clip(exponents, -30, 0, out=exponents), out=exponents)
    return np.add(gaussian, X @ landmarks.T, out=gaussian) if trend else gaussian
