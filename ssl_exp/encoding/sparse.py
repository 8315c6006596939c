"""The encoding of a sparse matrix, such as a LIBSVM file's."""

from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from ssl_exp.arrays import Features
from ssl_exp.encoding.matrix import unnamed_kinds


class SparseEncoder(TransformerMixin, BaseEstimator):
    """Keep the columns that the training rows use, and bring large ones to about [-1, 1].

    Parameters
    ----------
    first_index : int
        The file's index of the first column.
    scale : bool
        False leaves the values as they are.
    """

    def __init__(self, first_index: int = 1, scale: bool = True) -> None:
        self.first_index = first_index
        self.scale = scale

    @property
    def source_columns_(self) -> list[str]:
        return [str(index + self.first_index) for index in self.columns_]

    @property
    def kinds_(self) -> list[str]:
        return unnamed_kinds(len(self.columns_), is_sparse=True)

    def fit(self, X: Features, y: None = None) -> Self:
        X = _finite(X)
        sizes = pd.Series(np.abs(X.data)).groupby(X.indices)
        self.columns_ = sizes.size().index.to_numpy(np.intp)
        self.typical_ = np.where((sizes.max() > 1) & self.scale, sizes.median(), 0.0)
        return self

    def transform(self, X: Features) -> Features:
        X = _finite(X)
        X.resize(X.shape[0], max(X.shape[1], self.columns_.max(initial=0) + 1))
        X = X[:, self.columns_]
        typical = self.typical_[X.indices]
        large = typical > 0
        X.data[large] = np.arcsinh(X.data[large] / typical[large]) / 2
        X.sort_indices()
        return X


def _finite(X: Features) -> Features:
    X = sparse.csr_matrix(X, dtype=np.float64, copy=True)
    X.data[~np.isfinite(X.data)] = 0
    X.eliminate_zeros()
    return X
