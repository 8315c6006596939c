"""Outlier flags, silhouettes and neighbors: beside scikit-learn, and at ten times the rows."""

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
from ssl_exp.arrays import Codes, Features
from ssl_exp.data.bank import load_bank
from ssl_exp.geometry.density import dbscan_clusters, noise_flags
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
    same = np.array_equal(noise_flags(X, eps, 10), labels == -1)
    same &= np.array_equal(dbscan_clusters(X, eps, 10), labels)
    ours = cpu_seconds(lambda: noise_flags(X, eps, 10))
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
    recall = (found[:500, :, None] == true[:, None]).any(axis=1).mean()
    note = f"recall {recall:.3f}, distances {np.mean(distances[:500] / least) - 1:.2%} too long"
    return growth(f"10 neighbors, 300,000 x 30, {data}", small, large, note)


def measure() -> Iterator[Row]:
    bank, _ = training_rows(load_bank())
    X, y = make_classification(LARGE, 30, n_informative=10, n_redundant=15, random_state=1)
    yield from _density("bank", bank, 0.35)
    yield from _density("20,000 x 30 synthetic", X[:20_000], 9.0)
    labels = dbscan_clusters(bank, 0.35, 10)
    yield _silhouette("bank's DBSCAN clusters", bank[labels >= 0], labels[labels >= 0])
    yield _silhouette("20,000 rows in two overlapping clusters", X[:20_000], y[:20_000])

    yield _neighbors_at_scale("15 free dimensions", X)
    yield _neighbors_at_scale("pure noise", np.random.default_rng(1).normal(size=X.shape))
    small = cpu_seconds(lambda: mean_silhouette(X[:SMALL], y[:SMALL]), 2)
    (rows, values), large = _once(lambda: sampled_silhouettes(X, y))
    note = f"standard error {values.std() / np.sqrt(len(rows)):.0e}"
    yield growth("sampled silhouette, 300,000 x 30", small, large, note)
