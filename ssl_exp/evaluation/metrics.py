"""Quality figures: the positive class's with two classes, else the mean over the classes.

They equal scikit-learn's, whose input checks would cost more than a run's classifier.
A figure that is undefined is None.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssl_exp.arrays import Codes, Distributions, Mask, Scores

CALIBRATION_BINS = 10

#: (..., n_classes, n_classes + 1): rows by true and predicted class. The last column has the
#: abstentions, and may be left out. The counts need not be whole.
Confusion = NDArray[np.float64]


def confusion_of(truth: Codes, predicted: Codes, n_classes: int) -> Confusion:
    width = n_classes + 1
    cells = np.bincount(truth * width + predicted % width, minlength=n_classes * width)
    return cells.reshape(n_classes, width).astype(float)


def _margins(confusion: Confusion) -> tuple[Scores, Scores, Scores]:
    """For each class: the hits, the rows that have it, and the rows that were given it."""
    called = confusion.sum(axis=-2)[..., : confusion.shape[-2]]
    return np.diagonal(confusion, axis1=-2, axis2=-1), confusion.sum(axis=-1), called


def _mean_ratio(part: Scores, whole: Scores, counted: Mask) -> Scores:
    """The mean over the `counted` classes; NaN if `whole` is 0 for all of them."""
    ratios = np.where(counted, part / np.where(whole > 0, whole, 1), 0).sum(axis=-1)
    defined = (counted & (whole > 0)).any(axis=-1)
    return np.where(defined, ratios / np.maximum(counted.sum(axis=-1), 1), np.nan)


def _counted(actual: Scores, called: Scores) -> Mask:
    return np.array([False, True]) if actual.shape[-1] == 2 else actual + called > 0


def f1(confusion: Confusion) -> Scores:
    hits, actual, called = _margins(confusion)
    return _mean_ratio(2 * hits, actual + called, _counted(actual, called))


def precision(confusion: Confusion) -> Scores:
    hits, actual, called = _margins(confusion)
    return _mean_ratio(hits, called, _counted(actual, called))


def recall(confusion: Confusion) -> Scores:
    hits, actual, called = _margins(confusion)
    return _mean_ratio(hits, actual, _counted(actual, called))


def accuracy(confusion: Confusion) -> Scores:
    hits, actual, _ = _margins(confusion)
    total = actual.sum(axis=-1)
    return hits.sum(axis=-1) / np.where(total > 0, total, np.nan)


def balanced_accuracy(confusion: Confusion) -> Scores:
    hits, actual, _ = _margins(confusion)
    return _mean_ratio(hits, actual, actual > 0)


def mcc(confusion: Confusion) -> Scores:
    hits, actual, called = _margins(confusion)
    total = actual.sum(axis=-1)
    covariance = total * hits.sum(axis=-1) - (actual * called).sum(axis=-1)
    spread = (total**2 - (confusion.sum(axis=-2) ** 2).sum(axis=-1)) * (
        total**2 - (actual**2).sum(axis=-1)
    )
    return np.where(total > 0, covariance / np.sqrt(np.where(spread > 0, spread, np.inf)), np.nan)


def average_precision(truth: Codes, scores: Distributions) -> float | None:
    return ranking_metrics(truth, scores)["average_precision"]


def roc_auc(truth: Codes, scores: Distributions) -> float | None:
    return ranking_metrics(truth, scores)["roc_auc"]


OF_CONFUSION = {m.__name__: m for m in (f1, precision, recall, accuracy, balanced_accuracy, mcc)}
OF_SCORES = {m.__name__: m for m in (average_precision, roc_auc)}


def label_metrics(truth: Codes, predicted: Codes, n_classes: int) -> dict[str, float | None]:
    """A prediction of UNLABELED counts as a false negative."""
    confusion = confusion_of(truth, predicted, n_classes)
    return {name: defined(metric(confusion)) for name, metric in OF_CONFUSION.items()}


def defined(value: Any) -> float | None:
    return None if value is None or np.isnan(value) else float(value)


def hits_and_calls(positive: Mask, scores: Scores) -> tuple[Scores, Scores]:
    """True positives and rows called positive, as the threshold falls past each distinct score."""
    order = np.argsort(-scores)
    ends = np.append(np.flatnonzero(np.diff(scores[order])), len(order) - 1)
    return np.cumsum(positive[order])[ends].astype(float), ends + 1.0


def ranking_metrics(truth: Codes, scores: Distributions) -> dict[str, float | None]:
    """Average precision and ROC AUC, from one sort for each class that `truth` has."""
    n_classes = scores.shape[1]
    precisions, areas = [], []
    for code in [1] if n_classes == 2 else range(n_classes):
        positive = truth == code
        if not positive.any() or positive.all():
            continue
        hits, calls = hits_and_calls(positive, scores[:, code])
        found = np.append(0, hits / hits[-1])
        false_alarms = np.append(0, calls - hits)
        precisions.append(np.diff(found) @ (hits / calls))
        areas.append(np.trapezoid(found, false_alarms / false_alarms[-1]))
    return {
        "average_precision": float(np.mean(precisions)) if precisions else None,
        "roc_auc": float(np.mean(areas)) if areas else None,
    }


def calibration(correct: Mask, confidence: Scores) -> dict[str, list[tuple[int, float]]]:
    """By bin of confidence: the mean confidence, the share that is right, and the count."""
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    counts = np.bincount(bins)
    steps = np.flatnonzero(counts)
    figures = {
        "calibration_confidence": np.bincount(bins, confidence)[steps] / counts[steps],
        "calibration_accuracy": np.bincount(bins, correct)[steps] / counts[steps],
        "calibration_count": counts[steps],
    }
    return {
        name: list(zip(steps.tolist(), values.tolist(), strict=True))
        for name, values in figures.items()
    }
