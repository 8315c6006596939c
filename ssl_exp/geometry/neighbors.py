"""Nearest neighbors."""

import numpy as np
from numpy.typing import NDArray
from sklearn.neighbors import NearestNeighbors

from ssl_exp.arrays import Features, Rows
from ssl_exp.memo import shared


@shared
def nearest_neighbors(
    X: Features, k: int, queries: Features | None = None
) -> tuple[NDArray[np.float64], Rows]:
    """Distances to, and positions of, the `k` rows of `X` nearest each query, nearest first.

    Without `queries`, the neighbors of each row of `X` among the other rows.
    """
    return NearestNeighbors(n_neighbors=k).fit(X).kneighbors(queries)
