"""The encoding of the named data sets."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin

from ssl_exp.cells.values import to_numbers


class UnitRangeEncoder(TransformerMixin, BaseEstimator):
    """Scale numbers to [0, 1] on the training rows; one-hot encode text, without its first level.

    A missing number becomes the training median, and an unknown level the first one. With
    `scale=False`, numbers stay as they are.
    """

    def __init__(self, scale: bool = True) -> None:
        self.scale = scale

    @property
    def kinds_(self) -> list[str]:
        return ["number" if name in self.numbers_ else "category" for name in self.source_columns_]

    def fit(self, X: pd.DataFrame, y: None = None) -> Self:
        numbers = X.select_dtypes("number")
        self.feature_names_in_ = np.array(X.columns, dtype=object)
        self.numbers_ = list(numbers.columns)
        self.median_ = numbers.median().to_numpy(np.float64)
        low = numbers.min().to_numpy(np.float64)
        span = numbers.max().to_numpy(np.float64) - low
        self.low_ = np.where(self.scale, low, 0.0)
        self.span_ = np.where(self.scale & (span > 0), span, 1.0)
        self.levels_ = {name: sorted(X[name].unique())[1:] for name in X if name not in numbers}
        one_hot = [name for name, levels in self.levels_.items() for _ in levels]
        self.source_columns_ = self.numbers_ + one_hot
        return self

    def transform(self, X: pd.DataFrame) -> NDArray[np.float64]:
        numbers = X[self.numbers_]
        if numbers.select_dtypes("number").shape != numbers.shape:
            numbers = numbers.apply(to_numbers)
        numbers = numbers.to_numpy(np.float64)
        scaled = (np.where(np.isnan(numbers), self.median_, numbers) - self.low_) / self.span_
        one_hot = [X[name].isin([level]) for name in self.levels_ for level in self.levels_[name]]
        return np.ascontiguousarray(np.column_stack([scaled, *one_hot]))
