"""Working with a classifier that the user supplies."""

from typing import Any

import numpy as np
from scipy.special import expit, softmax
from sklearn.base import clone

from ssl_exp.arrays import Distributions, Features


def seeded_clone(estimator: Any, random: np.random.RandomState) -> Any:
    """An unfitted copy in which every `random_state` that was left open is set."""
    copy = clone(estimator)
    open_seeds = [
        name
        for name, value in copy.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    return copy.set_params(**{name: int(random.randint(2**31 - 1)) for name in open_seeds})


def class_probabilities(model: Any, X: Features, n_classes: int) -> Distributions:
    """From whichever of probabilities, scores and bare predictions a fitted classifier offers."""
    distributions = np.zeros((X.shape[0], n_classes))
    if hasattr(model, "predict_proba"):
        distributions[:, model.classes_] = model.predict_proba(X)
    elif hasattr(model, "decision_function"):
        scores = model.decision_function(X)
        distributions[:, model.classes_] = (
            softmax(scores, axis=1) if scores.ndim == 2 else expit(np.outer(scores, [-1, 1]))
        )
    else:
        distributions[np.arange(X.shape[0]), model.predict(X)] = 1
    return distributions
