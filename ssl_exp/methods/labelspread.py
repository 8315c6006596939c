"""Learning with local and global consistency (Zhou, Bousquet, Lal, Weston and Schölkopf, 2004)."""

from dataclasses import dataclass

import numpy as np

from ssl_exp.arrays import UNLABELED, Codes, Distributions
from ssl_exp.geometry.graph import Graph, degrees, reached, rescaled
from ssl_exp.geometry.propagation import one_hot, solve_diffusion
from ssl_exp.methods.graph_base import GraphClassifier
from ssl_exp.settings import check_number

TOLERANCE = 1e-8
#: Scores below this share of the largest are too near the solver's error to be trusted.
TRUSTED = 1e-4


@dataclass(eq=False, repr=False)
class LabelSpreading(GraphClassifier):
    """Let each label fade along a neighbor graph: the scores are `inv(I - alpha S) Y`.

    `S` is the graph, normalized by the roots of the degrees, and `Y` holds the observed labels.
    Rows that no label reaches are abstentions.

    Parameters
    ----------
    k : int, default=10
        The number of neighbors that each row is joined to.
    alpha : float, default=0.9
        Between 0 and 1: the share of a score that survives each edge.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [7], [8], [9]], [0, -1, -1, -1, -1, 1]
    >>> LabelSpreading(k=3).fit(X, y).transduction_
    array([0, 0, 0, 1, 1, 1])
    """

    alpha: float = 0.9

    def check_params(self) -> None:
        super().check_params()
        check_number("alpha", self.alpha, above=0, below=1)

    def _infer_on_graph(self, graph: Graph, y: Codes) -> Distributions:
        """Scores fall exponentially with the distance from the labels, below any fixed precision.

        So the faint rows are solved again on a scale of their own, fed by the rows just settled.
        Only the ratios within a row matter.
        """
        scores = one_hot(y, len(self.classes_))
        rows = np.flatnonzero(reached(graph, y != UNLABELED))
        spread = rescaled(graph, np.sqrt(self.alpha / degrees(graph)))[rows][:, rows]
        sources = scores[rows]
        while len(rows):
            sources /= sources.max()
            scores[rows] = found = np.maximum(solve_diffusion(spread, sources, TOLERANCE), 0)
            faint = found.max(axis=1) < TRUSTED * found.max()
            edges = spread[faint]
            sources = sources[faint] + edges @ (found * ~faint[:, None])
            rows, spread = rows[faint], edges[:, faint]
        return scores
