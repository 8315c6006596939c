"""Quality figures: the positive class's with two classes, else the mean over the classes.

They equal scikit-learn's, whose input checks would cost more than a run's classifier.
A figure that is undefined is None.
"""

import numpy as np

from ssl_exp.arrays import Codes, Distributions, Mask, Scores

CALIBRATION_BINS = 10


def label_metrics(truth: Codes, predicted: Codes, n_classes: int) -> dict[str, float | None]:
    """F1, precision and recall. A prediction of UNLABELED finds nothing."""
    cells = np.bincount(
        truth * (n_classes + 1) + predicted + 1, minlength=n_classes * (n_classes + 1)
    )
    confusion = cells.reshape(n_classes, n_classes + 1)
    hits = confusion[:, 1:].diagonal()
    actual, called = confusion.sum(axis=1), confusion[:, 1:].sum(axis=0)
    classes = np.array([1]) if n_classes == 2 else np.flatnonzero(actual + called)

    def mean_ratio(part: Codes, whole: Codes) -> float | None:
        if not whole[classes].any():
            return None
        return float(np.mean(part[classes] / np.maximum(whole[classes], 1)))

    return {
        "f1": mean_ratio(2 * hits, actual + called),
        "precision": mean_ratio(hits, called),
        "recall": mean_ratio(hits, actual),
    }


def f1(truth: Codes, predicted: Codes, n_classes: int) -> float | None:
    return label_metrics(truth, predicted, n_classes)["f1"]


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
        recall = np.append(0, hits / hits[-1])
        false_alarms = np.append(0, calls - hits)
        precisions.append(np.diff(recall) @ (hits / calls))
        areas.append(np.trapezoid(recall, false_alarms / false_alarms[-1]))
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
