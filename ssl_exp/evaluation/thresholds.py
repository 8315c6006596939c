"""The thresholds that give the best expected score, if the probabilities are calibrated."""

import numpy as np

from ssl_exp.arrays import Distributions, Scores
from ssl_exp.evaluation import metrics
from ssl_exp.evaluation.objective import Metric
from ssl_exp.learning.decision import decide

LEAST = 1e-9
#: A search looks at no more rows than this, and tunes at most this many classes one by one.
SEARCHED_ROWS = 20_000
SEARCHED_CLASSES = 10
#: What a search multiplies a threshold by: coarse steps first, and the smallest change first.
STEPS = [np.exp(size * np.array([-1, 1, -2, 2, -3, 3, -4, 4])) for size in (1.0, 0.2, 0.04)]


def best_thresholds(probabilities: Distributions, metric: Metric) -> Scores:
    """A threshold for each class, for `decide`, from the probabilities of a sample of rows.

    With two classes they sum to 1. A metric that ranks ignores thresholds, and gets those of F1.
    """
    if metric.ranks or metric.function is metrics.f1:
        return _f1_thresholds(probabilities)
    shares = np.maximum(probabilities.mean(axis=0), LEAST)
    if metric.function is metrics.accuracy:
        return np.full(len(shares), 1 / len(shares))
    if metric.function is metrics.balanced_accuracy:
        return shares
    return _searched(probabilities[:: -(-len(probabilities) // SEARCHED_ROWS)], shares, metric)


def best_expected_f1(probabilities: Scores) -> float:
    """The expected F1 of one class, when just the right number of likeliest rows are given it."""
    found = np.cumsum(np.sort(probabilities)[::-1], dtype=np.float64)
    return float(np.max(2 * found / (found[-1] + np.arange(1, len(found) + 1))))


def _f1_thresholds(probabilities: Distributions) -> Scores:
    """For each class, the probability above which one more row raises its F1: half that F1.

    With two classes only the second one's F1 counts, and the first takes the rows that are left.
    """
    thresholds = np.array([max(best_expected_f1(column) / 2, LEAST) for column in probabilities.T])
    if len(thresholds) == 2:
        thresholds[0] = 1 - thresholds[1]
    return thresholds


def _searched(probabilities: Distributions, shares: Scores, metric: Metric) -> Scores:
    """Coordinate ascent on the metric of the expected confusion matrix."""
    n_classes = len(shares)

    def score(thresholds: Scores) -> float:
        called = decide(probabilities, thresholds)
        counts = [np.bincount(called, column, n_classes) for column in probabilities.T]
        return float(np.nan_to_num(metric.of_confusion(np.array(counts, float)), nan=-np.inf))

    best = max(
        [*(shares**power for power in (0, 0.5, 1)), _f1_thresholds(probabilities)], key=score
    )
    tuned = [1] if n_classes == 2 else np.argsort(shares)[:SEARCHED_CLASSES]
    for factors in STEPS:
        for code in tuned:
            own = np.arange(n_classes) == code
            best = max([best, *(np.where(own, factor, 1) * best for factor in factors)], key=score)
    return best / best.sum()
