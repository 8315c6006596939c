"""Whether a table's labeled rows look like its other rows: a permutation test."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.stats import rankdata

from ssl_exp.arrays import Codes, Rows, Scores
from ssl_exp.encoding.matrix import Matrix

#: The share of random samples that the test takes for something else.
FALSE_ALARMS = 0.02
PERMUTATIONS = 499
MOST_ROWS = 3_000
MOST_COLUMNS, DIRECTIONS = 120, 12
QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)


class Difference(NamedTuple):
    """`column` is the one in which the two sets of rows differ most, if it has a name."""

    p_value: float
    column: str


class Resemblance:
    """Compares the shares of the two sets of rows above each of several quantiles of each column.

    One statistic is the largest gap, for a table that was sorted; the other is the mean squared
    gap, for many small ones. Both are calibrated by calling random rows the labeled ones.
    """

    def __init__(self, train: Matrix, labeled: Rows, codes: Codes, others: Rows, seed: int) -> None:
        """`codes` are the classes of the rows `labeled`. No two rows may share a group."""
        generator = np.random.default_rng(seed)
        some = generator.permutation(len(labeled))[:MOST_ROWS]
        rows = np.append(labeled[some], generator.permutation(others)[:MOST_ROWS])
        self._codes = codes[some]
        self._above, self._columns = _thresholded(train, rows, seed)
        self._orders = np.array([generator.permutation(len(rows)) for _ in range(PERMUTATIONS + 1)])
        self._orders[0] = np.arange(len(rows))

    def difference(self, shares: Scores | None = None) -> Difference:
        """With `shares`, the labeled rows are first weighted to have the classes in those."""
        if not self._columns:
            return Difference(1.0, "")
        weights = np.ones(len(self._codes))
        if shares is not None:
            weights = shares[self._codes] / np.bincount(self._codes)[self._codes]
        n_others = len(self._above) - len(weights)
        contrast = np.append(weights / weights.sum(), [-1 / n_others] * n_others)
        gaps = np.abs(contrast.astype(np.float32)[self._orders] @ self._above)
        ranks = rankdata([-gaps.max(axis=1), -(gaps**2).mean(axis=1)], "max", axis=1).min(axis=0)
        return Difference(float(np.mean(ranks <= ranks[0])), self._columns[gaps[0].argmax()])


def _thresholded(train: Matrix, rows: Rows, seed: int) -> tuple[NDArray[np.float32], list[str]]:
    """Standardized indicators, and the table's column behind each."""
    from sklearn.utils.extmath import randomized_svd

    X = train.X[rows]
    plain = [j for j, kind in enumerate(train.kinds) if kind not in ("words", "embedding")]
    chosen = (plain if train.kinds else list(range(X.shape[1])))[:MOST_COLUMNS]
    values = X[:, chosen].toarray() if sparse.issparse(X) else X[:, chosen]
    names = [train.source_columns[j] if train.source_columns else "" for j in chosen]
    if (count := min(DIRECTIONS, *X.shape)) > 1:
        centered = X if sparse.issparse(X) else X - X.mean(axis=0)
        directions = randomized_svd(centered, count, n_iter=2, random_state=seed)[0]
        values, names = np.hstack([values, directions]), names + [""] * count
    limits = np.quantile(values, QUANTILES, axis=0, method="lower")
    is_new = np.diff(limits, axis=0, prepend=-np.inf) > 0
    which, columns = np.nonzero(is_new & (limits < values.max(axis=0)))
    above = (values[:, columns] > limits[which, columns]).astype(np.float32)
    # The constant keeps a level of a few rows from drowning the rest.
    return above / (above.std(axis=0) + np.float32(0.1)), [names[j] for j in columns]
