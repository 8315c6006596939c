"""How much a score owes to the choice of test rows, by the delete-a-group jackknife.

All runs on a table cut it into the same parts, and each stores how its score changes when the test
rows of one part are left out. From those few numbers follow the variance of the difference between
any two runs, and how much of it the seeds have in common, so the report needs no predictions.
"""

import numpy as np

from ssl_exp.arrays import Codes, Distributions, Scores
from ssl_exp.evaluation.objective import Metric
from ssl_exp.memo import shared

PARTS = 20
#: Followed by whose score it is: test, baseline, labeled_only or auto.
TAG = "ssl_exp.jackknife."


@shared
def parts_of(n_rows: int, groups: Codes | None) -> Codes:
    """Each row's part. The rows of a group share one, since they are no independent evidence."""
    parts = np.random.default_rng(0).permutation(n_rows) % PARTS
    return parts if groups is None else parts[np.unique(groups, return_inverse=True)[1]]


def leave_parts_out(
    metric: Metric, truth: Codes, predicted: Codes, scores: Distributions, parts: Codes
) -> Scores:
    """The score without each part in turn; NaN where it is undefined."""
    if metric.ranks or not metric.is_ours:
        rests = (parts != part for part in range(PARTS))
        return np.array([_score(metric, truth[r], predicted[r], scores[r]) for r in rests], float)
    height, width = scores.shape[1], scores.shape[1] + 1
    cells = (parts * height + truth) * width + predicted % width
    counts = np.bincount(cells, minlength=PARTS * height * width).reshape(PARTS, height, width)
    return metric.of_confusion((counts.sum(axis=0) - counts).astype(float))


def _score(metric: Metric, truth: Codes, predicted: Codes, scores: Distributions) -> float | None:
    try:
        return metric.score(truth, predicted, scores)
    except ValueError:  # a user's metric may need every class, and the part held all of one
        return None


def variance_of(changes: Scores) -> Scores:
    """From the changes of a score, or of a difference of scores, along the last axis."""
    return (PARTS - 1) * changes.var(axis=-1)


def as_text(changes: Scores) -> str:
    return " ".join(f"{change:.3g}" for change in changes.tolist())


def from_text(texts: list[str]) -> Scores:
    """(n_runs, PARTS), with NaN for a run that stored none."""
    lines = [text or " ".join(["nan"] * PARTS) for text in texts]
    return np.loadtxt(lines, ndmin=2) if lines else np.empty((0, PARTS))
