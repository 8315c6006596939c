"""Whether a method's class weights can be read as probabilities.

A method has seen every label, so no label can calibrate it. But the committee's held-out loss is
known, and true probabilities must be in keeping with it.
"""

import numpy as np
from scipy.special import entr

from ssl_exp.arrays import Distributions, Features, Rows, Scores
from ssl_exp.learning.calibration import Pool
from ssl_exp.methods.auto.supervised import SupervisedFit

#: With fewer, holding a label out weakens the committee too much for its loss to be a yardstick.
FEWEST_LOSSES_PER_CLASS = 10
#: A method that claims less than this share of the committee's loss gives votes, not probabilities.
LEAST_LOSS = 0.05


def made_credible(
    X: Features, rows: Rows, inferred: Distributions, fit: SupervisedFit
) -> Distributions:
    """What was inferred for `rows` if it is credible, or else mapped to the committee's scale."""
    losses = fit.held_out.losses(fit.out_of_fold)[fit.held_out.sampled]
    if len(rows) < 2 or not len(losses):
        return inferred
    own = fit.model.calibrated(fit.average_of(X, rows))
    if _is_credible(inferred, own, losses):
        return inferred
    return Pool.fit(inferred[..., None], own, fit.model.calibration.shares).combine(
        inferred[..., None]
    )


def _is_credible(inferred: Distributions, own: Distributions, losses: Scores) -> bool:
    if entr(inferred).sum(axis=1).mean() < LEAST_LOSS * losses.mean():
        return False
    if len(losses) < FEWEST_LOSSES_PER_CLASS * inferred.shape[1]:
        return True
    predicted = -np.sum(inferred * np.log(own + 1e-12), axis=1).mean()
    return abs(predicted - losses.mean()) <= 2 * losses.std(ddof=1) / np.sqrt(len(losses))
