"""A data set as read, before any split or encoding."""

import functools
from dataclasses import dataclass

import pandas as pd
from sklearn.base import BaseEstimator

from ssl_exp.arrays import Codes
from ssl_exp.memo import fingerprint


@dataclass(frozen=True, eq=False)
class Table:
    """What a data set's loader returns.

    Attributes
    ----------
    features : DataFrame, or CSR matrix, of shape (n_rows, n_columns)
    codes : ndarray of shape (n_rows,)
        Each row's index into `classes`; UNLABELED where the target is blank.
    classes : tuple of str
        With two classes, the positive one is last.
    encoder : transformer
        Not fitted. It turns rows of `features` into a float64 array or a CSR matrix. Once fitted,
        its `source_columns_`, if it has one, names the input column behind each output column.
    notes : tuple of str
        A few lines that say how the table was read.
    """

    features: pd.DataFrame
    codes: Codes
    classes: tuple[str, ...]
    encoder: BaseEstimator
    notes: tuple[str, ...] = ()

    @functools.cached_property
    def key(self) -> str:
        """A digest of the content, and of how it is to be encoded."""
        content = self.features
        if isinstance(content, pd.DataFrame):
            rows = pd.util.hash_pandas_object(content, index=False).to_numpy()
            content = ([str(name) for name in content.columns], rows)
        encoding = (type(self.encoder).__name__, repr(self.encoder.get_params()))
        return fingerprint(content, self.codes, self.classes, encoding)
