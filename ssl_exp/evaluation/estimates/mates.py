"""What the labeled rows of a group say about its other rows."""

import numpy as np
from scipy import sparse
from scipy.special import softmax

from ssl_exp.arrays import Codes, Distributions, Rows, Scores
from ssl_exp.learning.labels import Labels

GRID = (np.arange(200) + 0.5) / 200


class Mates:
    """Validation holds a group out whole, which is how an unlabeled row of a new group stands.

    A row whose group has labels is better off: with some chance it simply has a mate's class.

    Attributes
    ----------
    agreement : ndarray
        Evenly spaced quantiles of that chance's posterior.
    """

    def __init__(self, labels: Labels, held_out: Rows, probabilities: Distributions) -> None:
        """`probabilities` are those of the rows `held_out`, formed without their groups."""
        n_rows = len(labels.codes)
        self._groups = np.arange(n_rows) if labels.groups is None else labels.groups
        positions = (self._groups[labels.labeled], labels.codes[labels.labeled])
        shape = (self._groups.max() + 1, labels.n_classes)
        self._counts = sparse.csr_array((np.ones(len(positions[0])), positions), shape)
        self._n_labeled = self._counts.sum(axis=1)[self._groups]

        paired = self._n_labeled[held_out] > 1
        rows, codes = held_out[paired], labels.codes[held_out[paired]]
        others = self._n_labeled[rows] - 1
        same = (
            self._counts[self._groups[rows]].toarray()[np.arange(len(rows)), codes] - 1
        ) / others
        by_model = probabilities[paired][np.arange(len(rows)), codes] + 1e-6
        likelihoods = np.outer(GRID, same) + np.outer(1 - GRID, by_model)
        posterior = softmax(np.log(likelihoods) @ (others / (others + 1)))
        self.agreement: Scores = GRID[np.searchsorted(posterior.cumsum(), GRID)]

    def has_any(self, rows: Rows) -> np.ndarray:
        return self._n_labeled[rows] > 0

    def classes(self, rows: Rows) -> Distributions:
        """The share of each class among the labeled mates of each row; all zero without any."""
        counts = self._counts[self._groups[rows]].toarray()
        return counts / np.maximum(self._n_labeled[rows], 1)[:, None]

    def mixed(self, rows: Rows, probabilities: Distributions) -> Distributions:
        mates = self.classes(rows) * self.agreement.mean()
        return (1 - mates.sum(axis=1, keepdims=True)) * probabilities + mates

    def decided(self, rows: Rows, predicted: Codes) -> Codes:
        """The class of a row's mates, where they leave little doubt."""
        mates = self.classes(rows) * np.quantile(self.agreement, 0.1)
        return np.where(mates.max(axis=1) > 0.5, mates.argmax(axis=1), predicted)

    def design_effect(self, rows: Rows) -> Scores:
        """For each of `rows`, how many of them count as one (Kish)."""
        sizes = np.bincount(self._groups[rows])[self._groups[rows]]
        return 1 + (sizes - 1) * self.agreement.mean()
