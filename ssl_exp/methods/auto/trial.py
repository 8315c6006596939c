"""The test of whether the unlabeled rows help."""

from typing import NamedTuple

import numpy as np

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Features
from ssl_exp.geometry.propagation import one_hot
from ssl_exp.learning.calibration import Pool
from ssl_exp.methods.auto.advisers import advice, adviser_name
from ssl_exp.methods.auto.sampling import MOST_UNLABELED, at_most
from ssl_exp.methods.auto.supervised import Lesson

#: The gain in log-likelihood that useless advisers reach by chance about once in twenty fits.
LEAST_EVIDENCE = 2.0
NOT_USED = "The method fell back to learning from the labeled rows alone"


class Trial(NamedTuple):
    """`inferred` is None without enough evidence, and zero for rows outside the trial's sample."""

    inferred: Distributions | None
    evidence: float
    explanation: str
    out_of_fold: Distributions | None = None


def try_unlabeled_rows(X: Features, y: Codes, lesson: Lesson, seed: int) -> Trial:
    """A likelihood-ratio test of the committee with the advisers, against the committee alone."""
    unlabeled, held_out = np.flatnonzero(y == UNLABELED), lesson.held_out
    if len(unlabeled) < 2:
        return Trial(None, 0.0, f"{NOT_USED}: fewer than two rows are unlabeled.")
    if not len(held_out):
        why = "a check of the unlabeled rows takes a class with two labels, one not queried"
        return Trial(None, 0.0, f"{NOT_USED}: {why}.")

    labeled = at_most(np.flatnonzero(y != UNLABELED), MOST_UNLABELED, seed)
    rows = np.unique(
        np.concatenate([labeled, *lesson.folds, at_most(unlabeled, MOST_UNLABELED, seed)])
    )
    folds = [np.searchsorted(rows, fold) for fold in lesson.folds]
    shares, scaling = lesson.model.calibration.shares, lesson.model.committee.scaling
    advised = advice(X[rows], y[rows], folds, scaling, shares)
    opinions = np.concatenate([lesson.average[rows, :, None], advised], axis=-1)

    judged = opinions[np.searchsorted(rows, held_out)]
    pool = Pool.fit(judged, one_hot(y[held_out], len(shares)), shares)
    alone = lesson.losses(y)
    together = -np.log(pool.combine(judged)[np.arange(len(held_out)), y[held_out]] + 1e-12)
    evidence = float(alone.sum() - together.sum())
    figures = (
        f"on {len(held_out):,} held-out labels, {adviser_name(X)} took the log loss "
        f"from {alone.mean():.3f} to {together.mean():.3f}"
    )
    if evidence < LEAST_EVIDENCE:
        return Trial(None, evidence, f"{NOT_USED}: {figures}, which is no clear gain.")
    inferred = np.zeros(lesson.average.shape)
    inferred[rows] = pool.combine(opinions)
    out_of_fold = np.zeros(inferred.shape)
    for fold in lesson.folds:
        own = np.isin(held_out, fold)
        pool = Pool.fit(judged[~own], one_hot(y[held_out[~own]], len(shares)), shares)
        out_of_fold[held_out[own]] = pool.combine(judged[own])
    return Trial(inferred, evidence, f"The unlabeled rows were used: {figures}.", out_of_fold)
