"""Columns on a common scale, learned from rows whether or not they have a label."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import ndtri

from ssl_exp.arrays import Features
from ssl_exp.memo import shared
from ssl_exp.methods.auto.sampling import at_most

SAMPLE = 20_000
KNOTS = 256
#: Sparse input with more columns, such as text, stays sparse and keeps its own scale.
MOST_COLUMNS_MADE_DENSE = 300


@dataclass(frozen=True)
class Scaling:
    """A rising map for each column.

    A two-valued column spans 1, so that a rare category stays a small influence. Any other column
    gets about the spread of a fair coin, as the mean of its standard score, which keeps distances,
    and its normal score, which tames heavy tails.

    Attributes
    ----------
    center, span : ndarray of shape (n_features,)
        The linear map; empty for wide sparse input, which is left as it is.
    curves : dict
        For each column with more than two values: its knots, and what they are mapped to.
    variances : ndarray of shape (n_features,)
        Of the scaled columns.
    """

    center: NDArray[np.float64]
    span: NDArray[np.float64]
    curves: dict[int, NDArray[np.float64]]
    variances: NDArray[np.float64]

    @classmethod
    def fit(cls, X: Features) -> Self:
        if is_wide_and_sparse(X):
            return cls(np.empty(0), np.empty(0), {}, np.empty(0))
        X = _dense(X)
        low, high = X.min(axis=0), X.max(axis=0)
        center, span = X.mean(axis=0), np.where(high > low, high - low, 1.0)
        many_valued = np.flatnonzero(((low < X) & (high > X)).any(axis=0))
        curves = {int(j): _curve((X[:, j] - center[j]) / span[j]) for j in many_valued}
        scaled = cls(center, span, curves, span).evened(X)
        return cls(center, span, curves, scaled.var(axis=0, dtype=np.float64))

    def evened(self, X: Features) -> Features:
        """The columns on the common scale."""
        if not len(self.center):
            # Built from its parts, so that the indices shrink to the 32 bits that trees need.
            return sparse.csr_matrix((X.data, X.indices, X.indptr), X.shape, np.float32, copy=True)
        scaled = self._ranged(X)
        for column, (knots, values) in self.curves.items():
            scaled[:, column] = np.interp(scaled[:, column], knots, values)
        return scaled.astype(np.float32)

    def views(self, X: Features) -> list[Features]:
        """The scales worth measuring distances on. Plain ranges suit columns of one unit."""
        if not len(self.center):
            return [sparse.csr_matrix(X)]
        return [self.evened(X).astype(np.float64), self._ranged(X)]

    def _ranged(self, X: Features) -> NDArray[np.float64]:
        return np.clip((_dense(X) - self.center) / self.span, -2, 2)


@shared
def fit_scaling(X: Features, seed: int) -> Scaling:
    return Scaling.fit(X[at_most(np.arange(X.shape[0]), SAMPLE, seed)])


def is_wide_and_sparse(X: Features) -> bool:
    return sparse.issparse(X) and X.shape[1] > MOST_COLUMNS_MADE_DENSE


def _dense(X: Features) -> NDArray[np.float64]:
    return X.toarray() if sparse.issparse(X) else X


def _curve(column: NDArray[np.float64]) -> NDArray[np.float64]:
    values, counts = np.unique(column, return_counts=True)
    normal = ndtri((np.cumsum(counts) - counts / 2) / len(column))

    def standard(scores: NDArray[np.float64]) -> NDArray[np.float64]:
        centered = scores - np.average(scores, weights=counts)
        return centered / np.sqrt(np.average(centered**2, weights=counts))

    mapped = (np.clip(standard(values), -4, 4) + standard(normal)) / 4
    knots = np.unique(np.linspace(0, len(values) - 1, KNOTS).round().astype(int))
    return np.stack([values[knots], mapped[knots]])
