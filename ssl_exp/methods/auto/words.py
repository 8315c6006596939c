"""Models of which words occur: which entries of a wide sparse row are positive."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Features, Scores
from ssl_exp.geometry.propagation import one_hot
from ssl_exp.methods.auto.kernel import Logistic

SMOOTHING = 0.3
EM_STEPS = 5


@dataclass(frozen=True)
class WordLogistic:
    logistic: Logistic

    @classmethod
    def fit(cls, X: Features, y: Codes, C: float) -> Self:
        return cls(Logistic.fit(_occurrences(X), y, C))

    def predict_proba(self, X: Features) -> Distributions:
        return self.logistic.predict_proba(_occurrences(X))


@dataclass(frozen=True)
class WordBayes:
    """Multinomial naive Bayes, fitted on class probabilities in place of classes."""

    log_rates: NDArray[np.float64]
    log_shares: Scores

    @classmethod
    def fit(cls, X: Features, distributions: Distributions) -> Self:
        counts = _occurrences(X).T @ distributions + SMOOTHING
        sizes = distributions.sum(axis=0) + SMOOTHING
        return cls(np.log(counts / counts.sum(axis=0)), np.log(sizes / sizes.sum()))

    def posterior(self, X: Features) -> Distributions:
        return softmax(_occurrences(X) @ self.log_rates + self.log_shares, axis=1)

    def predict_proba(self, X: Features) -> Distributions:
        """Words are not independent, so n of them count as the root of n."""
        words = _occurrences(X)
        lengths = np.maximum(words @ np.ones(words.shape[1]), 1)[:, None]
        return softmax(words @ self.log_rates / np.sqrt(lengths) + self.log_shares, axis=1)


def word_em(X: Features, y: Codes, shares: Scores) -> Distributions:
    """A few steps of Nigam's EM, which learn the words that no labeled row holds."""
    labeled, observed = y != UNLABELED, one_hot(y, len(shares))
    start = WordLogistic.fit(X[labeled], y[labeled], C=3).predict_proba(X)
    # Each class starts from its share of the rows, since a rare one is never the likeliest.
    ranks = start.argsort(axis=0, kind="stable").argsort(axis=0, kind="stable")
    distributions = (ranks >= (1 - shares) * len(y)).astype(float)
    for _ in range(EM_STEPS):
        distributions[labeled] = observed[labeled]
        model = WordBayes.fit(X, distributions)
        distributions = model.posterior(X)
    return model.predict_proba(X)


def _occurrences(X: Features) -> Features:
    return (X > 0).astype(np.float64)
