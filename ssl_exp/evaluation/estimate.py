"""How good the labels are, by cross-validation on the given ones that are a fair sample."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ssl_exp.arrays import Codes, Mask, Scores
from ssl_exp.evaluation.metrics import label_metrics
from ssl_exp.learning.classify import reads_unlabeled_rows
from ssl_exp.learning.confidence import Curve, confidence_of, fit_curve
from ssl_exp.learning.labels import Labels
from ssl_exp.learning.learner import Learner
from ssl_exp.learning.validation import folds_of, out_of_fold
from ssl_exp.seeds import stage_seed

FOLDS = 5
DRAWS = 2_000
LEVEL = 0.95


class Interval(NamedTuple):
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Estimate:
    """`truth`, `predicted` and `confidence` are those of the validated rows."""

    f1: Interval
    baseline_f1: Interval
    gain: Interval
    n_folds: int
    truth: Codes
    predicted: Codes
    confidence: Scores
    curve: Curve | None

    @property
    def correct(self) -> Mask:
        return self.predicted == self.truth


def estimate(learner: Learner, baseline: Learner, labels: Labels) -> Estimate | None:
    """None unless two classes have two labels each that no strategy picked."""
    if np.count_nonzero(np.bincount(labels.codes[labels.sampled]) > 1) < 2:
        return None
    folds = folds_of(labels, FOLDS, learner.seed)
    rows, predicted, probabilities = out_of_fold(learner, labels, folds)
    truth, sureness = labels.codes[rows], probabilities[np.arange(len(rows)), predicted]
    plain = out_of_fold(baseline, labels, folds).predicted
    # A classifier that reads the unlabeled rows calibrates itself, on the observed labels alone.
    calibrated = reads_unlabeled_rows(learner.classifier)
    curve = (
        None if calibrated else fit_curve(predicted, sureness, predicted == truth, labels.n_classes)
    )
    seed = stage_seed(learner.seed, "interval")
    return Estimate(
        *f1_intervals(truth, predicted, plain, labels.n_classes, seed),
        n_folds=len(folds),
        truth=truth,
        predicted=predicted,
        confidence=confidence_of(predicted, sureness, curve),
        curve=curve,
    )


def f1_intervals(
    truth: Codes, ours: Codes, theirs: Codes, n_classes: int, seed: int
) -> tuple[Interval, Interval, Interval]:
    """The F1 of two sets of predictions, and their paired difference, by a Bayesian bootstrap.

    Half a hit, half a miss and half a false alarm are added (Jeffreys' prior), so that a few rows
    without an error do not pass for certainty.
    """
    generator = np.random.default_rng(seed)
    cases, counts = np.unique(np.column_stack([truth, ours, theirs]), axis=0, return_counts=True)
    weights = generator.gamma(counts, size=(DRAWS, len(counts)))

    def totals(codes: Codes, among: Mask) -> Scores:
        positions = (np.flatnonzero(among), codes[among])
        return weights @ sparse.csr_matrix(
            (np.ones(among.sum()), positions), (len(codes), n_classes)
        )

    values, draws = [], []
    for predicted, called in ((ours, cases[:, 1]), (theirs, cases[:, 2])):
        classes = [1] if n_classes == 2 else np.union1d(truth, predicted)
        right = called == cases[:, 0]
        hits = totals(called, right)[:, classes]
        errors = (totals(called, ~right) + totals(cases[:, 0], ~right))[:, classes]
        hits += generator.gamma(0.5 / len(classes), size=hits.shape)
        errors += generator.gamma(1 / len(classes), size=hits.shape)
        draws.append(np.mean(2 * hits / (2 * hits + errors), axis=1))
        values.append(label_metrics(truth, predicted, n_classes)["f1"] or 0.0)
    gain = _interval(values[0] - values[1], draws[0] - draws[1])
    return _interval(values[0], draws[0]), _interval(values[1], draws[1]), gain


def _interval(value: float, draws: Scores) -> Interval:
    low, high = np.quantile(draws, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    return Interval(value, min(float(low), value), max(float(high), value))
