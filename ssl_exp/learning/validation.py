"""Cross-validation of a method and a classifier on the observed labels."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ssl_exp.arrays import Codes, Distributions, Mask, Rows
from ssl_exp.components import locate
from ssl_exp.learning.decision import decide, probabilities_and_classes
from ssl_exp.learning.folds import assign_folds
from ssl_exp.learning.labels import Labels
from ssl_exp.learning.learner import Learner
from ssl_exp.seeds import stage_seed

N_FOLDS = 5


class OutOfFold(NamedTuple):
    """What models that never saw their labels say of `rows`."""

    rows: Rows
    predicted: Codes
    probabilities: Distributions

    def take(self, some: Rows | Mask) -> "OutOfFold":
        return OutOfFold(self.rows[some], self.predicted[some], self.probabilities[some])


def folds_of(labels: Labels, n_folds: int, seed: int) -> list[Rows]:
    seed = stage_seed(seed, "folds")
    return assign_folds(labels.codes, labels.picked, n_folds, seed, labels.groups)


def folds_of_all(labels: Labels, n_folds: int, seed: int) -> list[Rows]:
    """Folds that hold the picked labels out too."""
    return folds_of(replace(labels, queried=np.zeros_like(labels.queried)), n_folds, seed)


def out_of_fold(
    learner: Learner, labels: Labels, folds: list[Rows], with_picked: bool = False
) -> OutOfFold:
    parts = [(np.empty(0, np.intp), np.empty(0, np.intp), np.empty((0, labels.n_classes)))]
    for fold in folds:
        fitted = learner.fit(labels, np.isin(np.arange(len(labels.codes)), fold))
        rows = fold if with_picked else fold[~labels.picked[fold]]
        found = probabilities_and_classes(fitted.estimator, learner.train.X[rows], labels.n_classes)
        parts.append((rows, found[1], found[0]))
    return OutOfFold(*map(np.concatenate, zip(*parts, strict=True)))


def validates_itself(learner: Learner) -> bool:
    """Whether method and classifier both hold labels out, calibrate and choose thresholds."""
    parts = [part for part in (learner.ssl_method, learner.classifier) if part]
    return all(getattr(locate(part["_target_"]), "aims_at_metric", False) for part in parts)


def cross_validated(learner: Learner, labels: Labels, unlabeled: Rows | None = None) -> OutOfFold:
    """For picked labels too. A learner that validates itself gets no second level of folds.

    Any other's folds also share out the rows `unlabeled`: its scores need not be on one scale with
    those of a model of all the labels.
    """
    if not validates_itself(learner):
        folds = folds_of_all(labels, N_FOLDS, learner.seed)
        if unlabeled is not None:
            folds = [np.append(fold, unlabeled[i :: len(folds)]) for i, fold in enumerate(folds)]
        return out_of_fold(learner, labels, folds, with_picked=True)
    model = learner.fit(labels).estimator
    found = model.out_of_fold_
    rows = np.flatnonzero(found.any(axis=1))
    probabilities = np.zeros((len(rows), labels.n_classes))
    probabilities[:, model.classes_] = found[rows]
    return OutOfFold(rows, model.classes_[decide(found[rows], model.thresholds_)], probabilities)


def training_predictions(learner: Learner, labels: Labels) -> tuple[Distributions, Codes]:
    """The classifier's probabilities and classes for every training row."""
    model, inference, X = learner.fit(labels).estimator, learner.infer(labels), learner.train.X
    if inference is None or not validates_itself(learner):
        return probabilities_and_classes(model, X, labels.n_classes)
    # The automatic classifier says just what its method said of an unlabeled row.
    probabilities: np.ndarray = inference.distributions.astype(np.float32)
    if len(rest := np.flatnonzero(labels.labeled | ~learner.kept)):
        probabilities[rest] = probabilities_and_classes(model, X[rest], labels.n_classes)[0]
    thresholds = np.full(labels.n_classes, np.inf)
    thresholds[model.classes_] = model.thresholds_
    return probabilities, decide(probabilities, thresholds)
