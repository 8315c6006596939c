"""Label propagation in every cluster, as one graph with no edge between clusters."""

import numpy as np

from ssl_exp.arrays import UNLABELED, Distributions, Features, Rows
from ssl_exp.geometry.graph import Graph, degrees, rescaled, weighted_graph
from ssl_exp.geometry.neighbors import nearest_neighbors
from ssl_exp.geometry.propagation import harmonic_solution
from ssl_exp.memo import shared
from ssl_exp.methods.cluster_rules.layout import members
from ssl_exp.methods.cluster_rules.task import Task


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
        distances[rows, :width], found = nearest_neighbors(X[rows], width)
        indices[rows, :width] = rows[found]
    graph = weighted_graph(distances, indices)
    return rescaled(graph, 1 / degrees(graph))
