"""The columns of each kind, on the scales that the models read. No label is used here."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ssl_exp.arrays import Features, Rows, Scores
from ssl_exp.encoding.matrix import MOST_SPARSE_NUMBERS, unnamed_kinds
from ssl_exp.encoding.scaling import fit_scale, scale
from ssl_exp.errors import InputError
from ssl_exp.geometry.points import squared_norms
from ssl_exp.memo import shared
from ssl_exp.methods.auto.sampling import some_rows

SAMPLE = 20_000
KNOTS = 256
KINDS = ("number", "category", "embedding", "words")

#: The same rows as "scaled" and "ranged" (numbers and categories), "embedding" and "words".
Views = dict[str, Features]


@dataclass(frozen=True)
class Scaling:
    """A rising map for each column of numbers or categories.

    A two-valued column spans 1, so that a rare category stays a small influence. Any other column
    gets the encoder's scale, with the spread of a fair coin.

    Attributes
    ----------
    center, span : ndarray of shape (n_features,)
        The map to plain ranges.
    curves : dict
        For each column with more than two values: its knots, and what they are mapped to.
    variances : ndarray of shape (n_features,)
        Of the scaled columns.
    """

    center: Scores
    span: Scores
    curves: dict[int, NDArray[np.float64]]
    variances: Scores

    @classmethod
    def fit(cls, X: Features) -> Self:
        low, high = X.min(axis=0), X.max(axis=0)
        center, span = X.mean(axis=0), np.where(high > low, high - low, 1.0)
        many_valued = np.flatnonzero(((low < X) & (high > X)).any(axis=0))
        curves = {int(j): _curve((X[:, j] - center[j]) / span[j]) for j in many_valued}
        scaled = cls(center, span, curves, span).views(X)["scaled"]
        return cls(center, span, curves, scaled.var(axis=0, dtype=np.float64))

    def views(self, X: Features) -> Views:
        """Plain ranges suit columns that share a unit, such as pixels."""
        ranged = np.clip((X - self.center) / self.span, -2, 2)
        scaled = ranged.astype(np.float32)
        for column, (knots, values) in self.curves.items():
            scaled[:, column] = np.interp(ranged[:, column], knots, values)
        return {"scaled": scaled, "ranged": ranged}


@dataclass(frozen=True)
class ViewLayout:
    """Which columns make which view.

    Attributes
    ----------
    columns : dict
        The positions of the "table", "embedding" and "words" columns, for those that there are.
    scaling : Scaling or None
        Of the table's columns.
    center : ndarray or None
        The mean embedding.
    """

    columns: dict[str, Rows]
    scaling: Scaling | None = None
    center: Scores | None = None

    def views(self, X: Features) -> Views:
        views: Views = {}
        if self.scaling:
            views |= self.scaling.views(_dense(_take(X, self.columns["table"])))
        if self.center is not None:
            vectors = _dense(_take(X, self.columns["embedding"])) - self.center
            views["embedding"] = directions(vectors).astype(np.float32)
        if "words" in self.columns:
            words = sparse.csr_matrix(_take(X, self.columns["words"]))
            # Built from its parts, so that the indices shrink to 32 bits.
            parts = (words.data.astype(np.float32), words.indices, words.indptr)
            views["words"] = sparse.csr_matrix(parts, words.shape, copy=True)
        return views


def kinds_of(X: Features, kinds: Sequence[str] | None) -> tuple[str, ...]:
    found = tuple(unnamed_kinds(X.shape[1], sparse.issparse(X)) if kinds is None else kinds)
    if len(found) != X.shape[1] or not set(found) <= set(KINDS):
        raise InputError(
            f"kinds must give one of {', '.join(KINDS)} for each of the {X.shape[1]:,} columns."
        )
    return found


@shared
def fit_layout(X: Features, kinds: tuple[str, ...], seed: int) -> ViewLayout:
    """Sparse columns that are too many to be made dense get the models that words get."""
    block = np.array(kinds, dtype="U9")
    for kind in ("number", "category"):
        own = block == kind
        stay_sparse = sparse.issparse(X) and own.sum() > MOST_SPARSE_NUMBERS
        block[own] = "words" if stay_sparse else "table"
    columns = {str(name): np.flatnonzero(block == name) for name in np.unique(block)}
    sample, scaling, center = some_rows(X, SAMPLE, seed), None, None
    if "table" in columns:
        scaling = Scaling.fit(_dense(_take(sample, columns["table"])))
    if "embedding" in columns:
        center = np.asarray(sample.mean(axis=0)).ravel()[columns["embedding"]]
    return ViewLayout(columns, scaling, center)


def rows_of(views: Views, rows: Rows) -> Views:
    return {name: view[rows] for name, view in views.items()}


def directions(X: Features) -> Features:
    """Dense rows at unit length; a row of zeros stays so."""
    return X / np.maximum(np.sqrt(squared_norms(X)), 1e-12)[:, None]


def _take(X: Features, columns: Rows) -> Features:
    if len(columns) == X.shape[1]:
        return X
    is_run = columns[-1] - columns[0] + 1 == len(columns)
    return X[:, columns[0] : columns[-1] + 1] if is_run else X[:, columns]


def _dense(X: Features) -> NDArray[np.float64]:
    return X.toarray() if sparse.issparse(X) else X


def _curve(column: Scores) -> NDArray[np.float64]:
    values = np.unique(column)
    knots = values[np.unique(np.linspace(0, len(values) - 1, KNOTS).round().astype(int))]
    return np.stack([knots, scale(knots, *fit_scale(column)) / 2])
