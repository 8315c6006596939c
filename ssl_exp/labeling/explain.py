"""Why rows get their labels: the columns that matter, and the nearest labeled rows."""

import numpy as np
import pandas as pd
from scipy import sparse

from ssl_exp.arrays import Features, Mask, Rows
from ssl_exp.encoding.matrix import Matrix
from ssl_exp.geometry.neighbors import nearest_neighbors
from ssl_exp.learning.classify import Fitted

SHUFFLED_ROWS, SHUFFLED_COLUMNS = 120, 20
NEAREST = 3


def column_importance(fitted: Fitted, train: Matrix, seed: int) -> pd.Series:
    """How far shuffling each of the table's columns moves the probabilities, as shares of 1.

    Of many columns, only those that correlate most with the probabilities are tried.
    """
    sources = pd.Series(train.source_columns, dtype=object)
    if sources.nunique() < 2:
        return pd.Series(1.0, index=sources.unique())
    generator = np.random.default_rng(seed)
    X = train.X[generator.permutation(train.X.shape[0])[: 5 * SHUFFLED_ROWS]]
    usual = fitted.probabilities(X)
    squares = X.multiply(X) if sparse.issparse(X) else X**2
    variances = np.asarray(squares.mean(axis=0)).ravel() - np.asarray(X.mean(axis=0)).ravel() ** 2
    links = np.abs(X.T @ (usual - usual.mean(axis=0))).max(axis=1) / np.sqrt(
        np.abs(variances) + 1e-9
    )
    names = pd.Series(links).groupby(sources).max().nlargest(SHUFFLED_COLUMNS).index
    X, usual = X[:SHUFFLED_ROWS], usual[:SHUFFLED_ROWS]
    others = X[generator.permutation(X.shape[0])]
    shuffled = [_swapped(X, others, (sources == name).to_numpy()) for name in names]
    stacked = sparse.vstack(shuffled, format="csr") if sparse.issparse(X) else np.vstack(shuffled)
    moved = np.abs(fitted.probabilities(stacked).reshape(len(names), *usual.shape) - usual)
    influence = pd.Series(moved.sum(axis=(1, 2)), index=names).sort_values(ascending=False)
    return influence / max(influence.sum(), 1e-12)


def _swapped(X: Features, others: Features, columns: Mask) -> Features:
    if not sparse.issparse(X):
        return np.where(columns, others, X)
    return sparse.csr_matrix(X.multiply(~columns) + others.multiply(columns))


def nearest_labeled(train: Matrix, labeled: Mask, rows: Rows) -> Rows:
    """Of shape (len(rows), up to 3), nearest first. A labeled row is not its own neighbor."""
    known, X = np.flatnonzero(labeled), train.X
    if "embedding" in train.kinds and "words" in train.kinds:  # it stands for them, and is dense
        X = X[:, np.array(train.kinds) != "words"].toarray()
    count = max(min(NEAREST, len(known) - 1), 0)
    found = known[nearest_neighbors(X[known], min(count + 1, len(known)), queries=X[rows])[1]]
    order = np.argsort(found == rows[:, None], axis=1, kind="stable")
    return np.take_along_axis(found, order, axis=1)[:, :count]
