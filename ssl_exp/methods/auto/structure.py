"""What the rows show without any label: leading components, clusters, and neighbor graphs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.special import softmax

from ssl_exp.arrays import Features, Rows, Scores
from ssl_exp.geometry.exact_search import nearest_first, pair_distances
from ssl_exp.geometry.graph import Graph, knn_graph, weighted_graph
from ssl_exp.geometry.kmeans import centroids_of, kmeans
from ssl_exp.geometry.neighbors import nearest_neighbors
from ssl_exp.geometry.points import as_left_factor, as_right_factor
from ssl_exp.memo import shared
from ssl_exp.methods.auto.views import directions

MOST_COMPONENTS = 50
#: A graph is built on at least this many components, since weak ones still tell neighbors apart.
GRAPH_COMPONENTS = 20
#: The components of words are formed from this many of the most frequent ones.
MOST_WORDS = 10_000
#: Of this many neighbors by embedding, those that also share words are preferred.
CANDIDATES = 20
WORD_SHARE = 0.25


@dataclass(frozen=True)
class Projection:
    """Onto the leading principal components of a view.

    Attributes
    ----------
    columns : ndarray or None
        For sparse rows, the columns that are read. Those rows are compared by direction.
    axes : ndarray of shape (n_features, n_components)
    center : ndarray of shape (n_components,)
    n_strong : int
        How many components stand out from what noise would give.
    """

    columns: Rows | None
    axes: NDArray[np.float32]
    center: Scores
    n_strong: int

    def transform(self, Z: Features) -> Features:
        if self.columns is None:
            return Z.astype(float) @ self.axes - self.center
        return directions(directions(Z[:, self.columns] @ self.axes) - self.center)


@shared
def fit_projection(Z: Features, seed: int) -> Projection:
    if sparse.issparse(Z):
        from sklearn.preprocessing import normalize
        from sklearn.utils.extmath import randomized_svd

        columns = np.sort(np.argsort(-Z.getnnz(axis=0), kind="stable")[:MOST_WORDS])
        used = Z[:, columns]
        axes = randomized_svd(normalize(used), MOST_COMPONENTS, n_iter=3, random_state=seed)[2].T
        center = directions(used @ axes).mean(axis=0)
        return Projection(
            columns, np.ascontiguousarray(axes), center, min(GRAPH_COMPONENTS, len(center))
        )
    center = Z.mean(axis=0)
    centered = Z - center
    if Z.shape[1] <= 1000:
        variances, axes = (part[..., ::-1] for part in linalg.eigh(centered.T @ centered))
    else:
        from sklearn.utils.extmath import randomized_svd

        _, spreads, rows = randomized_svd(centered, MOST_COMPONENTS, random_state=seed)
        variances, axes = spreads**2, rows.T
    # The largest variance that independent columns show by chance (Marchenko and Pastur).
    edge = np.vdot(centered, centered) / Z.shape[1] * (1 + np.sqrt(Z.shape[1] / Z.shape[0])) ** 2
    n_strong = int(np.clip(np.count_nonzero(variances > edge), 1, MOST_COMPONENTS))
    axes = np.ascontiguousarray(axes[:, : max(n_strong, GRAPH_COMPONENTS)])
    return Projection(None, axes, center.astype(float) @ axes, n_strong)


@shared
def memberships(points: Features, n_clusters: int, seed: int) -> Features:
    """Each row's soft membership of k-means clusters, as in a mixture of equal round Gaussians."""
    cluster, _ = kmeans(points, n_clusters, seed)
    centers = centroids_of(points, np.ones(len(points)), cluster)
    squared = as_left_factor(points, float) @ as_right_factor(centers, float)
    variance = squared.min(axis=1).mean() / points.shape[1]
    return softmax(-squared / (2 * max(variance, 1e-12)), axis=1).astype(np.float32)


@shared
def embedding_graph(embedding: Features, words: Features | None, k: int) -> Graph:
    if words is None:
        return knn_graph(embedding, k)
    from sklearn.preprocessing import normalize

    apart, found = nearest_neighbors(embedding, min(CANDIDATES, len(embedding) - 1))
    words, own = (
        sparse.csr_array(normalize(words)),
        np.repeat(np.arange(len(found)), found.shape[1]),
    )
    by_words = pair_distances(words, own, words, found.ravel()).reshape(found.shape)
    joint = np.sqrt((1 - WORD_SHARE) * apart**2 + WORD_SHARE * by_words**2)
    return weighted_graph(*nearest_first(joint, found, k))
