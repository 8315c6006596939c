"""The thresholds that give the best expected F1, if the probabilities are calibrated."""

import numpy as np

from ssl_exp.arrays import Distributions, Scores


def best_expected_f1(probabilities: Scores) -> float:
    """The expected F1 of one class, when just the right number of likeliest rows are given it."""
    found = np.cumsum(np.sort(probabilities)[::-1])
    return float(np.max(2 * found / (found[-1] + np.arange(1, len(found) + 1))))


def f1_thresholds(population: Distributions) -> Scores:
    """For each class, the probability above which one more row raises its F1: half that F1.

    With two classes only the second one's F1 counts, and the first takes the rows that are left.
    """
    thresholds = np.array([max(best_expected_f1(column) / 2, 1e-9) for column in population.T])
    if len(thresholds) == 2:
        thresholds[0] = 1 - thresholds[1]
    return thresholds
