"""Poisson learning (Calder, Cook, Thorpe and Slepčev, 2020)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from ssl_exp.arrays import UNLABELED, Codes, Distributions
from ssl_exp.geometry.graph import Graph, components, degrees, rescaled
from ssl_exp.geometry.points import members_of
from ssl_exp.geometry.propagation import labels_in_reach, one_hot, solve_diffusion
from ssl_exp.methods.graph_base import GraphClassifier
from ssl_exp.settings import check_flag, check_number


@dataclass(eq=False, repr=False)
class PoissonLearning(GraphClassifier):
    """Treat labels as sources and sinks on a neighbor graph; made for very few labels.

    A row takes the class whose potential is highest there. Each connected component is a problem
    of its own, among the classes labeled in it; one without labels abstains. The probabilities are
    a softmax of the potentials: they rank rows, but are not calibrated.

    Parameters
    ----------
    k : int, default=10
        The number of neighbors that each row is joined to.
    match_shares : bool, default=True
        Shift each class's potential so that it is positive on that class's share of the rows.
        Otherwise its mean is 0, as in the paper, and a rare class gets far too many rows.
    decay : float, default=0.003
        The share of a potential that is lost at each edge. At 0, as in the paper, a label pulls on
        a whole group of rows through a single weak edge.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [7], [8], [9]], [0, -1, -1, -1, -1, 1]
    >>> PoissonLearning(k=3).fit(X, y).transduction_
    array([0, 0, 0, 1, 1, 1])
    """

    match_shares: bool = True
    decay: float = 0.003

    def check_params(self) -> None:
        super().check_params()
        check_flag("match_shares", self.match_shares)
        check_number("decay", self.decay, at_least=0, below=1)

    def _infer_on_graph(self, graph: Graph, y: Codes) -> Distributions:
        counts = labels_in_reach(graph, y, len(self.classes_))
        weights = (counts > 0).astype(np.float64)
        rows = np.flatnonzero(weights.sum(axis=1) > 1)
        if not len(rows):
            return weights
        counts, component = counts[rows], np.unique(components(graph)[rows], return_inverse=True)[1]
        potentials = _potentials(graph[rows][:, rows], y[rows], _shares(counts), self.decay)
        size = np.bincount(component, np.abs(potentials).max(axis=1)) / np.bincount(component)
        logits = 2 * potentials / size[component, None]
        if self.match_shares:
            without_queries = counts * self.class_shares_ / np.bincount(y[y != UNLABELED])
            for part in members_of(component):
                above = np.rint(_shares(without_queries[part[:1]]) * len(part)).astype(np.intp)
                cuts = len(part) - np.clip(above, 1, len(part) - 1) - np.array([[1], [0]])
                logits[part] -= np.take_along_axis(np.sort(logits[part], 0), cuts, 0).mean(axis=0)
        weights[rows] = softmax(np.where(counts > 0, logits, -np.inf), axis=1)
        return weights


def _shares(counts: Distributions) -> Distributions:
    return counts / counts.sum(axis=1, keepdims=True)


def _potentials(graph: Graph, y: Codes, shares: Distributions, decay: float) -> Distributions:
    """Solve `(D - (1 - decay) W) u = labels - shares`, with a degree-weighted mean of 0."""
    sources = (one_hot(y, shares.shape[1]) - shares) * (y != UNLABELED)[:, None]
    scale = degrees(graph)[:, None] ** -0.5
    # The classes' potentials sum to 0, so the first follows from the others.
    rest = scale * solve_diffusion(
        rescaled(graph, np.sqrt(1 - decay) * scale[:, 0]), scale * sources[:, 1:], 1e-4
    )
    return np.column_stack([-rest.sum(axis=1), rest])
