"""Gaussian fields and harmonic functions (Zhu, Ghahramani and Lafferty, 2003)."""

from dataclasses import dataclass

import numpy as np

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Scores
from ssl_exp.errors import InputError
from ssl_exp.geometry.graph import Graph
from ssl_exp.geometry.propagation import harmonic_solution
from ssl_exp.methods.graph_base import GraphClassifier
from ssl_exp.methods.labels import unlabeled_shares
from ssl_exp.settings import check_choice, check_flag


@dataclass(eq=False, repr=False)
class HarmonicFunction(GraphClassifier):
    """Make each unlabeled row's class probabilities the weighted mean of its neighbors'.

    Parameters
    ----------
    k : int, default=10
        The number of neighbors that each row is joined to.
    class_mass : bool, default=True
        Rescale each class so that its total over the unlabeled rows follows its share of them,
        as in the paper. Without it, the result is that of `LabelPropagation`.
    unreached : {"abstain", "positive"}, default="abstain"
        What becomes of rows that no label reaches. "positive" gives them the second of two
        classes, without evidence; it is there to replicate published results. Queries still take
        those rows first.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [7], [8], [9]], [0, -1, -1, -1, -1, 1]
    >>> HarmonicFunction(k=3).fit(X, y).transduction_
    array([0, 0, 0, 1, 1, 1])
    """

    class_mass: bool = True
    unreached: str = "abstain"

    def check_params(self) -> None:
        super().check_params()
        check_flag("class_mass", self.class_mass)
        check_choice("unreached", self.unreached, ("abstain", "positive"))

    def _infer_on_graph(self, graph: Graph, y: Codes) -> Distributions:
        if self.unreached == "positive" and len(self.classes_) > 2:
            raise InputError(
                f"unreached='positive' needs two classes, not {len(self.classes_)}. Use 'abstain'."
            )
        weights = harmonic_solution(graph, y, len(self.classes_))
        self.unreached_ = ~weights.any(axis=1)
        if self.class_mass:
            mass = weights[y == UNLABELED].sum(axis=0)
            shares = unlabeled_shares(self.class_shares_, y, self.queried_)
            weights *= shares / np.where(mass > 0, mass, 1.0)
        if self.unreached == "positive":
            weights[self.unreached_, 1] = 1
        return weights

    def _uncertainty(self, distributions: Distributions) -> Scores:
        return np.where(self.unreached_, 1.0, super()._uncertainty(distributions))
