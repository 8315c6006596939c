"""A linear model in every cluster; one class against the rest where a cluster has more than two."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_expit, softmax

from ssl_exp.arrays import Distributions, Features, Rows, Scores
from ssl_exp.methods.cluster_rules.layout import MixedClusters, cluster_layout, ranges


class Problems(NamedTuple):
    """Many two-class problems, their rows one after another."""

    #: (n_rows, 1 + greatest width): the bias column first.
    rows: Features
    #: (n_rows,): +1 or -1.
    signs: Scores
    #: (n_problems,): the number of rows, of positive rows, and of columns in use.
    sizes: Rows
    n_positive: Rows
    widths: Rows

    @property
    def starts(self) -> Rows:
        return np.cumsum(self.sizes) - self.sizes


def linear_rule(
    mixed: MixedClusters, solve: Callable[[Problems], NDArray[np.float64]]
) -> Distributions:
    """`solve` returns weights of shape (n_problems, n_columns)."""
    layout = cluster_layout(mixed.X, mixed.clusters)
    present = mixed.counts > 0
    # With two classes in a cluster, the first one's model is the second one's, negated.
    pairs = np.flatnonzero(present.sum(axis=1) == 2)
    mirrored = present[pairs].argmax(axis=1)
    fitted = present.copy()
    fitted[pairs, mirrored] = False
    cluster, code = np.nonzero(fitted)
    widths = 1 + layout.widths[cluster]

    def gathered(rows: Rows) -> tuple[Features, Rows, Rows]:
        counts = np.bincount(mixed.clusters[rows], minlength=len(present))
        positions = ranges((np.cumsum(counts) - counts)[cluster], counts[cluster])
        values = np.empty((len(positions), widths.max()))
        values[:, 0] = layout.bias[cluster].repeat(counts[cluster])
        values[:, 1:] = layout.values[rows[positions], : widths.max() - 1]
        return values, positions, counts[cluster]

    values, positions, sizes = gathered(mixed.labeled)
    signs = np.where(mixed.y[mixed.labeled[positions]] == code.repeat(sizes), 1.0, -1.0)
    weights = solve(Problems(values, signs, sizes, mixed.counts[cluster, code], widths))

    values, positions, sizes = gathered(mixed.unlabeled)
    margins = np.einsum("nd,nd->n", values, weights.repeat(sizes, axis=0))
    scores = np.full((present.shape[1], len(mixed.unlabeled)), -np.inf)
    scores[code.repeat(sizes), positions] = margins
    mirror = np.full(len(present), -1)
    mirror[pairs] = mirrored
    other = mirror[cluster].repeat(sizes)
    scores[other[other >= 0], positions[other >= 0]] = -margins[other >= 0]
    return softmax(log_expit(scores), axis=0).T
