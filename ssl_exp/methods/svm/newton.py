"""Newton directions for the squared hinge loss.

The rows come labeled first. With the bias as a last weight, the objective is
`lam/2 |w|² + 1/2 Σ cost max(0, 1 - sign · score)²`, with one cost for the labeled rows and one
for the unlabeled. A row's `pull` is its sign while it is inside the margin, and 0 outside.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from ssl_exp.arrays import Features, Scores

Pulls = NDArray[np.int8]

MAX_GRAM_COLUMNS = 300
MAX_CG_STEPS = 200
CG_TOLERANCE = 0.1
#: Columns with larger values than this need double precision.
MAX_SINGLE = 100
# Keeps the system solvable where `lam` is lost in the rounding of huge, collinear columns.
DAMPING = 1e-12


def with_bias(X: Features) -> Features:
    ones = np.ones((X.shape[0], 1))
    return sparse.hstack([X, ones], format="csr") if sparse.issparse(X) else np.hstack([X, ones])


class GramNewton:
    """Exact steps, from sums that only the rows whose pull has changed update."""

    def __init__(self, X: Features, n_labeled: int, lam: float) -> None:
        n_rows, n_columns = X.shape
        self.X, self.n_labeled, self.lam = X, n_labeled, lam
        self.pulls: Pulls = np.zeros(n_rows, np.int8)
        self.grams = np.zeros((2, n_columns, n_columns))
        self.targets = np.zeros((2, n_columns))

    def direction(self, weights: Scores, scores: Scores, pulls: Pulls, costs: Scores) -> Scores:
        self._update(pulls)
        hessian = costs[0] * self.grams[0] + costs[1] * self.grams[1]
        diagonal = np.einsum("ii->i", hessian)
        diagonal += self.lam
        downhill = costs @ self.targets - hessian @ weights
        diagonal *= 1 + DAMPING
        return np.linalg.solve(hessian, downhill)

    def _update(self, pulls: Pulls) -> None:
        changed = np.flatnonzero(pulls != self.pulls)
        first_unlabeled = changed.searchsorted(self.n_labeled)
        for group, rows in enumerate((changed[:first_unlabeled], changed[first_unlabeled:])):
            if len(rows):
                block, new, old = self.X[rows], pulls[rows], self.pulls[rows]
                entered = (np.abs(new) - np.abs(old)).astype(np.float64)
                if sparse.issparse(block):
                    self.grams[group] += (block.T.multiply(entered) @ block).toarray()
                else:
                    self.grams[group] += (block.T * entered) @ block
                self.targets[group] += block.T @ (new - old).astype(np.float64)
        self.pulls = pulls


class ConjugateNewton:
    """Truncated steps by conjugate gradients, in memory linear in the non-zeros.

    A step need only be rough, so sparse columns that are mostly filled, such as an embedding's, are
    multiplied as a dense block in single precision.
    """

    def __init__(self, X: Features, n_labeled: int, lam: float) -> None:
        self.n_labeled, self.lam = n_labeled, lam
        self.parts: list[tuple[Any, Features]] = [(slice(None), X)]
        if sparse.issparse(X):
            full = np.bincount(X.indices, minlength=X.shape[1]) > X.shape[0] / 2
            if full.sum() * X.shape[0] > X.nnz / 2 and np.abs(X.data).max() < MAX_SINGLE:
                self.parts = [(~full, X[:, ~full]), (full, X[:, full].astype(np.float32).toarray())]

    def direction(self, weights: Scores, scores: Scores, pulls: Pulls, costs: Scores) -> Scores:
        inside = np.flatnonzero(pulls != 0)
        blocks = [(columns, rows := part[inside], rows.T) for columns, part in self.parts]
        cost = np.where(inside < self.n_labeled, costs[0], costs[1])

        def summed(per_row: Scores) -> Scores:
            sums = np.empty(len(weights))
            for columns, rows, transposed in blocks:
                sums[columns] = transposed @ per_row.astype(rows.dtype, copy=False)
            return sums

        def curved(search: Scores) -> Scores:
            parts = (rows @ search[at].astype(rows.dtype, copy=False) for at, rows, _ in blocks)
            return summed(cost * sum(parts)) + self.lam * search

        residual = summed(cost * (pulls[inside] - scores[inside])) - self.lam * weights
        hessian = LinearOperator((len(weights),) * 2, curved, dtype=np.float64)
        return cg(hessian, residual, rtol=CG_TOLERANCE, maxiter=MAX_CG_STEPS)[0]
