"""From probabilities to classes, by a threshold for each class."""

from typing import Any

import numpy as np

from ssl_exp.arrays import Codes, Distributions, Features, Scores
from ssl_exp.learning.probabilities import class_probabilities, margin_uncertainty

ROWS_AT_ONCE = 20_000


def decide(probabilities: Distributions, thresholds: Scores) -> Codes:
    """The class that stands highest over its threshold."""
    blocks = np.array_split(probabilities, 1 + len(probabilities) // ROWS_AT_ONCE)
    return np.concatenate([(block / thresholds).argmax(axis=1) for block in blocks])


def nearness(probabilities: Distributions, thresholds: Scores) -> Scores:
    """1 where `decide` is torn between two classes, and 0 where it is sure."""
    weights = probabilities / thresholds
    return margin_uncertainty(weights / weights.sum(axis=1, keepdims=True))


def probabilities_and_classes(
    model: Any, X: Features, n_classes: int
) -> tuple[Distributions, Codes]:
    """Both for any number of rows, in single precision to spare memory."""
    probabilities = np.empty((X.shape[0], n_classes), np.float32)
    predicted = np.empty(X.shape[0], np.intp)
    for start in range(0, X.shape[0], ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        probabilities[rows] = found = class_probabilities(model, X[rows], n_classes)
        if getattr(model, "aims_at_metric", False):  # its `predict` would do the work again
            predicted[rows] = model.classes_[decide(found[:, model.classes_], model.thresholds_)]
        else:
            predicted[rows] = model.predict(X[rows])
    return probabilities, predicted
