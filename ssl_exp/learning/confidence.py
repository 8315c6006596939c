"""The chance that a predicted class is right."""

import numpy as np
from scipy.special import expit, logit, softmax
from sklearn.base import BaseEstimator

from ssl_exp.arrays import Codes, Features, Mask, Scores

#: The slope, and an intercept for each predicted class, that turn a classifier's log-odds into
#: those of being right. With balanced class weights, it is too sure of the rare class.
Curve = tuple[float, list[float]]
ROWS_AT_ONCE = 50_000
SUREST = 1e-4


def judge(classifier: BaseEstimator, X: Features) -> tuple[Codes, Scores]:
    """Each row's class, and the classifier's own probability of it; NaN if it has no scores."""
    parts = [
        _judge(classifier, X[start : start + ROWS_AT_ONCE])
        for start in range(0, X.shape[0], ROWS_AT_ONCE)
    ]
    codes, sureness = zip(*parts or [(np.zeros(0, np.intp), np.zeros(0))], strict=True)
    return np.concatenate(codes), np.concatenate(sureness)


def _judge(classifier: BaseEstimator, X: Features) -> tuple[Codes, Scores]:
    codes = np.asarray(classifier.predict(X), dtype=np.intp)
    if hasattr(classifier, "predict_proba"):
        chances = classifier.predict_proba(X)
    elif hasattr(classifier, "decision_function"):
        scores = classifier.decision_function(X)
        chances = softmax(
            np.column_stack([-scores, scores]) if scores.ndim == 1 else scores, axis=1
        )
    else:
        return codes, np.full(len(codes), np.nan)
    return codes, chances[np.arange(len(codes)), np.searchsorted(classifier.classes_, codes)]


def fit_curve(predicted: Codes, sureness: Scores, correct: Mask, n_classes: int) -> Curve | None:
    """Platt's scaling, from rows that the classifier was not trained on."""
    from sklearn.linear_model import LogisticRegression

    if np.isnan(sureness).any():
        return None
    inputs = np.column_stack([_log_odds(sureness), np.eye(n_classes)[predicted]])
    # One right and one wrong row more keep the curve finite where every row was right.
    inputs, correct = (
        np.vstack([inputs, *[inputs.mean(axis=0)] * 2]),
        np.append(correct, [True, False]),
    )
    fitted = LogisticRegression().fit(inputs, correct)
    if fitted.coef_[0, 0] < 0:
        inputs[:, 0] = 0
        fitted.fit(inputs, correct)
    return float(fitted.coef_[0, 0]), (fitted.coef_[0, 1:] + fitted.intercept_[0]).tolist()


def confidence_of(predicted: Codes, sureness: Scores, curve: Curve | None) -> Scores:
    if curve is None:
        return sureness
    return expit(curve[0] * _log_odds(sureness) + np.take(curve[1], predicted))


def _log_odds(sureness: Scores) -> Scores:
    return logit(np.clip(sureness, SUREST, 1 - SUREST))
