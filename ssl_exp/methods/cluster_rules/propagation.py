"""Label propagation in every cluster, as one graph with no edge between clusters."""

import numpy as np
from scipy.spatial.distance import cdist

from ssl_exp.arrays import UNLABELED, Distributions, Features, Rows
from ssl_exp.geometry.exact_search import Neighbors
from ssl_exp.geometry.graph import Graph, weighted_graph
from ssl_exp.geometry.neighbors import nearest_neighbors
from ssl_exp.geometry.points import members_of
from ssl_exp.geometry.propagation import harmonic_solution
from ssl_exp.memo import shared
from ssl_exp.methods.cluster_rules.layout import MixedClusters

#: Up to this many rows, measuring all distances costs less than setting up a search.
SMALL_CLUSTER = 400


def propagation_rule(mixed: MixedClusters, k: int) -> Distributions:
    y = np.full(len(mixed.y), UNLABELED)
    y[mixed.labeled] = mixed.y[mixed.labeled]
    graph = _graph_within_clusters(mixed.X, mixed.clusters, k)
    return harmonic_solution(graph, y, mixed.counts.shape[1])[mixed.unlabeled]


@shared
def _graph_within_clusters(X: Features, clusters: Rows, k: int) -> Graph:
    groups = members_of(clusters)
    k = min(k, max(map(len, groups)) - 1)
    distances, indices = np.full((len(X), k), np.inf), np.zeros((len(X), k), np.intp)
    for rows in groups:
        width = min(k, len(rows) - 1)
        distances[rows, :width], found = _neighbors(X[rows], width)
        indices[rows, :width] = rows[found]
    return weighted_graph(distances, indices)


def _neighbors(X: Features, k: int) -> Neighbors:
    X = X[:, (X[0] != X).any(axis=0) | (np.arange(X.shape[1]) == 0)]  # Most are constant here.
    if len(X) > SMALL_CLUSTER:
        return nearest_neighbors(X, k)
    pairs, rows = cdist(X, X), np.arange(len(X))
    pairs[rows, rows] = np.inf
    distances, nearest = np.empty((len(X), k)), np.empty((len(X), k), np.intp)
    for rank in range(k):
        nearest[:, rank] = found = pairs.argmin(axis=1)
        distances[:, rank], pairs[rows, found] = pairs[rows, found], np.inf
    return distances, nearest
