"""What the unlabeled rows add: labels spread along the neighbor graph of a sample of rows."""

from dataclasses import dataclass

import numpy as np

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Features, Rows, Scores
from ssl_exp.geometry.graph import degrees, knn_graph, rescaled
from ssl_exp.geometry.neighbors import nearest_neighbors
from ssl_exp.geometry.propagation import one_hot, solve_diffusion

NEIGHBORS = 10
#: The share of a label that survives each edge.
ALPHA = 0.98


@dataclass(frozen=True)
class Spread:
    """The rows of a graph, and the class probabilities that reached them."""

    nodes: Features
    opinion: Distributions

    def extend(self, Z: Features) -> Distributions:
        distances, neighbors = nearest_neighbors(self.nodes, min(3, len(self.opinion)), queries=Z)
        closeness = ((distances[:, :1] + 1e-9) / (distances + 1e-9)) ** 4
        closeness /= closeness.sum(axis=1, keepdims=True)
        return np.einsum("nk,nkc->nc", closeness, self.opinion[neighbors])


def spread_labels(nodes: Features, y: Codes, folds: list[Rows], shares: Scores) -> Spread:
    """Zhou's label spreading. A row of a fold gets what reaches it without that fold's labels."""
    graph = knn_graph(nodes, NEIGHBORS)
    step = rescaled(graph, np.sqrt(ALPHA / degrees(graph)))

    def opinion(codes: Codes) -> Distributions:
        sources = one_hot(codes, len(shares))
        # Queries distort the labels' class shares.
        sources *= shares / np.maximum(sources.sum(axis=0), 1)
        scores = np.maximum(solve_diffusion(step, sources, 1e-3), 0)
        scores += 1e-3 * scores.sum(axis=1).mean() * shares
        return scores / scores.sum(axis=1, keepdims=True)

    found = opinion(y)
    for fold in folds:
        codes = y.copy()
        codes[fold] = UNLABELED
        found[fold] = opinion(codes)[fold]
    return Spread(nodes, found)
