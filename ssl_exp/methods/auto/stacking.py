"""The weights of several models, by their record on held-out labels.

Every fit has a prior, so a handful of labels moves it a little.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.optimize import minimize

from ssl_exp.arrays import Codes, Distributions, Features, Mask, Rows, Scores
from ssl_exp.geometry.propagation import one_hot
from ssl_exp.learning.calibration import LEAST_LIFT, Pool, StackedProbabilities


@dataclass(frozen=True)
class HeldOut:
    """The labels that were held out, fold after fold.

    Attributes
    ----------
    rows, y, fold : ndarray of shape (n_held_out,)
    sampled : ndarray of shape (n_held_out,)
        Not queried. Only these calibrate.
    """

    rows: Rows
    y: Codes
    fold: Codes
    sampled: Mask

    @classmethod
    def of(cls, folds: list[Rows], y: Codes, queried: Mask) -> Self:
        rows = np.concatenate([np.zeros(0, np.intp), *folds])
        fold = np.repeat(np.arange(len(folds)), [len(fold) for fold in folds])
        return cls(rows, y[rows], fold, ~queried[rows])

    @property
    def folds(self) -> list[Mask]:
        return [self.fold == fold for fold in np.unique(self.fold)]

    def calibration(self, probabilities: Distributions, used: Mask, shares: Scores) -> Pool:
        used = used & self.sampled
        return Pool.fit(probabilities[used, :, None], one_hot(self.y[used], len(shares)), shares)

    def cross_fitted(
        self, stacked: Callable[[Mask], Distributions], shares: Scores
    ) -> tuple[Distributions, Distributions]:
        """Each label's probabilities before and after calibration, both fitted on other folds.

        `stacked(used)` gives those of all labels, with weights that are fitted on the `used` ones.
        """
        raw, calibrated = np.zeros((2, len(self.y), len(shares)))
        for own in self.folds:
            found = stacked(~own)
            raw[own] = found[own]
            calibrated[own] = self.calibration(found, ~own, shares).combine(found[own, :, None])
        return raw, calibrated

    def by_row(self, probabilities: Distributions, n_rows: int) -> Features:
        """Each label's probabilities in its row of a sparse array, as most rows have none."""
        labels = np.arange(len(self.y))
        places = (np.ones(len(labels)), (self.rows, labels))
        return sparse.csr_array(places, (n_rows, len(self.y))) @ sparse.csr_array(probabilities)

    def losses(self, probabilities: Distributions) -> Scores:
        return -np.log(probabilities[np.arange(len(self.y)), self.y] + 1e-12)


def mixture_weights(probabilities: StackedProbabilities, y: Codes) -> Scores:
    """The average that makes `y` likeliest, after crediting each source with one row (by EM)."""
    likelihoods = probabilities[np.arange(len(y)), y] + 1e-9
    weights = np.full(probabilities.shape[2], 1 / probabilities.shape[2])
    for _ in range(200):
        credit = weights * ((1 / (likelihoods @ weights)) @ likelihoods) + 1
        weights = credit / credit.sum()
    return weights


def exponents(
    logs: StackedProbabilities,
    truth: Distributions,
    offsets: Scores,
    means: ArrayLike,
    deviations: ArrayLike,
) -> Scores:
    """The likeliest non-negative `w` in `softmax(logs @ w + offsets)`, under a Gaussian prior."""
    flat = logs.reshape(-1, logs.shape[2])
    observed, means = truth.ravel() @ flat, np.broadcast_to(means, logs.shape[2])

    def cost(weights: Scores) -> tuple[float, Scores]:
        scores = (flat @ weights).reshape(truth.shape) + offsets
        top = scores.max(axis=1, keepdims=True)
        odds = np.exp(scores - top)
        totals, pull = odds.sum(axis=1, keepdims=True), (weights - means) / deviations
        loss = np.sum(np.log(totals) + top) - observed @ weights + pull @ pull / 2
        return loss, (odds / totals).ravel() @ flat - observed + pull / deviations

    bounds = [(0, 20)] * len(means)
    return minimize(cost, means, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-6).x


def product(
    probabilities: StackedProbabilities,
    truth: Distributions,
    shares: Scores,
    means: ArrayLike,
    deviations: ArrayLike,
) -> Pool:
    """A weighted product of the sources, in which independent evidence adds up."""
    logs = np.log(probabilities / shares[:, None] + LEAST_LIFT)
    found = exponents(logs, truth, np.log(shares), means, deviations)
    return Pool(shares, np.tile(found, (len(shares), 1)), np.zeros(len(shares)))
