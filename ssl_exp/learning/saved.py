"""What saved models call the classes of this part. tracking/saved_names.py has the rules."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, logit

from ssl_exp.arrays import Distributions
from ssl_exp.learning.calibration import Pool
from ssl_exp.learning.predictor import Predictor


@dataclass(frozen=True)
class _PlattCurve:
    """Format 1's confidence: for each class, the chance that it is right if it is predicted."""

    slope: float
    intercepts: list[float]

    def combine(self, stacked: np.ndarray) -> Distributions:
        odds = logit(np.clip(stacked[..., 0].astype(float), 1e-4, 1 - 1e-4))
        return expit(self.slope * odds + self.intercepts)


def _predictor_1(old: dict[str, Any]) -> Predictor:
    curve = old["curve"] and _PlattCurve(*old["curve"])
    return Predictor(old["encoder"], old["classifier"], tuple(old["classes"]), curve)


NAMES = {
    "Pool": Pool,
    "Predictor": _predictor_1,
    "Predictor2": Predictor,
    "PlattCurve": _PlattCurve,
}
