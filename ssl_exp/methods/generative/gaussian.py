"""Gaussian components, with full or diagonal covariances."""

import numpy as np
from numpy.typing import NDArray

from ssl_exp.arrays import Distributions, Features, Scores
from ssl_exp.geometry.points import blocks

#: Added to every variance, as a share of the column's: one-hot columns would collapse without it.
NOISE = 0.05
#: How many imagined rows pull a component's covariance toward the columns' variances.
PRIOR_ROWS = 1.0
#: Rows are worked on in blocks that fit the processor's cache.
CACHED_ENTRIES = 2**16


class Gaussians:
    """Every array of rows has the components first."""

    def __init__(self, X: Features, full: bool) -> None:
        self.full = full
        self.varying = np.flatnonzero(np.ptp(X, axis=0) > 0)
        self.center = X.mean(axis=0)[self.varying]
        self.scale = X.std(axis=0)[self.varying]

    def prepare(self, X: Features) -> Features:
        """Standardized columns of shape (n_columns, n_rows); then their squares, if diagonal."""
        columns = (X.T[self.varying] - self.center[:, None]) / self.scale[:, None]
        return columns if self.full else np.vstack([columns, np.square(columns)])

    def maximize(self, prepared: Features, responsibilities: Distributions) -> None:
        sizes = responsibilities.sum(axis=1)
        sums = responsibilities @ prepared.T
        width = len(self.varying)
        self.means = sums[:, :width] / np.maximum(sizes, 1e-300)[:, None]
        ridge, totals = (NOISE * sizes + PRIOR_ROWS)[:, None], (sizes + PRIOR_ROWS)[:, None]
        if self.full:
            scatters = np.zeros((len(sizes), width, width))
            for part in blocks(prepared.shape[1], width, CACHED_ENTRIES):
                rows = np.ascontiguousarray(prepared[:, part].T)
                scatters += [_gram(rows, weights) for weights in responsibilities[:, part]]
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
        """log p(row | component), up to a constant, averaged over the added noise."""
        offsets = -self.log_volumes - NOISE * self.traces / 2
        if self.full:
            densities = np.empty((len(self.means), prepared.shape[1]))
            centers = self.whiteners @ self.means[..., None]
            for part in blocks(prepared.shape[1], self.means.size, CACHED_ENTRIES):
                white = self.whiteners @ prepared[:, part]
                white -= centers
                densities[:, part] = np.einsum("jdn,jdn->jn", white, white) / -2
        else:
            slopes = self.precisions * self.means
            densities = np.hstack([slopes, self.precisions / -2]) @ prepared
            offsets -= np.vecdot(slopes, self.means) / 2
        densities += offsets[:, None]
        return densities

    def log_prior(self) -> float:
        return -PRIOR_ROWS * float(self.log_volumes.sum() + self.traces.sum() / 2)


def _gram(X: Features, weights: Scores) -> NDArray[np.float64]:
    rows = np.flatnonzero(weights > 1e-14)
    weighted = X.take(rows, axis=0)
    weighted *= np.sqrt(weights[rows, None])
    return weighted.T @ weighted
