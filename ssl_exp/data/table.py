"""A data set as read, before any split or encoding."""

import functools
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from ssl_exp.arrays import Codes, Features, Rows
from ssl_exp.components import build
from ssl_exp.encoding.matrix import Matrix
from ssl_exp.encoding.options import new_encoder
from ssl_exp.memo import fingerprint
from ssl_exp.settings import Settings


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
    groups : ndarray of shape (n_rows,), optional
        Rows with the same number stay together in splits and folds.
    is_random_sample : bool
        Whether the user knows that the labeled rows are a random sample.
    n_added_unlabeled, n_added_test : int
        How many of the last rows came from `dataset.unlabeled_path` and, after those, from
        `dataset.test_path`.
    """

    features: pd.DataFrame
    codes: Codes
    classes: tuple[str, ...]
    encoder: BaseEstimator
    notes: tuple[str, ...] = ()
    groups: Codes | None = None
    is_random_sample: bool = False
    n_added_unlabeled: int = 0
    n_added_test: int = 0

    @functools.cached_property
    def key(self) -> str:
        """A digest of the content, and of how it is to be encoded."""
        content = self.features
        if isinstance(content, pd.DataFrame):
            content = content.copy(deep=False)
            for at in np.flatnonzero(content.dtypes == "object"):
                content.isetitem(at, content.iloc[:, at].map(_hashable))
            rows = pd.util.hash_pandas_object(content, index=False).to_numpy()
            content = ([str(name) for name in content.columns], rows)
        encoding = (type(self.encoder).__name__, repr(self.encoder.get_params()))
        added = (self.n_added_unlabeled, self.n_added_test)
        # Left out where there are none, so that stored runs are still recognized.
        extra = [added] if any(added) else []
        return fingerprint(content, self.codes, self.classes, encoding, self.groups, *extra)


def _hashable(cell: object) -> object:
    return fingerprint(cell) if isinstance(cell, np.ndarray) else cell


def load_table(dataset: Settings, frame: pd.DataFrame | None = None) -> Table:
    """A `frame` stands in for the file that `dataset.path` would name."""
    return build(dataset if frame is None else {**dataset, "path": frame}, seed=0)


def raw_rows(table: Table, rows: Rows) -> Features:
    features = table.features
    return features.iloc[rows] if isinstance(features, pd.DataFrame) else features[rows]


def fit_encoder(table: Table, rows: Rows, settings: Settings) -> tuple[BaseEstimator, Matrix]:
    """The encoder fitted on `rows`, and those rows encoded."""
    encoder = new_encoder(table.encoder, settings, seed=0)
    return encoder, Matrix.of(encoder.fit_transform(raw_rows(table, rows)), encoder)
