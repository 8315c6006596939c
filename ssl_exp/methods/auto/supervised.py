"""What the observed labels alone teach. The method, the run and its baseline all start here."""

from dataclasses import dataclass

import numpy as np

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Features, Mask, Rows, Scores
from ssl_exp.geometry.propagation import one_hot
from ssl_exp.learning.calibration import Pool
from ssl_exp.memo import shared
from ssl_exp.methods.auto.committee import Committee
from ssl_exp.methods.auto.pooling import mixture_weights
from ssl_exp.methods.auto.sampling import held_out_folds, in_blocks
from ssl_exp.methods.auto.scaling import fit_scaling
from ssl_exp.methods.labels import class_shares


@dataclass(frozen=True)
class Supervised:
    """A committee, the weights of its members, and the calibration of their average."""

    committee: Committee
    weights: Scores
    calibration: Pool

    def average(self, X: Features) -> Distributions:
        return in_blocks(lambda block: self.committee.opinions(block) @ self.weights, X)

    def calibrated(self, average: Distributions) -> Distributions:
        return self.calibration.combine(average[..., None])


@dataclass(frozen=True)
class Lesson:
    """A model, and its view of the training rows.

    Attributes
    ----------
    folds : list of ndarray
        The labeled rows that were held out in turn.
    held_out : ndarray
        The folds, end to end.
    typical : ndarray
        The rows whose probabilities stand for those of new rows: few of them were trained on.
    average : ndarray of shape (n_rows, n_classes)
        The committee's opinion before calibration; for a held-out row, without its label.
    """

    model: Supervised
    folds: list[Rows]
    held_out: Rows
    typical: Rows
    average: Distributions
    out_of_fold: Distributions

    def losses(self, y: Codes) -> Scores:
        """The calibrated committee's log loss on each held-out label."""
        probabilities = self.model.calibrated(self.average[self.held_out])
        return -np.log(probabilities[np.arange(len(self.held_out)), y[self.held_out]] + 1e-12)


@shared
def learn(X: Features, y: Codes, queried: Mask, groups: Codes | None, seed: int) -> Lesson:
    scaling, labeled = fit_scaling(X, seed), np.flatnonzero(y != UNLABELED)
    committee = Committee.fit(X[labeled], y[labeled], scaling, len(labeled), seed)

    n_classes, folds = y.max() + 1, held_out_folds(y, queried, seed, groups)
    held_out = np.concatenate([labeled[:0], *folds])
    held_out = held_out[~queried[held_out]]
    parts = [np.empty((0, n_classes, len(committee.members)))]
    for fold in folds:
        rest = np.setdiff1d(labeled, fold)
        without = Committee.fit(X[rest], y[rest], scaling, len(labeled), seed)
        # A held-out row's class is rarer in the rest, which would count against every member.
        odds = np.bincount(y[labeled]) / np.bincount(y[rest])
        found = in_blocks(without.opinions, X[fold[~queried[fold]]]) * odds[:, None]
        parts.append(found / found.sum(axis=1, keepdims=True))
    opinions = np.concatenate(parts)

    weights = mixture_weights(opinions, y[held_out])
    shares = class_shares(y, queried, n_classes)
    calibration = Pool.fit((opinions @ weights)[..., None], one_hot(y[held_out], n_classes), shares)
    model = Supervised(committee, weights, calibration)
    average = model.average(X)
    average[held_out] = opinions @ weights
    typical = np.union1d(np.flatnonzero((y == UNLABELED) | queried), held_out)
    out_of_fold = np.zeros(average.shape)
    for fold in folds:
        own = np.isin(held_out, fold)
        mixed = (opinions @ mixture_weights(opinions[~own], y[held_out[~own]]))[..., None]
        pool = Pool.fit(mixed[~own], one_hot(y[held_out[~own]], n_classes), shares)
        out_of_fold[held_out[own]] = pool.combine(mixed[own])
    typical = typical if len(typical) else labeled
    return Lesson(model, folds, held_out, typical, average, out_of_fold)
