"""Outlier flags, silhouettes and neighbors: beside their peers, and at ten times the rows."""

import importlib.util
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.cluster import DBSCAN
from sklearn.datasets import make_classification
from sklearn.metrics import silhouette_score
from sklearn.neighbors import NearestNeighbors

from benchmarks.harness import Row, cpu_seconds, faster, growth, training_rows
from ssl_exp.arrays import Codes, Features, Rows
from ssl_exp.data.bank import load_bank
from ssl_exp.geometry.density import dbscan_clusters, screened_noise_flags
from ssl_exp.geometry.neighbors import nearest_neighbors
from ssl_exp.geometry.silhouette import mean_silhouette, sampled_silhouettes

SMALL, LARGE = 30_000, 300_000


def _once(work: Callable[[], Any]) -> tuple[Any, float]:
    """A result and its CPU seconds."""
    results = []
    seconds = cpu_seconds(lambda: results.append(work()), 1)
    return results[0], seconds


def _peak_megabytes(work: Callable[[], Any]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def _density(data: str, X: Features, eps: float) -> Iterator[Row]:
    labels, theirs = _once(lambda: DBSCAN(eps, min_samples=10).fit_predict(X))
    same = np.array_equal(screened_noise_flags(X, eps, 10), labels == -1)
    same &= np.array_equal(dbscan_clusters(X, eps, 10), labels)
    ours = cpu_seconds(lambda: screened_noise_flags(X, eps, 10))
    note = "same flags and clusters" if same else "the results differ"
    row = faster(f"outlier flags, {data}", "scikit-learn's DBSCAN", ours, theirs, 2.5, note)
    yield row._replace(met=row.met and same)


def _silhouette(data: str, X: Features, labels: Codes) -> Row:
    expected, theirs = _once(lambda: silhouette_score(X, labels))
    work = partial(mean_silhouette, X, labels)
    error, megabytes = abs(work() - expected), _peak_megabytes(work)
    note = f"error {error:.0e}, {megabytes:.0f} MB"
    row = faster(f"silhouette, {data}", "scikit-learn's", cpu_seconds(work), theirs, 4, note)
    return row._replace(met=row.met and error < 1e-4 and megabytes < 200)


def _neighbors_at_scale(data: str, X: Features) -> Row:
    small = cpu_seconds(lambda: nearest_neighbors(X[:SMALL], 10), 2)
    (distances, found), large = _once(lambda: nearest_neighbors(X, 10))
    least, true = (part[:, 1:] for part in NearestNeighbors().fit(X).kneighbors(X[:500], 11))
    recall = _recall(found, true)
    note = f"recall {recall:.3f}, distances {np.mean(distances[:500] / least) - 1:.2%} too long"
    return growth(f"10 neighbors, 300,000 x 30, {data}", small, large, note)


def _usearch(X: Features, k: int) -> Rows:
    from usearch.index import Index

    index = Index(ndim=X.shape[1], metric="l2sq", dtype="f32")
    index.add(np.arange(len(X)), X.astype(np.float32), threads=1)
    return index.search(X.astype(np.float32), k + 1, threads=1).keys[:, 1:]


def _pynndescent(X: Features, k: int) -> Rows:
    from pynndescent import NNDescent

    # Its default width, which it needs for a recall like the others'.
    return NNDescent(X, n_neighbors=30, random_state=0, n_jobs=1).neighbor_graph[0][:, 1 : k + 1]


def _beside_indexes(tables: dict[str, Features]) -> Iterator[Row]:
    """Each row's 10 neighbors, by our approximate search and by two libraries at their defaults."""
    peers = {"usearch": _usearch, "pynndescent": _pynndescent}
    for name in [name for name in peers if not importlib.util.find_spec(name)]:
        yield Row("10 neighbors", name, "not measured: the peer is not installed")
        del peers[name]
    for name, peer in peers.items():
        start_up = cpu_seconds(partial(peer, np.random.default_rng(0).random((500, 4)), 10), 1)
        yield Row("imports and compilation, not counted below", name, f"{start_up:.2g} s")
    for data, X in tables.items():
        true = NearestNeighbors().fit(X).kneighbors(X[:500], 11)[1][:, 1:]
        (_, found), ours = _once(partial(nearest_neighbors, X, 10))
        for name, peer in peers.items():
            their_found, theirs = _once(partial(peer, X, 10))
            note = f"recall {_recall(found, true):.3f} against {_recall(their_found, true):.3f}"
            yield faster(f"10 neighbors, {data}", name, ours, theirs, 2, note)


def _recall(found: Rows, true: Rows) -> float:
    return (found[: len(true), :, None] == true[:, None]).any(axis=1).mean()


def _like_embeddings(n_rows: int) -> Features:
    """Vectors of 384 elements around 200 topics, which vary most in a few dozen directions."""
    rng = np.random.default_rng(0)
    topics = rng.normal(size=(200, 384))[rng.integers(200, size=n_rows)]
    return (topics + rng.normal(size=topics.shape)) / np.sqrt(10 + np.arange(384))


def measure() -> Iterator[Row]:
    bank, _ = training_rows(load_bank())
    X, y = make_classification(LARGE, 30, n_informative=10, n_redundant=15, random_state=1)
    yield from _density("bank", bank, 0.35)
    yield from _density("20,000 x 30 synthetic", X[:20_000], 9.0)
    labels = dbscan_clusters(bank, 0.35, 10)
    yield _silhouette("bank's DBSCAN clusters", bank[labels >= 0], labels[labels >= 0])
    yield _silhouette("20,000 rows in two overlapping clusters", X[:20_000], y[:20_000])

    yield from _beside_indexes(
        {"100,000 x 30": X[:100_000], "30,000 x 384": _like_embeddings(30_000)}
    )
    yield _neighbors_at_scale("15 free dimensions", X)
    yield _neighbors_at_scale("pure noise", np.random.default_rng(1).normal(size=X.shape))
    small = cpu_seconds(lambda: mean_silhouette(X[:SMALL], y[:SMALL]), 2)
    (rows, values), large = _once(lambda: sampled_silhouettes(X, y))
    note = f"standard error {values.std() / np.sqrt(len(rows)):.0e}"
    yield growth("sampled silhouette, 300,000 x 30", small, large, note)
