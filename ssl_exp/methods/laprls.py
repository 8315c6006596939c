"""Laplacian-regularized least squares (Belkin, Niyogi and Sindhwani, 2006)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import softmax
from sklearn.utils import check_random_state
from sklearn.utils.extmath import safe_sparse_dot

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Features, Rows
from ssl_exp.geometry.graph import Graph, degrees
from ssl_exp.geometry.points import blocks, squared_norms
from ssl_exp.geometry.propagation import one_hot
from ssl_exp.methods.balance import balancing_offsets, plausible_shares
from ssl_exp.methods.columns import variances
from ssl_exp.methods.graph_base import GraphClassifier
from ssl_exp.settings import check_flag, check_number

#: Keeps the system solvable where centers repeat, as a share of its diagonal.
DAMPING = 1e-11


@dataclass(eq=False, repr=False)
class LapRLS(GraphClassifier):
    """Kernel ridge regression whose scores must also be smooth along a neighbor graph.

    For each class, with `y` its indicator less that indicator's mean, it minimizes::

        Σ_labeled (y - f)² + ridge |f|² + smoothness fᵀ L f / n_rows

    `|f|` is the norm of a Gaussian kernel, and `L` the graph's Laplacian divided by the mean
    degree. `f` is defined everywhere, so it predicts new rows and never abstains.

    Parameters
    ----------
    k : int, default=10
        The number of neighbors that each row is joined to.
    ridge : float, default=0.01
    smoothness : float, default=100
        With 0, the unlabeled rows serve only as centers.
    gamma : float, optional
        The kernel is `exp(-gamma d²)`. By default, 1 over the columns' total variance.
    n_centers : int, default=400
        `f` is a sum of kernels at this many rows, up to half of them labeled ones. With as many
        centers as rows, it is the paper's exact solution.
    keep_shares : bool, default=True
        Shift the decision until each class wins its share of the rows, within a standard error.
    random_state : int, optional
        Draws the centers.

    Attributes
    ----------
    centers_ : ndarray or CSR matrix of shape (n_centers, n_features)
    dual_coef_ : ndarray of shape (n_centers, n_classes)
    intercept_ : ndarray of shape (n_classes,)
    gamma_ : float

    Examples
    --------
    >>> X, y = [[0], [1], [2], [7], [8], [9]], [0, -1, -1, -1, -1, 1]
    >>> LapRLS(k=3).fit(X, y).predict([[3], [6]])
    array([0, 1])
    """

    ridge: float = 0.01
    smoothness: float = 100.0
    gamma: float | None = None
    n_centers: int = 400
    keep_shares: bool = True
    random_state: int | None = None

    def check_params(self) -> None:
        super().check_params()
        check_number("ridge", self.ridge, above=0)
        check_number("smoothness", self.smoothness, at_least=0)
        check_number("gamma", self.gamma, optional=True, above=0)
        check_number("n_centers", self.n_centers, whole=True, at_least=1)
        check_flag("keep_shares", self.keep_shares)

    def _infer_on_graph(self, graph: Graph, y: Codes) -> Distributions:
        labeled, centers = y != UNLABELED, self._draw_centers(y)
        self.centers_ = self.X_[centers]
        self.gamma_ = self.gamma or 1 / (variances(self.X_).sum() or 1)
        kernel, degree = self._kernel(self.X_), degrees(graph)
        # The loss on the labeled rows and the smoothness are one quadratic form in the scores.
        weight = self.smoothness / degree.sum()
        form = (sparse.diags_array(labeled + weight * degree) - weight * graph).tocsr()
        system = self.ridge * kernel[centers]
        for part in blocks(len(kernel), len(centers), 2**21):
            system += kernel[part].T @ (form[part] @ kernel)
        system[np.diag_indices_from(system)] *= 1 + DAMPING
        targets = one_hot(y[labeled], len(self.classes_))
        self.intercept_ = targets.mean(axis=0)
        self.dual_coef_ = np.linalg.solve(system, kernel[labeled].T @ (targets - self.intercept_))

        scores = kernel @ self.dual_coef_
        self._scale = float(np.abs(scores).max(axis=1).mean()) / 2 + 1e-12
        if self.keep_shares:
            by_class = (scores + self.intercept_).T
            n_sampled = int(np.count_nonzero(labeled & ~self.queried_))
            shares = plausible_shares(by_class, self.class_shares_, n_sampled)
            self.intercept_ = self.intercept_ + balancing_offsets(by_class, shares)[:, 0]
        return softmax((scores + self.intercept_) / self._scale, axis=1)

    def _extend(self, X: Features) -> Distributions:
        return softmax((self._kernel(X) @ self.dual_coef_ + self.intercept_) / self._scale, axis=1)

    def _draw_centers(self, y: Codes) -> Rows:
        order = check_random_state(self.random_state).permutation(len(y))
        first = order[y[order] != UNLABELED][: self.n_centers // 2]
        return np.append(first, order[~np.isin(order, first)])[: self.n_centers]

    def _kernel(self, X: Features) -> NDArray[np.float64]:
        """In place, where scikit-learn's `rbf_kernel` would check and copy."""
        centers = self.centers_
        if not sparse.issparse(X) and not sparse.issparse(centers):
            X, centers = X - centers[0], centers - centers[0]  # Far from 0, digits would be lost.
        kernel = safe_sparse_dot(X, 2 * self.gamma_ * centers.T, dense_output=True)
        kernel -= self.gamma_ * np.reshape(squared_norms(X), (-1, 1))
        kernel -= self.gamma_ * np.reshape(squared_norms(centers), (1, -1))
        return np.exp(kernel, out=kernel)
