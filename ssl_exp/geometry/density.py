"""DBSCAN from a fixed number of neighbors for each row, so in memory that `eps` does not affect."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ssl_exp.arrays import Features, Mask, Rows, Scores
from ssl_exp.geometry.exact_search import Neighbors, search_all_pairs
from ssl_exp.geometry.neighbors import SHARED_WIDTHS, nearest_neighbors
from ssl_exp.geometry.points import (
    as_left_factor,
    as_right_factor,
    as_table,
    distinct_rows,
    members_of,
    squared_norms,
)
from ssl_exp.memo import shared
from ssl_exp.settings import check_number

NOISE = -1
#: With the default `eps`, at least this share of the rows are core rows.
DEFAULT_CORE_SHARE = 0.97
SCREENED_ROWS = 512


def core_distances(X: Features, min_samples: int) -> Scores:
    """The least `eps` that makes each row a core row. As in DBSCAN, a row counts itself."""
    return _core_distances(_neighbors(X, min_samples)[0], min_samples)


def default_eps(X: Features, min_samples: int) -> float:
    """A positive `eps` that leaves at most 3% of the rows as noise."""
    reach = core_distances(X, min(min_samples, X.shape[0]))
    eps = float(np.quantile(reach, DEFAULT_CORE_SHARE, method="higher"))
    if eps == 0:
        eps = reach[reach > 0].min() / 2 if reach.any() else 1.0
    return float(eps * (1 + 1e-6))  # off the distance itself, where rounding would decide


def noise_flags(X: Features, eps: float, min_samples: int) -> Mask:
    """The rows that DBSCAN calls noise: no core row, and not within `eps` of one."""
    check_number("eps", eps, above=0)
    distances, indices = _neighbors(X, min_samples)
    core = _core_distances(distances, min_samples) <= eps
    # A row that is not core has fewer than min_samples rows within eps, so its list is complete.
    return ~core & ~(core[indices] & (distances <= eps)).any(axis=1)


def screened_noise_flags(X: Features, eps: float, min_samples: int) -> Mask:
    """`noise_flags`, for a caller that has no use for every row's neighbors.

    Most rows prove to be core rows among the few hundred around them, and need no search.
    """
    X = as_table(X)
    if sparse.issparse(X) or not 1 <= min_samples <= SCREENED_ROWS <= len(X):
        return noise_flags(X, eps, min_samples)
    check_number("eps", eps, above=0)
    core, flags = np.zeros((2, len(X)), bool)
    for rows in np.array_split(KDTree(X, SCREENED_ROWS).indices, len(X) // SCREENED_ROWS):
        local = X[rows] - X[rows[0]]
        squared = as_left_factor(local, float) @ as_right_factor(local, float)
        core[rows] = (squared < eps**2 - 1e-9 * squared.max()).sum(axis=1) >= min_samples
    unsure = np.flatnonzero(~core)
    distances, indices = nearest_neighbors(X, min_samples, X[unsure])
    core[unsure] = distances[:, -1] <= eps
    flags[unsure] = ~(core[indices] & (distances <= eps)).any(axis=1)
    return flags


@shared
def dbscan_clusters(X: Features, eps: float, min_samples: int) -> Rows:
    """Each row's cluster, numbered as scikit-learn's DBSCAN does; -1 for noise."""
    check_number("eps", eps, above=0)
    distances, indices = _neighbors(X, min_samples, at_least=SHARED_WIDTHS[-1])
    n_rows = len(distances)
    core = _core_distances(distances, min_samples) <= eps
    near_core = (distances <= eps) & core[indices]

    linked = near_core & core[:, None]
    starts = np.concatenate([[0], np.cumsum(linked.sum(axis=1))])
    links = sparse.csr_array((np.ones(starts[-1]), indices[linked], starts), (n_rows, n_rows))
    n_pieces, piece = connected_components(links, directed=False)
    # A link that neither row lists joins two rows whose lists both end within eps.
    crowded = np.flatnonzero(core & (distances <= eps).all(axis=1))
    cluster = _join_pieces(as_table(X)[crowded], piece[crowded], n_pieces, eps)[piece]

    labels = np.full(n_rows, NOISE, np.intp)
    labels[core] = distinct_rows(cluster[core, None])[1]
    border = ~core & near_core.any(axis=1)
    offers = np.where(near_core[border], labels[indices[border]], n_rows)
    labels[border] = offers.min(axis=1, initial=n_rows)
    return labels


def _join_pieces(X: Features, piece: Rows, n_pieces: int, eps: float) -> Rows:
    """A cluster for each piece, shared by the pieces that come within `eps` of each other."""
    cluster = np.arange(n_pieces)
    names, position, sizes = np.unique(piece, return_inverse=True, return_counts=True)
    if len(names) < 2:
        return cluster
    members = members_of(position)
    outline = _outline(X)
    low = np.array([outline[rows].min(axis=0) for rows in members])
    high = np.array([outline[rows].max(axis=0) for rows in members])

    def near_box(lows: Features, highs: Features, box: int) -> Mask:
        gaps = np.maximum(0, np.maximum(lows - high[box], low[box] - highs))
        return squared_norms(gaps) <= eps**2 * (1 + 1e-9)

    by_size = np.argsort(sizes, kind="stable")
    for done, own in enumerate(by_size, start=1):
        others = by_size[done:]
        others = others[cluster[names[others]] != cluster[names[own]]]
        others = others[near_box(low[others], high[others], own)]
        if not len(others):
            continue
        rows = np.concatenate([members[other] for other in others])
        rows = rows[near_box(outline[rows], outline[rows], own)]
        gaps = search_all_pairs(X[members[own]], X[rows], 1)[0] if len(rows) else np.empty((0, 1))
        touched = cluster[piece[rows[gaps[:, 0] <= eps]]]
        cluster[np.isin(cluster, touched)] = cluster[names[own]]
    return cluster


def _outline(X: Features) -> Features:
    """Dense coordinates in which no two rows are farther apart than they really are."""
    return np.sqrt(squared_norms(X))[:, None] if sparse.issparse(X) else X


def _neighbors(X: Features, min_samples: int, at_least: int = 0) -> Neighbors:
    check_number("min_samples", min_samples, whole=True, at_least=1)
    return nearest_neighbors(X, min(max(min_samples - 1, at_least), X.shape[0] - 1))


def _core_distances(distances: Scores, min_samples: int) -> Scores:
    if min_samples == 1:
        return np.zeros(len(distances))
    if min_samples > len(distances):
        return np.full(len(distances), np.inf)
    return distances[:, min_samples - 2]
