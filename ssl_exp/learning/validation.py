"""Cross-validation of a method and a classifier on the observed labels."""

from typing import NamedTuple

import numpy as np

from ssl_exp.arrays import Codes, Distributions, Rows
from ssl_exp.learning.folds import assign_folds
from ssl_exp.learning.labels import Labels
from ssl_exp.learning.learner import Learner
from ssl_exp.seeds import stage_seed


class OutOfFold(NamedTuple):
    """What models that never saw their labels say of `rows`, none of which was queried."""

    rows: Rows
    predicted: Codes
    probabilities: Distributions


def folds_of(labels: Labels, n_folds: int, seed: int) -> list[Rows]:
    seed = stage_seed(seed, "folds")
    return assign_folds(labels.codes, labels.queried, n_folds, seed, labels.groups)


def out_of_fold(learner: Learner, labels: Labels, folds: list[Rows]) -> OutOfFold:
    parts = []
    for fold in folds:
        fitted = learner.fit(labels, np.isin(np.arange(len(labels.codes)), fold))
        rows = fold[~labels.queried[fold]]
        X = learner.train.X[rows]
        parts.append((rows, fitted.predict(X), fitted.probabilities(X)))
    return OutOfFold(*map(np.concatenate, zip(*parts, strict=True)))
