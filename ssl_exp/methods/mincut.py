"""Graph mincuts (Blum and Chawla, 2001)."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Rows
from ssl_exp.geometry.graph import Graph, degrees
from ssl_exp.geometry.propagation import harmonic_solution, labels_in_reach
from ssl_exp.methods.graph_base import GraphClassifier

#: SciPy's maximum flow takes whole capacities, of 32 bits.
CAPACITY_OF_UNIT_WEIGHT = 2**20
LARGEST_CAPACITY = 2**30 - 1


class Mincut(GraphClassifier):
    """Separate the classes' labels by cutting the least total weight out of a neighbor graph.

    Where cuts tie, the commoner class wins. With many classes, each is cut from the rest, and rows
    that no cut claims take the harmonic function of the claimed rows. Rows that no label reaches
    are abstentions. The probabilities are the mean of a row's own side and its neighbors' vote.

    Parameters
    ----------
    k : int, default=10
        The number of neighbors that each row is joined to.
    """

    def _infer_on_graph(self, graph: Graph, y: Codes) -> Distributions:
        n_classes = len(self.classes_)
        contested = np.count_nonzero(labels_in_reach(graph, y, n_classes), axis=1) > 1
        claimed = y.copy()
        rarest_first = np.argsort(self.class_shares_, kind="stable")
        for code in rarest_first[:1] if n_classes == 2 else rarest_first:
            # The smallest sides of the classes never overlap, so claimed rows need no second look.
            free = np.flatnonzero(contested & (claimed == UNLABELED))
            claimed[_smallest_side(graph, free, claimed, code)] = code
        if n_classes == 2:
            claimed[contested & (claimed == UNLABELED)] = rarest_first[1]
        sides = harmonic_solution(graph, claimed, n_classes)
        vote = graph @ sides / degrees(graph)[:, None]
        return sides + np.where((claimed == UNLABELED)[:, None], sides, vote)


def _smallest_side(graph: Graph, free: Rows, y: Codes, code: int) -> Rows:
    """The rows of `free` that every minimum cut puts with class `code`."""
    edges = graph[free]
    edges.data = np.rint(edges.data * CAPACITY_OF_UNIT_WEIGHT)
    # Weight towards both terminals is cut either way, so only the difference matters.
    pull = edges @ np.where(y == code, 1.0, np.where(y == UNLABELED, 0.0, -1.0))
    network = sparse.block_array(
        [
            [edges[:, free], None, sparse.csr_array(np.maximum(-pull, 0)[:, None])],
            [sparse.csr_array(np.maximum(pull, 0)[None]), sparse.csr_array((1, 1)), None],
            [None, None, sparse.csr_array((1, 1))],
        ],
        format="csr",
    )
    network.data *= min(1, LARGEST_CAPACITY / network.data.max(initial=1))
    network = network.astype(np.int32)
    source, sink = len(free), len(free) + 1
    unused = (network - maximum_flow(network, source, sink).flow) > 0
    return free[breadth_first_order(unused, source, return_predecessors=False)[1:]]
