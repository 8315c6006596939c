"""Graph mincuts (Blum and Chawla, 2001)."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from ssl_exp.arrays import UNLABELED, Codes, Distributions, Mask, Rows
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

    Examples
    --------
    >>> X, y = [[0], [1], [2], [7], [8], [9]], [0, -1, -1, -1, -1, 1]
    >>> Mincut(k=3).fit(X, y).transduction_
    array([0, 0, 0, 1, 1, 1])
    """

    def _infer_on_graph(self, graph: Graph, y: Codes) -> Distributions:
        n_classes = len(self.classes_)
        contested = np.count_nonzero(labels_in_reach(graph, y, n_classes), axis=1) > 1
        claimed, free = y.copy(), np.flatnonzero(contested & (y == UNLABELED))
        edges = graph[free]
        if n_classes == 2:
            claimed[free] = np.argmin(self.class_shares_)
            claimed[free] ^= ~_smallest_sides(edges, free, claimed)
        else:
            # The smallest side of a class lies within that of any set of classes that holds it. So
            # halving the classes, a bit at a time, leaves one class that could claim each row.
            claimed[free] = 0
            for bit in reversed(range((n_classes - 1).bit_length())):
                claimed[free] += ~_smallest_sides(edges, free, claimed >> bit) << bit
            claimed[free[~_smallest_sides(edges, free, claimed)]] = UNLABELED
        sides = harmonic_solution(graph, claimed, n_classes)
        vote = graph @ sides / degrees(graph)[:, None]
        return sides + np.where((claimed == UNLABELED)[:, None], sides, vote)


def _smallest_sides(edges: Graph, free: Rows, sides: Codes) -> Mask:
    """Which `free` rows every minimum cut of their side from all others leaves on that side.

    `edges` are those of the free rows. The cuts of all sides are found by one maximum flow.
    """
    source, sink = len(free), len(free) + 1
    node = np.full(len(sides), source, np.int32)
    node[free] = nodes = np.arange(len(free), dtype=np.int32)
    starts, ends = nodes.repeat(np.diff(edges.indptr)), node[edges.indices]
    weights = np.rint(edges.data * CAPACITY_OF_UNIT_WEIGHT)
    together = sides[free][starts] == sides[edges.indices]
    inner = together & (ends != source)
    # Weight towards both terminals is cut either way, so only the difference matters.
    pull = np.bincount(starts, np.where(together, weights * ~inner, -weights), len(free))
    capacities = np.append(weights[inner], np.abs(pull))
    capacities *= min(1, LARGEST_CAPACITY / capacities.max(initial=1))
    tails = np.append(starts[inner], np.where(pull > 0, source, nodes))
    heads = np.append(ends[inner], np.where(pull > 0, nodes, sink))
    network = sparse.csr_array((capacities.astype(np.int32), (tails, heads)), (sink + 1, sink + 1))
    unused = (network - maximum_flow(network, source, sink).flow) > 0
    return np.isin(nodes, breadth_first_order(unused, source, return_predecessors=False))
