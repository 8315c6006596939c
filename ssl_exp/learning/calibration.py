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

#: The prior mean and deviation of the exponent. An average is a little timid.
EXPONENT_PRIOR = (1.1, 0.3)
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
    """

    shares: Scores
    exponents: NDArray[np.float64]
    biases: Scores

    @classmethod
    def fit(
        cls, probabilities: StackedProbabilities, truth: Distributions, shares: Scores
    ) -> "Pool":
        """Calibrate one source, of shape (n_rows, n_classes, 1)."""
        n_classes, lifts = len(shares), _log_lifts(probabilities, shares)
        # Regularized models leave a rare class too likely where it is absent, so its exponent
        # is expected to be the steeper one.
        narrowing = (2 / n_classes) ** 0.25  # of many classes, each must be surer to be believed
        tilts = [(1 / n_classes - share, TILT_DEVIATION * narrowing) for share in shares]
        biases = [(0, BIAS_DEVIATION * narrowing)] * n_classes
        means, deviations = np.array([EXPONENT_PRIOR, *tilts, *biases]).T

        def unpack(theta: Scores) -> Pool:
            power, tilts, biases = np.split(theta, [1, 1 + n_classes])
            return cls(shares, (power * np.exp(tilts))[:, None], biases)

        def cost(theta: Scores) -> tuple[float, Scores]:
            pool, pull = unpack(theta), (theta - means) / deviations
            logs = log_softmax(pool._scores(lifts), axis=1)
            errors = np.exp(logs) - truth
            by_tilt = np.einsum("nc,nc->c", errors, lifts[..., 0]) * pool.exponents[:, 0]
            slope = np.concatenate([[by_tilt.sum() / theta[0]], by_tilt, errors.sum(axis=0)])
            return pull @ pull / 2 - np.sum(logs * truth), slope + pull / deviations

        bounds = [(0.01, 20)] + [(-3, 3)] * n_classes + [(-20, 20)] * n_classes
        return unpack(minimize(cost, means, jac=True, method="L-BFGS-B", bounds=bounds).x)

    def combine(self, probabilities: StackedProbabilities) -> Distributions:
        return softmax(self._scores(_log_lifts(probabilities, self.shares)), axis=1)

    def _scores(self, lifts: StackedProbabilities) -> Distributions:
        return np.einsum("ncs,cs->nc", lifts, self.exponents) + self.biases + np.log(self.shares)


def _log_lifts(probabilities: StackedProbabilities, shares: Scores) -> StackedProbabilities:
    return np.log(probabilities / shares[:, None] + LEAST_LIFT)
