"""Label propagation (Zhu and Ghahramani, 2002)."""

from ssl_exp.arrays import Codes, Distributions
from ssl_exp.geometry.graph import Graph
from ssl_exp.geometry.propagation import harmonic_solution
from ssl_exp.methods.graph_base import GraphClassifier


class LabelPropagation(GraphClassifier):
    """Pass labels along a neighbor graph, holding the observed ones fixed, until nothing changes.

    The limit is the graph's harmonic function, which is solved for directly. Rows that no label
    reaches are abstentions.

    Parameters
    ----------
    k : int, default=10
        The number of neighbors that each row is joined to.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [7], [8], [9]], [0, -1, -1, -1, -1, 1]
    >>> LabelPropagation(k=3).fit(X, y).transduction_
    array([0, 0, 0, 1, 1, 1])
    """

    def _infer_on_graph(self, graph: Graph, y: Codes) -> Distributions:
        return harmonic_solution(graph, y, len(self.classes_))
