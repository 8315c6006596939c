"""Keeping the class shares while a model labels rows for itself.

Scores are log probabilities of shape (n_classes, n_rows).
"""

import numpy as np
from numpy.typing import NDArray

from ssl_exp.arrays import UNLABELED, Codes, Mask, Scores
from ssl_exp.methods.svm.annealing import top_scores

ClassScores = NDArray[np.float64]

MAX_SWEEPS = 10


def balancing_offsets(scores: ClassScores, shares: Scores) -> ClassScores:
    """What to add to each class's scores, of shape (n_classes, 1), so that it wins its share."""
    n_classes, n_rows = scores.shape
    quotas = np.clip(np.round(shares * n_rows).astype(int), 1, n_rows - 1)
    shifted, offsets = scores.copy(), np.zeros((n_classes, 1))
    for _ in range(1 if n_classes == 2 else MAX_SWEEPS):
        worst = 0
        for code in [1] if n_classes == 2 else range(n_classes):
            shifted[code] = -np.inf
            leads = scores[code] - shifted.max(axis=0)
            worst = max(worst, abs(np.sum(leads + offsets[code] > 0) - quotas[code]))
            leads.partition(-quotas[code])
            offsets[code] = -(leads[-quotas[code]] + leads[: -quotas[code]].max()) / 2
            shifted[code] = scores[code] + offsets[code]
        if worst <= 1 + 0.01 * quotas.min():
            break
    return offsets


def plausible_shares(scores: ClassScores, shares: Scores, n_labels: int) -> Scores:
    """The shares that the classes win, moved to within a standard error of the labels' shares."""
    won = np.bincount(scores.argmax(axis=0), minlength=len(scores)) / scores.shape[1]
    error = np.minimum(np.sqrt(shares * (1 - shares) / max(n_labels, 1)), shares / 2)
    moved = np.clip(won, shares - error, shares + error)
    return moved / moved.sum()


def surest_labels(scores: ClassScores, candidates: Mask, portion: float) -> Codes:
    """Of the candidates that each class wins, label the `portion` that it wins most clearly."""
    labels, winners = np.full(scores.shape[1], UNLABELED), scores.argmax(axis=0)
    for code in range(len(scores)):
        rows = np.flatnonzero(candidates & (winners == code))
        own = scores.take(rows, axis=1)
        leads = own[code] - np.delete(own, code, axis=0).max(axis=0)
        labels[rows[top_scores(leads, int(np.ceil(portion * len(rows))))]] = code
    return labels
