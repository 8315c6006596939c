"""What the observed labels alone teach. The method, the run and its baseline all start here."""

from dataclasses import dataclass

import numpy as np

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Features, Mask, Rows, Scores
from ssl_exp.memo import shared
from ssl_exp.methods.auto.committee import Committee
from ssl_exp.methods.auto.pooling import Pool, mixture_weights
from ssl_exp.methods.auto.sampling import held_out_folds, in_blocks
from ssl_exp.methods.auto.scaling import fit_scaling
from ssl_exp.methods.labels import class_shares

TREES = 100
TREES_IN_A_FOLD = 30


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

    def predict_proba(self, X: Features) -> Distributions:
        return self.calibrated(self.average(X))

    def describe(self) -> str:
        names = list(self.committee.members)
        order = np.argsort(-self.weights, kind="stable")[:3]
        first, second, third = (f"{names[i]} ({self.weights[i]:.0%})" for i in order)
        return f"an average of {len(names)} models, led by {first}, {second} and {third}"


@dataclass(frozen=True)
class Lesson:
    """A model, and its view of the training rows.

    Attributes
    ----------
    folds : list of ndarray
        The labeled rows that were held out in turn.
    average : ndarray of shape (n_rows, n_classes)
        The committee's opinion before calibration; for a held-out row, without its label.
    """

    model: Supervised
    folds: list[Rows]
    held_out: Rows
    average: Distributions


@shared
def learn(X: Features, y: Codes, queried: Mask, seed: int) -> Lesson:
    scaling, labeled = fit_scaling(X, seed), np.flatnonzero(y != UNLABELED)
    committee = Committee.fit(X[labeled], y[labeled], scaling, TREES, seed)

    n_classes, folds = y.max() + 1, held_out_folds(y, queried, seed)
    held_out = np.concatenate([labeled[:0], *folds])
    parts = [np.empty((0, n_classes, len(committee.members)))]
    for fold in folds:
        rest = np.setdiff1d(labeled, fold)
        without = Committee.fit(X[rest], y[rest], scaling, TREES_IN_A_FOLD, seed)
        parts.append(in_blocks(without.opinions, X[fold]))
    opinions = np.concatenate(parts)

    weights = mixture_weights(opinions, y[held_out])
    shares = class_shares(y, queried, n_classes)
    calibration = Pool.fit((opinions @ weights)[..., None], y[held_out], shares)
    model = Supervised(committee, weights, calibration)
    average = model.average(X)
    average[held_out] = opinions @ weights
    return Lesson(model, folds, held_out, average)


def representative(y: Codes, queried: Mask, held_out: Rows) -> Rows:
    """The rows whose probabilities stand for new rows: few of them were trained on."""
    rows = np.union1d(np.flatnonzero((y == UNLABELED) | queried), held_out)
    return rows if len(rows) else np.arange(len(y))
