"""The rows of a clustering, laid out so that all clusters can be worked on together."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssl_exp.arrays import UNLABELED, Codes, Features, Rows, Scores
from ssl_exp.geometry.points import ranks_within
from ssl_exp.memo import shared


class MixedClusters(NamedTuple):
    """What a rule is given: the clusters whose labels disagree and that have rows to label.

    A rule returns class weights of shape (len(unlabeled), n_classes).
    """

    X: Features
    y: Codes
    #: (n_rows,): each row's cluster.
    clusters: Rows
    #: (n_clusters, n_classes): the labels among `labeled`.
    counts: NDArray[np.intp]
    #: The labeled rows of those clusters, cluster by cluster.
    labeled: Rows
    #: Their unlabeled rows, cluster by cluster.
    unlabeled: Rows


class PackedColumns(NamedTuple):
    """A column that is constant in a cluster tells its rows nothing, so it is packed away."""

    #: (n_rows,): each row's cluster.
    clusters: Rows
    #: (n_rows, greatest width): the columns that vary in the row's cluster, then zeros.
    values: Features
    #: (n_clusters,): how many columns vary.
    widths: Rows
    #: (n_clusters,): to a linear model, the constant columns and the bias are one column of this.
    bias: Scores


@shared
def cluster_layout(X: Features, clusters: Rows) -> PackedColumns:
    n_clusters = clusters.max() + 1
    example = np.empty(n_clusters, np.intp)
    example[clusters] = np.arange(len(X))
    rows, columns = np.nonzero(X[example[clusters]] != X)
    varies = np.zeros((n_clusters, X.shape[1]), bool)
    varies[clusters[rows], columns] = True
    widths = varies.sum(axis=1)
    values = np.zeros((len(X), max(widths.max(), 1)))
    values[np.arange(values.shape[1]) < widths[clusters, None]] = X[varies[clusters]]
    bias = np.sqrt(1 + np.square(X[example] * ~varies).sum(axis=1))
    return PackedColumns(clusters, values, widths, bias)


def label_counts(clusters: Rows, y: Codes, n_classes: int, n_clusters: int) -> NDArray[np.intp]:
    """The labels of each class in each cluster, of shape (n_clusters, n_classes)."""
    labeled = y != UNLABELED
    cells = clusters[labeled] * n_classes + y[labeled]
    return np.bincount(cells, minlength=n_clusters * n_classes).reshape(-1, n_classes)


def ranges(starts: Rows, sizes: Rows) -> Rows:
    """`range(start, start + size)` for each pair, one after another."""
    return starts.repeat(sizes) + ranks_within(sizes)
