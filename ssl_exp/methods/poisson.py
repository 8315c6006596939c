"""Poisson learning (Calder, Cook, Thorpe and Slepčev, 2020)."""

import numpy as np
from scipy.special import softmax

from ssl_exp.arrays import UNLABELED, Codes, Distributions
from ssl_exp.geometry.graph import Graph, components, degrees, rescaled
from ssl_exp.geometry.propagation import labels_in_reach, one_hot, solve_diffusion
from ssl_exp.methods.graph_base import GraphClassifier


class PoissonLearning(GraphClassifier):
    """Treat labels as sources and sinks on a neighbor graph; made for very few labels.

    A row takes the class whose potential is highest there. Each connected component is a problem
    of its own, among the classes labeled in it; one without labels abstains. The probabilities are
    a softmax of the potentials: they rank rows, but are not calibrated.

    Parameters
    ----------
    k : int, default=10
        The number of neighbors that each row is joined to.
    """

    def _infer_on_graph(self, graph: Graph, y: Codes) -> Distributions:
        counts = labels_in_reach(graph, y, len(self.classes_))
        weights = (counts > 0).astype(np.float64)
        rows = np.flatnonzero(weights.sum(axis=1) > 1)
        if not len(rows):
            return weights
        shares = counts[rows] / counts[rows].sum(axis=1, keepdims=True)
        potentials = _potentials(graph[rows][:, rows], y[rows], shares)
        # Queries distort the labels' class shares; this is the paper's correction for that.
        labeled_shares = np.bincount(y[y != UNLABELED]) / np.count_nonzero(y != UNLABELED)
        potentials *= self.class_shares_ / labeled_shares

        component = np.unique(components(graph)[rows], return_inverse=True)[1]
        size = np.bincount(component, np.abs(potentials).max(axis=1)) / np.bincount(component)
        logits = 2 * potentials / size[component, None]
        weights[rows] = softmax(np.where(shares > 0, logits, -np.inf), axis=1)
        return weights


def _potentials(graph: Graph, y: Codes, shares: Distributions) -> Distributions:
    """Solve `L u = labels - shares`, with a degree-weighted mean of 0 in each component."""
    sources = (one_hot(y, shares.shape[1]) - shares) * (y != UNLABELED)[:, None]
    scale = degrees(graph)[:, None] ** -0.5
    # The classes' potentials sum to 0, so the first follows from the others.
    rest = scale * solve_diffusion(rescaled(graph, scale[:, 0]), scale * sources[:, 1:], 1e-5)
    return np.column_stack([-rest.sum(axis=1), rest])
