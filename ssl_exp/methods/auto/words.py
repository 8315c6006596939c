"""Models of wide sparse rows, such as the words of texts."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from ssl_exp.arrays import Distributions, Features, Rows, Scores
from ssl_exp.methods.auto.linear import Linear

SMOOTHING = 0.3


@dataclass(frozen=True)
class WordLinear:
    """A linear model of the few `columns` that labeled rows use, or of whether those occur."""

    linear: Linear
    columns: Rows
    binary: bool

    def predict_proba(self, X: Features) -> Distributions:
        used = X[:, self.columns]
        return self.linear.predict_proba(occurrences(used) if self.binary else used)

    def sharpened(self, factor: float) -> Self:
        return replace(self, linear=self.linear.sharpened(factor))


@dataclass(frozen=True)
class WordBayes:
    """Multinomial naive Bayes of which words occur, fitted on class probabilities."""

    log_rates: NDArray[np.float64]
    log_shares: Scores

    @classmethod
    def fit(cls, present: Features, distributions: Distributions) -> Self:
        """`present` holds occurrences, here and in `posterior`."""
        counts = present.T @ distributions + SMOOTHING
        sizes = distributions.sum(axis=0) + SMOOTHING
        return cls(np.log(counts / counts.sum(axis=0)), np.log(sizes / sizes.sum()))

    def posterior(self, present: Features) -> Distributions:
        return softmax(present @ self.log_rates + self.log_shares, axis=1)

    def predict_proba(self, X: Features) -> Distributions:
        """Words are not independent, so n of them count as the root of n."""
        words = occurrences(X)
        lengths = np.maximum(words @ np.ones(words.shape[1]), 1)[:, None]
        return softmax(words @ self.log_rates / np.sqrt(lengths) + self.log_shares, axis=1)


def occurrences(X: Features) -> Features:
    return type(X)(((X.data > 0).astype(float), X.indices, X.indptr), X.shape)
