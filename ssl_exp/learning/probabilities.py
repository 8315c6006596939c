"""From whatever a classifier offers to class probabilities, and from those to uncertainty."""

from typing import Any

import numpy as np
from scipy.special import softmax

from ssl_exp.arrays import Distributions, Features, Scores

ABSTENTION_UNCERTAINTY = 2.0


def decision_scores(model: Any, X: Features) -> Distributions:
    """`decision_function`, with a column for each of the model's classes even if there are two."""
    scores = model.decision_function(X)
    return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores


def has_scores(model: Any) -> bool:
    return hasattr(model, "predict_proba") or hasattr(model, "decision_function")


def class_probabilities(model: Any, X: Features, n_classes: int) -> Distributions:
    """From whichever of probabilities, scores and bare predictions a fitted classifier offers."""
    distributions = np.zeros((X.shape[0], n_classes))
    if hasattr(model, "predict_proba"):
        distributions[:, model.classes_] = model.predict_proba(X)
    elif hasattr(model, "decision_function"):
        distributions[:, model.classes_] = softmax(decision_scores(model, X), axis=1)
    else:
        distributions[np.arange(X.shape[0]), np.asarray(model.predict(X), np.intp)] = 1
    return distributions


def margin_uncertainty(distributions: Distributions) -> Scores:
    """1 where the two likeliest classes tie, 0 where one class has all the probability."""
    if distributions.shape[1] == 2:
        return 1 - np.abs(distributions[:, 1] - distributions[:, 0])
    top = np.partition(distributions, -2, axis=1)
    return 1 - (top[:, -1] - top[:, -2])
