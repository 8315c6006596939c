"""The columns of a dense or sparse table."""

import numpy as np
from scipy import sparse
from sklearn.utils.sparsefuncs import mean_variance_axis

from ssl_exp.arrays import Features, Scores
from ssl_exp.geometry.kmeans import leading_directions
from ssl_exp.geometry.points import as_table
from ssl_exp.memo import shared


def variances(X: Features) -> Scores:
    return mean_variance_axis(X, axis=0)[1] if sparse.issparse(X) else np.var(X, axis=0)


@shared
def dense_columns(X: Features) -> Features:
    """Narrow sparse rows as they are, and wide ones along their leading singular directions."""
    X = as_table(X)
    return X @ leading_directions(X, seed=0) if sparse.issparse(X) else X
