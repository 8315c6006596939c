"""The searches that judge a clustering: DBSCAN's radius, and the number of BIRCH clusters."""

from typing import Any

import numpy as np

from ssl_exp.arrays import Codes, Features, Mask
from ssl_exp.encoding.matrix import Matrix
from ssl_exp.geometry.density import NOISE, core_distances, dbscan_clusters, noise_flags
from ssl_exp.geometry.silhouette import mean_silhouette
from ssl_exp.learning.labels import Labels
from ssl_exp.learning.outliers import dbscan_radius
from ssl_exp.memo import shared
from ssl_exp.settings import Settings
from ssl_exp.tuning.space import dotted, with_bounds, with_values
from ssl_exp.tuning.study import Problem, Search, Studies, Trial


def dbscan_of(X: Features, outlier: Settings) -> tuple[float, Codes]:
    eps = dbscan_radius(X, outlier["eps"], outlier["min_samples"])
    return eps, dbscan_clusters(X, eps, outlier["min_samples"])


def birch_of(X: Features, ssl_method: Settings) -> Codes:
    from ssl_exp.geometry.birch import birch_clusters

    return birch_clusters(X, ssl_method["n_clusters"], ssl_method["threshold"])


@shared
def search_dbscan(
    train: Matrix,
    outlier: Settings,
    space: Settings,
    max_noise: float,
    n_trials: int,
    seed: int,
    studies: Studies,
) -> Search:
    """The best silhouette of the clustered rows. It rises with the noise share, hence the cap."""
    X = train.X
    start = {**outlier, "eps": dbscan_radius(X, outlier["eps"], outlier["min_samples"])}
    if "eps" in space:
        space = {**space, "eps": with_bounds(space["eps"], *_eps_range(X, start, max_noise))}

    def evaluate(params: Settings) -> Trial:
        settings = with_values(start, "outlier", params)
        figures = {
            "noise_share": float(noise_flags(X, settings["eps"], settings["min_samples"]).mean())
        }
        if figures["noise_share"] > max_noise:
            return Trial(params, None, figures)
        clusters = dbscan_of(X, settings)[1]
        figures["n_clusters"] = float(clusters.max() + 1)
        if figures["n_clusters"] < 2:
            return Trial(params, None, figures)
        clustered = clusters != NOISE
        return Trial(params, mean_silhouette(X[clustered], clusters[clustered], seed), figures)

    first = dotted("outlier", {name: start[name] for name in space})
    inputs = (train, start, max_noise)
    problem = Problem("dbscan", "silhouette", inputs, dotted("outlier", space), first, seed)
    return studies.search(problem, evaluate, n_trials)


def _eps_range(X: Features, start: Settings, max_noise: float) -> tuple[float, float]:
    """From well inside the radius at which the cap binds, to one that leaves almost no noise."""
    distances = core_distances(X, start["min_samples"])
    distances = distances[np.isfinite(distances) & (distances > 0)]
    if not len(distances):
        return start["eps"] / 2, start["eps"] * 2
    at_cap, wide = np.quantile(distances, [1 - max_noise, 0.99])
    return float(min(0.6 * at_cap, start["eps"])), float(max(wide, start["eps"]))


def which_bound_to_widen(search: Search, max_noise: float) -> str:
    noisy = sum(trial.figures["noise_share"] > max_noise for trial in search.trials)
    merged = len(search.trials) - noisy
    too_noisy = f"{noisy} left more than {max_noise:.0%} of the rows as noise"
    one_cluster = f"{merged} found fewer than two clusters"
    if not merged:
        cause = f"{too_noisy}; raise outlier.search.eps.high or tune.max_noise"
    elif not noisy:
        cause = f"{one_cluster}. The rows may form one cloud; if not, lower outlier.search.eps.low"
    else:
        cause = (
            f"{too_noisy} and {one_cluster}. The rows may form one cloud; if not, raise "
            "tune.max_noise or lower outlier.search.min_samples.low"
        )
    eps = search.space.get("outlier.eps", {})
    tried = f" eps ran from {eps['low']:.3g} to {eps['high']:.3g}." if "low" in eps else ""
    return f"No DBSCAN trial was feasible, so the untuned radius is used: {cause}.{tried}"


@shared
def search_birch(
    train: Matrix,
    kept: Mask,
    labels: Labels,
    threshold: Any,
    bounds: Settings,
    n_trials: int,
    seed: int,
    studies: Studies,
) -> Search:
    """The best mean of silhouette and homogeneity on the observed labels.

    Homogeneity is weighted by the share of rows whose cluster has a label. Alone it would favor
    clusters so small that each holds one label or none.
    """
    from sklearn.metrics import homogeneity_score

    X, codes, labeled = train.take(kept), labels.codes[kept], labels.labeled[kept]
    most = max(min(int(labeled.sum()), len(codes) // 10), labels.n_classes)
    space = {"ssl_method.n_clusters": with_bounds(bounds, labels.n_classes, most)}

    def evaluate(params: Settings) -> Trial:
        clusters = birch_of(X, with_values({"threshold": threshold}, "ssl_method", params))
        if len(np.unique(clusters)) < 2:
            return Trial(params, None)
        silhouette = mean_silhouette(X, clusters, seed)
        homogeneity = float(homogeneity_score(codes[labeled], clusters[labeled]))
        coverage = float(np.isin(clusters, clusters[labeled]).mean())
        figures = {"silhouette": silhouette, "homogeneity": homogeneity, "coverage": coverage}
        return Trial(params, (silhouette + homogeneity * coverage) / 2, figures)

    inputs = (train, kept, labels, threshold)
    problem = Problem("birch", "cluster_quality", inputs, space, {}, seed)
    return studies.search(problem, evaluate, n_trials)
