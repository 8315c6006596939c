"""From one or more models' probabilities to calibrated ones, by their record on held-out labels.

The fit has a prior, so a handful of labels moves it a little.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from ssl_exp.arrays import Distributions, Scores

#: (n_rows, n_classes, n_sources): what each source says of each row.
StackedProbabilities = NDArray[np.float64]

#: The prior mean and deviation of the first source's exponent. An average is a little timid.
LEADER_PRIOR = (1.1, 0.3)
#: The same for any further source: of no use, until the labels show otherwise.
NEWCOMER_PRIOR = (0.0, 1.0)
TILT_DEVIATION = 0.4
BIAS_DEVIATION = 0.5
#: No source may call a class less than this fraction as likely as its share.
LEAST_LIFT = 1e-3


@dataclass(frozen=True)
class Pool:
    """`shares * exp(biases) * product((probabilities / shares) ** exponents)`, normalized.

    With one source and two classes this is beta calibration.

    Attributes
    ----------
    shares, biases : ndarray of shape (n_classes,)
    exponents : ndarray of shape (n_classes, n_sources)
        Only the first source's differ between classes.
    """

    shares: Scores
    exponents: NDArray[np.float64]
    biases: Scores

    @classmethod
    def fit(
        cls, probabilities: StackedProbabilities, truth: Distributions, shares: Scores
    ) -> "Pool":
        _, n_classes, n_sources = probabilities.shape
        lifts = _log_lifts(probabilities, shares)
        # Regularized models leave a rare class too likely where it is absent, so its exponent
        # is expected to be the steeper one.
        narrowing = (2 / n_classes) ** 0.25  # of many classes, each must be surer to be believed
        tilts = [(1 / n_classes - share, TILT_DEVIATION * narrowing) for share in shares]
        sources = [LEADER_PRIOR] + [NEWCOMER_PRIOR] * (n_sources - 1)
        means, deviations = np.array(
            sources + tilts + [(0, BIAS_DEVIATION * narrowing)] * n_classes
        ).T

        def unpack(theta: Scores) -> Pool:
            powers, tilts, biases = np.split(theta, [n_sources, n_sources + n_classes])
            exponents = np.tile(powers, (n_classes, 1))
            exponents[:, 0] *= np.exp(tilts)
            return cls(shares, exponents, biases)

        def cost(theta: Scores) -> tuple[float, Scores]:
            pool, pull = unpack(theta), (theta - means) / deviations
            logs = log_softmax(pool._scores(lifts), axis=1)
            errors = np.exp(logs) - truth
            by_exponent = np.einsum("nc,ncs->cs", errors, lifts)
            by_tilt = by_exponent[:, 0] * pool.exponents[:, 0]
            by_exponent[:, 0] = by_tilt / theta[0]
            slope = np.concatenate([by_exponent.sum(axis=0), by_tilt, errors.sum(axis=0)])
            return pull @ pull / 2 - np.sum(logs * truth), slope + pull / deviations

        bounds = [(0.01, 20)] + [(0, 20)] * (n_sources - 1) + [(-3, 3)] * n_classes
        bounds += [(-20, 20)] * n_classes
        return unpack(minimize(cost, means, jac=True, method="L-BFGS-B", bounds=bounds).x)

    def combine(self, probabilities: StackedProbabilities) -> Distributions:
        return softmax(self._scores(_log_lifts(probabilities, self.shares)), axis=1)

    def _scores(self, lifts: StackedProbabilities) -> Distributions:
        return np.einsum("ncs,cs->nc", lifts, self.exponents) + self.biases + np.log(self.shares)


def _log_lifts(probabilities: StackedProbabilities, shares: Scores) -> StackedProbabilities:
    return np.log(probabilities / shares[:, None] + LEAST_LIFT)
