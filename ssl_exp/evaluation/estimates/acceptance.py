"""Which predictions can be taken unseen."""

import numpy as np

from ssl_exp.arrays import Codes, Scores

#: The precision is to hold with this probability.
ASSURANCE = 0.98


def acceptance_limits(
    correct: np.ndarray,
    predicted: Codes,
    ranking: Scores,
    rows_each: float,
    precision: float,
    seed: int,
) -> dict[int, float]:
    """For each class, the lowest `ranking` down to which its rows have that precision.

    Parameters
    ----------
    correct : ndarray of shape (n_draws, n_rows)
        Posterior draws of the chance that each row's class is right.
    predicted, ranking : ndarray of shape (n_rows,)
    rows_each : float
        For how many independent rows each of these stands.
    """
    luck = np.random.default_rng(seed).standard_normal((len(correct), 1))
    limits = {}
    for code in np.unique(predicted):
        rows = np.flatnonzero(predicted == code)
        rows = rows[np.argsort(-ranking[rows], kind="stable")]
        counts = np.arange(1, len(rows) + 1)
        right = np.minimum(correct[:, rows].cumsum(axis=1) / counts, 1)
        right += luck * np.sqrt(right * (1 - right) / (counts * rows_each))
        holds = np.quantile(right, 1 - ASSURANCE, axis=0) >= precision
        holds &= np.append(np.diff(ranking[rows]) < 0, True)  # tied rows go together
        if holds.any():
            limits[int(code)] = float(ranking[rows[np.flatnonzero(holds)[-1]]])
    return limits
