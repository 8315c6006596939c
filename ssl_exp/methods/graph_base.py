"""What the methods on a neighbor graph have in common."""

from abc import abstractmethod
from dataclasses import dataclass

from numpy.typing import ArrayLike

from ssl_exp.arrays import Codes, Distributions, Features
from ssl_exp.geometry.graph import Graph, graph_coordinates, knn_graph
from ssl_exp.methods.base import TransductiveClassifier
from ssl_exp.settings import check_number


@dataclass(eq=False, repr=False)
class GraphClassifier(TransductiveClassifier):
    """Base of the graph methods: it builds the graph, and a subclass writes `_infer_on_graph`."""

    k: int = 10

    def check_params(self) -> None:
        check_number("k", self.k, whole=True, at_least=1)

    @abstractmethod
    def _infer_on_graph(self, graph: Graph, y: Codes) -> Distributions:
        """Non-negative class weights for every row; all zero where no label reaches."""

    def _infer(self, X: Features, y: Codes) -> Distributions:
        return self._infer_on_graph(knn_graph(X, self.k), y)

    def _validated(self, X: ArrayLike, reset: bool) -> Features:
        return graph_coordinates(super()._validated(X, reset), self.kinds_)
