"""Label propagation in every cluster, as one graph with no edge between clusters."""

import numpy as np
from scipy.spatial.distance import cdist

from ssl_exp.arrays import UNLABELED, Distributions, Features, Rows
from ssl_exp.geometry.exact_search import Neighbors
from ssl_exp.geometry.graph import Graph, weighted_graph
from ssl_exp.geometry.neighbors import nearest_neighbors
from ssl_exp.geometry.propagation import harmonic_solution
from ssl_exp.memo import shared
from ssl_exp.methods.cluster_rules.layout import members
from ssl_exp.methods.cluster_rules.task import Task

#: Up to this many rows, sorting all distances costs less than setting up a search.
SMALL_CLUSTER = 100


def propagation_rule(task: Task, k: int) -> Distributions:
    y = np.full(len(task.y), UNLABELED)
    y[task.taught] = task.y[task.taught]
    graph = _graph_within_clusters(task.X, task.clusters, k)
    return harmonic_solution(graph, y, task.counts.shape[1])[task.asked]


@shared
def _graph_within_clusters(X: Features, clusters: Rows, k: int) -> Graph:
    groups = members(clusters)
    k = min(k, max(map(len, groups)) - 1)
    distances, indices = np.full((len(X), k), np.inf), np.zeros((len(X), k), np.intp)
    for rows in groups:
        width = min(k, len(rows) - 1)
        distances[rows, :width], found = _neighbors(X[rows], width)
        indices[rows, :width] = rows[found]
    return weighted_graph(distances, indices)


def _neighbors(X: Features, k: int) -> Neighbors:
    if len(X) > SMALL_CLUSTER:
        return nearest_neighbors(X, k)
    distances = cdist(X, X)
    np.fill_diagonal(distances, np.inf)
    nearest = np.argsort(distances, kind="stable")[:, :k]
    return np.take_along_axis(distances, nearest, axis=1), nearest
