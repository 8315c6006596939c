"""Encoded rows."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from ssl_exp.arrays import Features, Mask
from ssl_exp.memo import fingerprint

#: Sparse columns that come without kinds are taken for words if there are more than this many.
MOST_SPARSE_NUMBERS = 300


@dataclass(frozen=True, eq=False)
class Matrix:
    """Encoded rows, and what the encoder says of each of their columns, if it says anything.

    Attributes
    ----------
    X : ndarray or CSR matrix of shape (n_rows, n_features)
    source_columns : tuple of str
        The table's column behind each column.
    kinds : tuple of str
        Of each column: "number", "category", "words" or "embedding".
    """

    X: Features
    source_columns: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()

    @classmethod
    def of(cls, X: Features, encoder: BaseEstimator) -> "Matrix":
        kinds = getattr(encoder, "kinds_", None) or unnamed_kinds(X.shape[1], sparse.issparse(X))
        return cls(X, tuple(getattr(encoder, "source_columns_", ())), tuple(kinds))

    @functools.cached_property
    def key(self) -> str:
        return fingerprint(self.X, "\n".join(self.source_columns), " ".join(self.kinds))

    def take(self, rows: Mask) -> Features:
        return self.X if rows.all() else self.X[rows]


def unnamed_kinds(n_columns: int, is_sparse: bool) -> list[str]:
    """The kinds of a matrix that was made elsewhere, such as a LIBSVM file's."""
    return ["words" if is_sparse and n_columns > MOST_SPARSE_NUMBERS else "number"] * n_columns


def columns_of(X: Features, kinds: Sequence[str], *wanted: str) -> Features:
    """The columns of the wanted kinds: an array, unless there are words among them."""
    kept = [position for position, kind in enumerate(kinds) if kind in wanted]
    is_run = bool(kept) and kept[-1] - kept[0] + 1 == len(kept)
    part = X[:, kept[0] : kept[-1] + 1] if is_run else X[:, kept]
    if not sparse.issparse(part):
        return np.ascontiguousarray(part)
    return part if "words" in wanted and "words" in kinds else part.toarray()
