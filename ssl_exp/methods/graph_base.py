"""What the methods on a neighbor graph have in common."""

from abc import abstractmethod
from numbers import Integral

from ssl_exp.arrays import Codes, Distributions, Features
from ssl_exp.errors import InputError
from ssl_exp.geometry.graph import Graph, knn_graph
from ssl_exp.methods.base import TransductiveClassifier


class GraphClassifier(TransductiveClassifier):
    """Base of the graph methods: it builds the graph, and a subclass writes `_infer_on_graph`."""

    accepts_sparse = True

    def __init__(self, k: int = 10) -> None:
        self.k = k

    def check_params(self) -> None:
        if isinstance(self.k, bool) or not isinstance(self.k, Integral) or self.k < 1:
            raise InputError(f"k must be a whole number of neighbors from 1 up, not {self.k!r}.")

    @abstractmethod
    def _infer_on_graph(self, graph: Graph, y: Codes) -> Distributions:
        """Non-negative class weights for every row; all zero where no label reaches."""

    def _infer(self, X: Features, y: Codes) -> Distributions:
        return self._infer_on_graph(knn_graph(X, self.k), y)
