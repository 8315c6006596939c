"""The weights of a committee's members, by their record on held-out labels."""

import numpy as np

from ssl_exp.arrays import Codes, Scores
from ssl_exp.learning.calibration import StackedProbabilities


def mixture_weights(opinions: StackedProbabilities, y: Codes) -> Scores:
    """The average that makes `y` likeliest, after crediting each source with one row (by EM)."""
    likelihoods = opinions[np.arange(len(y)), y] + 1e-9
    weights = np.full(opinions.shape[2], 1 / opinions.shape[2])
    for _ in range(200):
        credit = weights * ((1 / (likelihoods @ weights)) @ likelihoods) + 1
        weights = credit / credit.sum()
    return weights
