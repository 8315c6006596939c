"""Encoded rows."""

import functools
from dataclasses import dataclass

from sklearn.base import BaseEstimator

from ssl_exp.arrays import Features, Mask
from ssl_exp.memo import fingerprint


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
        sources, kinds = (getattr(encoder, name, ()) for name in ("source_columns_", "kinds_"))
        return cls(X, tuple(sources), tuple(kinds))

    @functools.cached_property
    def key(self) -> str:
        return fingerprint(self.X, "\n".join(self.source_columns), " ".join(self.kinds))

    def take(self, rows: Mask) -> Features:
        return self.X if rows.all() else self.X[rows]
