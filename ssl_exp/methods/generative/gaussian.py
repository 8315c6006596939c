"""A mixture of Gaussians for each class."""

import numpy as np
from numpy.typing import NDArray

from ssl_exp.arrays import Distributions, Features, Scores

#: Added to every variance, as a share of the column's: one-hot columns would collapse without it.
NOISE = 0.05
#: How many imagined rows pull a component's covariance toward the columns' variances.
PRIOR_ROWS = 1.0


class GaussianMixtures:
    """Components are numbered class by class. Every array of rows has the components first."""

    def __init__(self, X: Features, n_classes: int, n_components: int, full: bool) -> None:
        self.n_classes, self.n_components, self.full = n_classes, n_components, full
        self.varying = np.flatnonzero(np.ptp(X, axis=0) > 0)
        self.center = X.mean(axis=0)[self.varying]
        self.scale = X.std(axis=0)[self.varying]

    def prepare(self, X: Features) -> Features:
        """Standardized columns of shape (n_columns, n_rows); then their squares, if diagonal."""
        columns = (X.T[self.varying] - self.center[:, None]) / self.scale[:, None]
        return columns if self.full else np.vstack([columns, np.square(columns)])

    def maximize(self, prepared: Features, responsibilities: Distributions) -> None:
        sizes = responsibilities.sum(axis=1)
        by_class = (sizes + 1).reshape(self.n_classes, -1)
        self.log_weights = np.log(by_class / by_class.sum(axis=1, keepdims=True)).ravel()
        sums = responsibilities @ prepared.T
        width = len(self.varying)
        self.means = sums[:, :width] / np.maximum(sizes, 1e-300)[:, None]
        ridge, totals = (NOISE * sizes + PRIOR_ROWS)[:, None], (sizes + PRIOR_ROWS)[:, None]
        if self.full:
            scatters = np.array([_gram(prepared, row) for row in responsibilities])
            scatters -= sums[:, :, None] * self.means[:, None]
            covariances = (scatters + ridge[..., None] * np.eye(width)) / totals[..., None]
            self.whiteners = np.linalg.inv(np.linalg.cholesky(covariances))
            self.log_volumes = -np.log(np.einsum("jii->ji", self.whiteners)).sum(axis=1)
            self.traces = np.square(self.whiteners).sum(axis=(1, 2))
        else:
            self.precisions = totals / (sums[:, width:] - sums[:, :width] * self.means + ridge)
            self.log_volumes = -np.log(self.precisions).sum(axis=1) / 2
            self.traces = self.precisions.sum(axis=1)

    def log_densities(self, prepared: Features) -> NDArray[np.float64]:
        """log p(row, component | class), up to a constant, averaged over the added noise."""
        offsets = self.log_weights - self.log_volumes - NOISE * self.traces / 2
        if self.full:
            densities = np.empty((len(self.means), prepared.shape[1]))
            for density, whitener, mean in zip(densities, self.whiteners, self.means, strict=True):
                white = whitener @ prepared
                white -= (whitener @ mean)[:, None]
                density[:] = np.einsum("dn,dn->n", white, white) / -2
        else:
            slopes = self.precisions * self.means
            densities = np.hstack([slopes, self.precisions / -2]) @ prepared
            offsets -= np.vecdot(slopes, self.means) / 2
        densities += offsets[:, None]
        return densities

    def log_prior(self) -> float:
        spread = self.log_volumes.sum() + self.traces.sum() / 2
        return float(self.log_weights.sum() - PRIOR_ROWS * spread)


def _gram(columns: Features, weights: Scores) -> NDArray[np.float64]:
    rows = np.flatnonzero(weights > 1e-14)
    weighted = columns.take(rows, axis=1)
    weighted *= np.sqrt(weights[rows])
    return weighted @ weighted.T
