"""The LIBSVM format: a label, then `index:value` pairs."""

import io
import re
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from ssl_exp.arrays import Features
from ssl_exp.data.limits import check_limit
from ssl_exp.errors import InputError

LABEL, PAIRS = "label", "features"
_LINE = re.compile(r"\s*([^\s:,;]+(\s+|$))?(qid:\d+\s+)?(\d+:[-+.\deE]+(\s+|$))*")


def is_libsvm(text: str) -> bool:
    lines = [line.partition("#")[0] for line in text[:1_000_000].splitlines()[:20]]
    whole = lines[:-1] if len(text) > 1_000_000 and len(lines) > 1 else lines
    return any(":" in line for line in whole) and all(map(_LINE.fullmatch, whole))


def read_libsvm(text: str) -> pd.DataFrame:
    """Each line's label, which may be absent, and the rest of it."""
    check_limit("rows", text.count("\n") - 1)
    lines = pd.Series(text.splitlines(), dtype="str").str.strip()
    lines.index += 1
    lines = lines[(lines != "") & ~lines.str.startswith("#")]
    parts = lines.str.extract(r"^(?:([^\s:]+)(?:\s+|$))?(.*)").fillna("")
    return parts.set_axis([LABEL, PAIRS], axis=1)


def to_matrix(pairs: pd.Series, first_index: int | None = None) -> tuple[Features, int]:
    """The CSR matrix, and the index of its first column: 1, unless the file uses 0."""
    from sklearn.datasets import load_svmlight_file

    content = "\n".join("0 " + pairs).encode()
    try:
        matrix = load_svmlight_file(io.BytesIO(content), zero_based=True)[0]
    except (ValueError, OverflowError) as error:
        raise InputError(f"The file is not valid LIBSVM: {error}") from error
    check_limit("sparse columns", matrix.shape[1])
    if first_index is None:
        first_index = int(not (matrix.indices == 0).any())
    return sparse.csr_matrix(matrix[:, first_index:]), first_index


class SparseEncoder(TransformerMixin, BaseEstimator):
    """Keep the columns that the training rows use, and bring large ones to about [-1, 1].

    Parameters
    ----------
    first_index : int
        The file's index of the first column.
    """

    def __init__(self, first_index: int = 1) -> None:
        self.first_index = first_index

    def fit(self, X: Features, y: None = None) -> Self:
        X = _finite(X)
        sizes = pd.Series(np.abs(X.data)).groupby(X.indices)
        self.columns_ = sizes.size().index.to_numpy(np.intp)
        self.typical_ = np.where(sizes.max() > 1, sizes.median(), 0.0)
        self.source_columns_ = [str(index + self.first_index) for index in self.columns_]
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
