"""Multinomial naive Bayes."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ssl_exp.arrays import Distributions, Features

#: The imagined count of every column in every component, as a share of a usual non-zero value.
SMOOTHING = 0.05


class Multinomials:
    """One component for each class. Every array of rows has the components first."""

    def __init__(self, X: Features) -> None:
        entries = sparse.csr_array(X)
        self.signed = np.unique(entries.indices[entries.data < 0])
        magnitudes = np.abs(entries.data[entries.data != 0])
        self.smoothing = SMOOTHING * (float(magnitudes.mean()) if len(magnitudes) else 1.0)

    def prepare(self, X: Features) -> Features:
        """Counts cannot be negative, so a column's negative part is a column of its own."""
        X = sparse.csr_array(X)
        if X.data.min(initial=0) >= 0 and not len(self.signed):
            return X
        return sparse.hstack([X.maximum(0), (-X[:, self.signed]).maximum(0)], format="csr")

    def maximize(self, prepared: Features, responsibilities: Distributions) -> None:
        counts = np.ascontiguousarray(responsibilities @ prepared) + self.smoothing
        self.log_rates = np.log(counts / counts.sum(axis=1, keepdims=True))

    def log_densities(self, prepared: Features) -> NDArray[np.float64]:
        """log p(row | class), up to a term that is the same for all classes."""
        return np.ascontiguousarray((prepared @ self.log_rates.T).T)

    def log_prior(self) -> float:
        return float(self.smoothing * self.log_rates.sum())
