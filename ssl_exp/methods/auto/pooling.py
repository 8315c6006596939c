"""From several opinions to one calibrated probability, by their record on held-out labels.

Both fits have a prior, so a handful of labels moves them a little, and none leaves them at it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from ssl_exp.arrays import Codes, Distributions, Scores

#: (n_rows, n_classes, n_sources): what each source says of each row.
Opinions = NDArray[np.float64]

#: The prior mean and deviation of the committee's exponent. An average is too timid, hence above 1.
COMMITTEE_PRIOR = (1.2, 0.3)
#: The same for any further source: of no use, until the labels show otherwise.
NEWCOMER_PRIOR = (0.0, 1.0)
BIAS_DEVIATION = 0.5
#: No source may call a class less than this fraction as likely as its share.
LEAST_LIFT = 1e-3


def mixture_weights(opinions: Opinions, y: Codes) -> Scores:
    """The average that makes `y` likeliest, after crediting each source with one row (by EM)."""
    likelihoods = opinions[np.arange(len(y)), y] + 1e-9
    weights = np.full(opinions.shape[2], 1 / opinions.shape[2])
    for _ in range(200):
        credit = weights * ((1 / (likelihoods @ weights)) @ likelihoods) + 1
        weights = credit / credit.sum()
    return weights


@dataclass(frozen=True)
class Pool:
    """`shares * exp(biases) * product((opinion / shares) ** exponent)`, normalized.

    The first source is the committee. With no other, this is Platt's calibration.

    Attributes
    ----------
    shares, biases : ndarray of shape (n_classes,)
    exponents : ndarray of shape (n_sources,)
    """

    shares: Scores
    exponents: Scores
    biases: Scores

    @classmethod
    def fit(cls, opinions: Opinions, y: Codes, shares: Scores) -> Self:
        _, n_classes, n_sources = opinions.shape
        priors = [COMMITTEE_PRIOR] + [NEWCOMER_PRIOR] * (n_sources - 1)
        means, deviations = np.array(priors + [(0, BIAS_DEVIATION)] * n_classes).T
        lifts, truth = _log_lifts(opinions, shares), np.eye(n_classes)[y]

        def cost(theta: Scores) -> tuple[float, Scores]:
            logs = log_softmax(lifts @ theta[:n_sources] + theta[n_sources:] + np.log(shares), 1)
            errors, pull = np.exp(logs) - truth, (theta - means) / deviations
            slope = np.concatenate([np.einsum("nc,ncs->s", errors, lifts), errors.sum(axis=0)])
            return pull @ pull / 2 - np.sum(logs * truth), slope + pull / deviations

        bounds = [(0.1, None)] + [(0, None)] * (n_sources - 1) + [(None, None)] * n_classes
        theta = minimize(cost, means, jac=True, method="L-BFGS-B", bounds=bounds).x
        return cls(shares, theta[:n_sources], theta[n_sources:])

    def combine(self, opinions: Opinions) -> Distributions:
        scores = _log_lifts(opinions, self.shares) @ self.exponents
        return softmax(scores + self.biases + np.log(self.shares), axis=1)


def _log_lifts(opinions: Opinions, shares: Scores) -> Opinions:
    return np.log(opinions / shares[:, None] + LEAST_LIFT)
