"""Small operations on the rows of a dense or sparse table."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ssl_exp.arrays import Features, Rows, Scores

#: A sparse table with no more columns than this is handled faster as a dense one.
NARROW = 256


def is_wide(X: Features) -> bool:
    return X.shape[1] > NARROW


def as_table(X: Features) -> Features:
    """Float64 rows: a CSR array without stored zeros if sparse and wide, else a dense array."""
    if not sparse.issparse(X):
        return np.ascontiguousarray(X, dtype=np.float64)
    if not is_wide(X):
        return as_table(X.toarray())
    table = sparse.csr_array(X, dtype=np.float64)
    if table.has_canonical_format and table.data.all():
        return table
    table = table.copy()
    table.sum_duplicates()
    table.eliminate_zeros()
    return table


def distinct_rows(X: Features) -> tuple[Rows, Rows]:
    """Where each distinct row first appears, ascending, and each row's index into that list."""
    if sparse.issparse(X):
        keys = [X.indices[a:b].tobytes() + X.data[a:b].tobytes() for a, b in pairwise(X.indptr)]
    else:
        unsigned_zeros = np.add(X, 0.0, order="C")
        keys = unsigned_zeros.view(f"V{unsigned_zeros.itemsize * X.shape[1]}").ravel().tolist()
    seen: dict[bytes, int] = {}
    group = np.array([seen.setdefault(key, len(seen)) for key in keys], dtype=np.intp)
    return np.unique(group, return_index=True)[1], group


def squared_norms(X: Features) -> Scores:
    return X.power(2) @ np.ones(X.shape[1]) if sparse.issparse(X) else np.einsum("ij,ij->i", X, X)


def blocks(n_rows: int, width: int, entries: int = 2**19) -> Iterator[slice]:
    """Slices of rows, such that `width` numbers for each row come to about `entries`."""
    step = max(1, entries // max(1, width))
    return (slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step))


def ranks_within(sizes: Rows) -> Rows:
    """0, 1, ... within each of the consecutive runs that have these sizes."""
    return np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)


def members_of(group: Rows, n_groups: int = 0) -> list[Rows]:
    """The rows of each group, ascending."""
    ends = np.cumsum(np.bincount(group, minlength=n_groups))
    narrow = group.astype(np.min_scalar_type(len(ends)))  # NumPy sorts 16 bits in linear time
    return np.split(np.argsort(narrow, kind="stable"), ends[:-1])


def group_sums(X: NDArray[Any], group: Rows, n_groups: int, weights: NDArray[Any]) -> NDArray[Any]:
    """The weighted sum of the rows in each group, of shape (n_groups, n_features)."""
    n_rows = len(group)
    members = (weights, group, np.arange(n_rows + 1))
    return sparse.csc_array(members, shape=(n_groups, n_rows)) @ X


def as_left_factor(X: NDArray[Any], dtype: type = np.float32) -> NDArray[Any]:
    """`as_left_factor(A) @ as_right_factor(B)` holds the squared distances from A's rows to B's.

    Its rounding error grows with the rows' norms, so center them first.
    """
    factor: NDArray[Any] = np.empty((len(X), X.shape[1] + 2), dtype)
    factor[:, :-2], factor[:, -2], factor[:, -1] = X, squared_norms(X), 1
    return factor


def as_right_factor(X: NDArray[Any], dtype: type = np.float32) -> NDArray[Any]:
    factor: NDArray[Any] = np.empty((X.shape[1] + 2, len(X)), dtype)
    factor[:-2], factor[-2], factor[-1] = -2 * X.T, 1, squared_norms(X)
    return factor


def nearest_centers(left: NDArray[Any], centers: NDArray[Any]) -> Rows:
    """For each row of a left factor, the nearest center, up to rounding."""
    right = as_right_factor(centers, left.dtype.type)
    parts = blocks(len(left), len(centers), 2**18)
    return np.concatenate([(left[part] @ right).argmin(axis=1) for part in parts])


def unit_frame(X: NDArray[np.float64]) -> tuple[Scores, float]:
    """A center and a scale, such that `(X - center) / scale` is safe in single precision."""
    center = np.median(X[:: max(1, len(X) // 256)], axis=0)
    return center, float(max(X.max() - center.min(), center.max() - X.min())) or 1.0
