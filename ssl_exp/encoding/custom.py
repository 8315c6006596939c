"""A user's own scikit-learn transformer as the encoder."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils import get_tags

from ssl_exp.arrays import Features
from ssl_exp.encoding.matrix import unnamed_kinds
from ssl_exp.encoding.table import TableEncoder, select_columns
from ssl_exp.errors import InputError, first_line


class CustomEncoder(TransformerMixin, BaseEstimator):
    """Give a transformer the input that it takes, and make a matrix of what it returns.

    Parameters
    ----------
    transformer : transformer
        It is given the table, or its text if it takes strings, as a vectorizer does. If it refuses
        the table, as one that takes only numbers does, it is given the output of `base`.
    base : transformer
        The data set's own encoder. It also knows how new rows are to be read.

    Attributes
    ----------
    input_ : {"table", "text", "numbers"}
    kinds_ : list of str of length n_features_out
        The transformer's own `kinds_`, if it has them.
    """

    def __init__(self, transformer: Any, base: Any) -> None:
        self.transformer = transformer
        self.base = base

    @property
    def feature_names_in_(self) -> Any:
        return self.base_.feature_names_in_

    def fit(self, X: Any, y: None = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: None = None) -> Features:
        name = type(self.transformer).__name__
        if not (hasattr(self.transformer, "fit") and hasattr(self.transformer, "transform")):
            raise InputError(f"The encoder {name} is no transformer: it needs fit and transform.")
        self.base_, self.medians_ = clone(self.base).fit(X), {}
        if isinstance(X, pd.DataFrame):
            self.medians_ = self._table(X).select_dtypes("number").dropna(axis=1).median().to_dict()
        refusals = {}
        for form in self._inputs(X):
            self.input_ = form
            try:
                self.transformer_ = clone(self.transformer, safe=False).fit(self._given(X))
                encoded = self.transform(X)
            except (ValueError, TypeError) as error:
                refusals[f"given the {form}: {first_line(error).rstrip('.')}"] = error
            else:
                kinds = getattr(self.transformer_, "kinds_", None)
                unnamed = unnamed_kinds(encoded.shape[1], sparse.issparse(encoded))
                self.kinds_ = unnamed if kinds is None else list(kinds)
                return encoded
        raise InputError(
            f"The encoder {name}, which is fitted without labels, failed {'; and '.join(refusals)}."
        ) from next(iter(refusals.values()))

    def transform(self, X: Any) -> Features:
        output = self.transformer_.transform(self._given(X))
        if sparse.issparse(output):
            encoded = sparse.csr_matrix(output, dtype=np.float64)
        else:
            encoded = np.ascontiguousarray(output, dtype=np.float64)
        if encoded.ndim != 2 or encoded.shape[0] != X.shape[0]:
            raise InputError(f"The encoder made {X.shape[0]:,} rows into shape {encoded.shape}.")
        if not np.isfinite(encoded.data if sparse.issparse(encoded) else encoded).all():
            raise InputError(
                "The encoder returned blanks or infinite numbers (SimpleImputer can fill blanks)."
            )
        return encoded

    def _inputs(self, X: Any) -> list[str]:
        if not isinstance(X, pd.DataFrame):
            return ["numbers"]
        first = getattr(self.transformer, "steps", [(None, self.transformer)])[0][1]
        tags = get_tags(first).input_tags if isinstance(first, BaseEstimator) else None
        if tags and tags.string and not tags.two_d_array:
            if not getattr(self.base, "text_columns", None):
                raise InputError("The encoder takes text: name a column of it with dataset.text.")
            return ["text"]
        return ["table", "numbers"]

    def _given(self, X: Any) -> Any:
        if self.input_ == "numbers":
            return self.base_.transform(X)
        table = self._table(X)
        if self.input_ == "text":
            return [" ".join(row) for row in table[self.base_.text_columns].to_numpy()]
        # The transformer saw no blanks in these columns, and may be unable to take any.
        return table.fillna(self.medians_)

    def _table(self, X: pd.DataFrame) -> pd.DataFrame:
        if isinstance(self.base_, TableEncoder):
            return pd.DataFrame(self.base_.read(X))
        return select_columns(X, list(getattr(self.base_, "feature_names_in_", X.columns)))


def base_of(encoder: BaseEstimator) -> BaseEstimator:
    """The fitted encoder that knows the data set's columns, and how their values are spelled."""
    return encoder.base_ if isinstance(encoder, CustomEncoder) else encoder
