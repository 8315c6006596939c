"""Whether a method's class weights can be read as probabilities.

A method has seen every label, so no label can calibrate it. But the committee's held-out loss is
known, and true probabilities must be in keeping with it.
"""

import numpy as np
from scipy.special import entr

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Scores
from ssl_exp.learning.calibration import Pool
from ssl_exp.methods.auto.sampling import MOST_UNLABELED, at_most
from ssl_exp.methods.auto.supervised import Lesson

#: With fewer, holding a label out weakens the committee too much for its loss to be a yardstick.
FEWEST_LOSSES_PER_CLASS = 10
#: A method that claims less than this share of the committee's loss gives votes, not probabilities.
LEAST_LOSS = 0.05


def made_credible(inferred: Distributions, y: Codes, lesson: Lesson, seed: int) -> Distributions:
    """`inferred` itself if it is credible, or else mapped to the committee's scale."""
    told = np.flatnonzero((y == UNLABELED) & inferred.any(axis=1))
    if len(told) < 2 or not len(lesson.held_out):
        return inferred
    rows = at_most(told, MOST_UNLABELED, seed)
    own = lesson.model.calibrated(lesson.average[rows])
    if _is_credible(inferred[rows], own, lesson.losses(y)):
        return inferred
    pool = Pool.fit(inferred[rows, :, None], own, lesson.model.calibration.shares)
    rescaled = np.zeros(inferred.shape)
    rescaled[told] = pool.combine(inferred[told, :, None])
    return rescaled


def _is_credible(inferred: Distributions, own: Distributions, losses: Scores) -> bool:
    if entr(inferred).sum(axis=1).mean() < LEAST_LOSS * losses.mean():
        return False
    if len(losses) < FEWEST_LOSSES_PER_CLASS * inferred.shape[1]:
        return True
    predicted = -np.sum(inferred * np.log(own + 1e-12), axis=1).mean()
    return abs(predicted - losses.mean()) <= 2 * losses.std(ddof=1) / np.sqrt(len(losses))
