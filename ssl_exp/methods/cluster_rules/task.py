"""What a learner is given: the clusters whose labels disagree and that have rows to label."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssl_exp.arrays import Codes, Features, Rows


class Task(NamedTuple):
    """A learner returns class weights of shape (len(asked), n_classes)."""

    X: Features
    y: Codes
    #: (n_rows,): each row's cluster.
    clusters: Rows
    #: (n_clusters, n_classes): the labels among `taught`.
    counts: NDArray[np.intp]
    #: The labeled rows of those clusters, cluster by cluster.
    taught: Rows
    #: Their unlabeled rows, cluster by cluster.
    asked: Rows
