"""Squared distances between many rows at once, by matrix products and up to a known rounding."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ssl_exp.arrays import Features, Rows, Scores
from ssl_exp.geometry.points import as_left_factor, squared_norms, unit_frame

#: A sparse column that is filled in this share of the rows is multiplied faster as a dense one.
FULL_SHARE = 1 / 10


class SquaredDistances:
    """From rows of `queries` to rows of `X`, in an arbitrary unit.

    Position `len(X)` is a row far from everything, which serves as padding.

    Attributes
    ----------
    slack : ndarray of shape (n_queries,)
    rounding : float
        Bounds of the absolute and the relative error.
    """

    def __init__(self, X: Features, queries: Features, dtype: type = np.float32) -> None:
        rows, askers = _split(X, queries)
        center, scale = unit_frame(rows.dense)
        if rows.rest is not None:
            scale = max(scale, np.abs(rows.rest.data).max(initial=0))
        rows = rows.framed(center, scale)
        askers = rows if queries is X else askers.framed(center, scale)
        norms = askers.squared_norms()
        dtype = dtype if norms.max() < 1e24 else np.float64
        limits = np.finfo(dtype)
        self.rounding = float(limits.eps * np.sqrt(len(center) + 2))
        self.slack = 16 * self.rounding * norms + limits.tiny
        self._left = as_left_factor(askers.dense, dtype)
        self._left[:, -2] = norms
        self._right: NDArray[Any] = np.zeros((X.shape[0] + 1, len(center) + 2), dtype)
        np.multiply(rows.dense, -2, out=self._right[:-1, :-2])
        self._right[:-1, -2] = 1
        self._right[:, -1] = np.append(rows.squared_norms(), limits.max / 4)
        self._rests = None
        if rows.rest is not None:
            self._rests = askers.rest.astype(dtype), -2 * rows.rest.astype(dtype)
            self._rests[1].resize(X.shape[0] + 1, rows.rest.shape[1])

    def to(self, rows: Rows) -> Callable[[Rows], NDArray[Any]]:
        """A function from positions of queries to an array of shape (n_positions, len(rows))."""
        right = self._right[rows].T
        if self._rests is None:
            return lambda queries: self._left[queries] @ right
        left_rest, right_rest = self._rests[0], self._rests[1][rows].T.tocsr()

        def squared(queries: Rows) -> NDArray[Any]:
            return (left_rest[queries] @ right_rest) + self._left[queries] @ right

        return squared


class _Split(NamedTuple):
    """Rows as their well-filled columns and, if they are sparse, the other columns."""

    dense: NDArray[np.float64]
    rest: Features = None

    def framed(self, center: Scores, scale: float) -> "_Split":
        dense = self.dense - center
        dense /= scale
        return _Split(dense, None if self.rest is None else self.rest / scale)

    def squared_norms(self) -> Scores:
        return squared_norms(self.dense) + (0 if self.rest is None else squared_norms(self.rest))


def _split(X: Features, queries: Features) -> tuple[_Split, _Split]:
    if not sparse.issparse(X):
        return _Split(X), _Split(queries)
    filled = np.bincount(X.indices, minlength=X.shape[1])
    full = filled >= FULL_SHARE * X.shape[0]
    full[filled.argmax()] = True
    rows = _Split(X[:, full].toarray(), X[:, ~full])
    return rows, rows if queries is X else _Split(queries[:, full].toarray(), queries[:, ~full])
