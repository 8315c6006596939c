"""The data of the silhouette plot."""

from typing import Any

import numpy as np

from ssl_exp.evaluation.run import Result
from ssl_exp.geometry.density import NOISE
from ssl_exp.geometry.silhouette import sampled_silhouettes
from ssl_exp.learning.outliers import is_dbscan
from ssl_exp.tuning.clusterings import birch_of, dbscan_of


def silhouette_profile(result: Result) -> dict[str, Any] | None:
    """The silhouettes by cluster of the run's DBSCAN, or else of its tuned BIRCH."""
    learner = result.learner
    if is_dbscan(result.outlier):
        X = learner.train.X
        eps, clusters = dbscan_of(X, result.outlier)
        name = f"DBSCAN, eps {eps:.3g}, min_samples {result.outlier['min_samples']}"
    elif "birch_silhouette" in result.metrics:
        X = learner.train.take(learner.kept)
        clusters = birch_of(X, learner.ssl_method)
        name = f"BIRCH, {learner.ssl_method['n_clusters']} clusters"
    else:
        return None
    if clusters.max() < 1:
        return None
    clustered = clusters != NOISE
    rows, values = sampled_silhouettes(X[clustered], clusters[clustered], learner.seed)
    members = clusters[clustered][rows]
    return {
        "clustering": name,
        "mean": float(values.mean()),
        "noise_share": float(1 - clustered.mean()),
        "clusters": [
            np.sort(values[members == cluster]).astype(float).round(3).tolist()
            for cluster in np.unique(members)
        ],
    }
