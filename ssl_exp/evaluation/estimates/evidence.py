"""The held-out labels and the unlabeled rows, as the regression of `posterior` reads them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import logit

from ssl_exp.arrays import Codes, Distributions, Features, Mask, Rows, Scores
from ssl_exp.evaluation.estimates.posterior import (
    Posterior,
    Prior,
    Sample,
    class_indicators,
    weighted_truth,
)
from ssl_exp.learning.validation import OutOfFold

#: No class is taken to be less likely than this, over the number of classes.
LEAST_PROBABILITY = 2e-3
#: The log-odds of the predicted class at which the calibration curve may bend.
KNOTS = np.array([-1.5, 0.0, 1.5, 3.0, 4.5])
#: Prior deviations: of the bends; of how often any predicted class is right, and each one; and of
#: which of two models is right where they differ.
BEND, HIT, CLASS_HIT, RIVAL = 0.45, 0.7, 0.5, 1.5
#: Labels that may have been sought out count as this much each. They reveal the shares only by
#: comparing held-out predictions with the final model's, which never match exactly.
SOUGHT_WEIGHT = 0.5
#: A class with few labels counts less still, as one fold takes much of what is known of it: by
#: half, if all classes being its size would make this many labels.
HALF_WEIGHT_LABELS = 16
#: The prior deviation of each class's bias is the first plus the second over the number of classes:
#: of two classes, either may have been sought out a hundredfold; of many, few can be.
BIAS = (0.9, 2.8)
#: The same for the slope of the log-probabilities, of a calibrated model and of any other.
CALIBRATED_SLOPE, RAW_SLOPE = 0.35, 0.8


class Predictions(NamedTuple):
    """A model's probabilities and classes for some rows, and another model's classes."""

    probabilities: Distributions
    predicted: Codes
    rival: Codes | None = None

    def take(self, rows: Rows | Mask) -> "Predictions":
        rival = None if self.rival is None else self.rival[rows]
        return Predictions(self.probabilities[rows], self.predicted[rows], rival)

    def put(self, found: OutOfFold) -> None:
        self.probabilities[found.rows] = found.probabilities
        self.predicted[found.rows] = found.predicted

    @property
    def confidence(self) -> Scores:
        return self.probabilities[np.arange(len(self.predicted)), self.predicted]


@dataclass(frozen=True)
class Evidence:
    """Everything that the estimates rest on.

    Attributes
    ----------
    held_out : Predictions
        For labeled rows, by models that never saw their labels.
    truth, weights : ndarray of shape (n_held_out,)
    sought : ndarray of shape (n_held_out,)
        Labels that may have been picked for their class.
    frame : Predictions
        A sample of the rows that the table has no label for.
    frame_size : float
        The number of independent rows for which it stands.
    calibrated : bool
        Whether the model has calibrated its own probabilities.
    """

    held_out: Predictions
    truth: Codes
    weights: Scores
    sought: Mask
    frame: Predictions
    frame_size: float
    calibrated: bool

    @property
    def n_classes(self) -> int:
        return self.held_out.probabilities.shape[1]

    def posterior(self, decided: bool = True) -> Posterior:
        """The parameters begin with the slope, and a bias for each class.

        Unless `decided`, that is all: the predicted classes play no part.
        """
        parts = [self.held_out, self.frame] if self.sought.any() else [self.held_out]
        design = sparse.vstack([design_of(part, decided) for part in parts], format="csr")
        n_rows = design.shape[0] // self.n_classes
        spare = n_rows - len(self.truth)
        sizes = self.n_classes * np.bincount(self.truth, self.weights)[self.truth]
        of_sought = SOUGHT_WEIGHT * sizes / (sizes + HALF_WEIGHT_LABELS)
        weights = self.weights * np.where(self.sought, of_sought, 1)
        frame = np.append(weights * self.sought, [self.frame_size / max(spare, 1)] * spare)
        truth = weighted_truth(self.truth, weights, n_rows, self.n_classes)
        if not self.sought.any():  # one row more, shared by the classes, as in Jeffreys' prior
            stated = np.exp(log_probabilities(self.held_out.probabilities))
            truth += stated / stated.sum(axis=0) / self.n_classes
        sample = Sample(design, truth, frame, np.pad(self.sought, (0, spare)))
        return Posterior(sample, self._prior(design.shape[1]))

    def _prior(self, size: int) -> Prior:
        n_classes = self.n_classes
        bias = BIAS[0] + BIAS[1] / n_classes
        deviations = [CALIBRATED_SLOPE if self.calibrated else RAW_SLOPE, *[bias] * n_classes]
        deviations += [*[CLASS_HIT] * n_classes, HIT, *[BEND] * len(KNOTS), RIVAL]
        return Prior(np.eye(size)[0], np.array(deviations[:size]))


def log_probabilities(probabilities: Distributions) -> Distributions:
    return np.log(probabilities.astype(float) + LEAST_PROBABILITY / probabilities.shape[1])


def design_of(rows: Predictions, decided: bool = True) -> Features:
    """A line for each class of each row; see `Evidence._prior` for the order of the columns."""
    n_rows, n_classes = rows.probabilities.shape
    of_class = class_indicators(n_rows, n_classes)
    columns = [sparse.csr_matrix(log_probabilities(rows.probabilities).reshape(-1, 1)), of_class]

    def lines_of(codes: Codes) -> Features:
        positions = (np.arange(n_rows) * n_classes + codes, np.arange(n_rows))
        return sparse.csr_matrix((np.ones(n_rows), positions), (n_rows * n_classes, n_rows))

    if decided:
        odds = logit(np.clip(rows.confidence.astype(float), 1e-6, 1 - 1e-6))
        bends = [np.interp(odds, KNOTS, peak) for peak in np.eye(len(KNOTS))]
        hit = lines_of(rows.predicted)
        columns += [hit @ of_class[rows.predicted]]
        columns += [hit @ sparse.csr_matrix(np.column_stack([np.ones(n_rows), *bends]))]
        if rows.rival is not None:
            columns += [(lines_of(rows.rival) - hit) @ sparse.csr_matrix(np.ones((n_rows, 1)))]
    return sparse.hstack(columns, format="csr")


def spread_sample(predictions: Predictions, rows: Rows, least: int = 1_500) -> Rows:
    """Some of `rows`, at even steps by class and confidence, so that they stand well for all."""
    order = np.lexsort((-predictions.confidence[rows], predictions.predicted[rows]))
    count = min(len(rows), max(least, 8 * predictions.probabilities.shape[1]))
    return rows[order[((np.arange(count) + 0.5) * len(rows) / max(count, 1)).astype(np.intp)]]


def draw_weights(relative_probabilities: Scores, rows: Predictions) -> Scores:
    """Inverse probabilities, scaled to their effective number among rows of like predictions.

    The regression conditions on the prediction, so only differences within such a stratum matter.
    """
    weights = 1 / relative_probabilities
    bands = np.digitize(rows.confidence, [0.6, 0.8, 0.9, 0.97])
    strata = 2 * bands + (rows.predicted if rows.probabilities.shape[1] == 2 else 0)
    return weights * np.bincount(strata, weights)[strata] / np.bincount(strata, weights**2)[strata]


def class_shift(evidence: Evidence) -> Scores:
    """The factor by which each class is likelier than the model thinks; 1 where that is unclear."""
    posterior, biases = evidence.posterior(decided=False), slice(1, None)
    centering = np.eye(evidence.n_classes) - 1 / evidence.n_classes
    shift = centering @ posterior.mode[biases]
    covariance = centering @ posterior.covariance[biases, biases] @ centering
    chi_square = float(shift @ np.linalg.pinv(covariance, hermitian=True) @ shift)
    # James and Stein's shrinkage, so that labels which are a random sample lose nothing.
    return np.exp(shift * max(0.0, 1 - evidence.n_classes / max(chi_square, 1e-9)))
