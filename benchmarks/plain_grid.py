"""The baseline of the sweep: runs of the thesis's grid in plain scikit-learn and MLflow.

Every run starts from the file, as a Hydra job does. Hydra's own cost, the baseline, the ceiling and
L2-TSVM are left out, which favors this side.
"""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import cluster, linear_model, metrics, semi_supervised, svm, tree
from sklearn.model_selection import train_test_split

from ssl_exp.arrays import Codes, Features, Scores
from ssl_exp.config.recipe import read_recipe
from ssl_exp.config.request import Job, Request
from ssl_exp.data.bank import load_bank

LEARNERS: dict[str, Callable[[], Any]] = {
    "svm": lambda: svm.LinearSVC(class_weight="balanced"),
    "logreg": lambda: linear_model.LogisticRegression(class_weight="balanced", max_iter=1000),
    "perceptron": linear_model.Perceptron,
    "tree": lambda: tree.DecisionTreeClassifier(class_weight="balanced", max_depth=6),
}


def seconds_a_run(folder: Path, count: int) -> float:
    """Mean CPU time over `count` runs, spaced evenly through the grid."""
    import mlflow

    grid = {
        repr(read_recipe(job.config)): job for job in Request(("experiment=thesis",), True).jobs
    }
    jobs = [job for job in grid.values() if job.choices["ssl_method"] != "l2tsvm"]
    golden = (math.sqrt(5) - 1) / 2
    mlflow.set_tracking_uri(f"sqlite:///{folder}/plain.db")
    mlflow.set_experiment("plain")
    start = time.process_time()
    for number in range(count):
        job = jobs[int(number * golden % 1 * len(jobs))]
        with mlflow.start_run():
            mlflow.log_params(dict(text.split("=") for text in job.overrides))
            mlflow.log_metric("test_f1", _test_f1(job))
    return (time.process_time() - start) / count


def _test_f1(job: Job) -> float:
    table, method, query = load_bank(), str(job.choices["ssl_method"]), job.choices["query"]
    train, test, truth, answers = train_test_split(
        table.features, table.codes, test_size=0.3, stratify=table.codes, random_state=0
    )
    X = table.encoder.fit_transform(train)
    y = np.where(np.random.default_rng(0).random(len(X)) < job.config["fraction"], -1, truth)
    if job.choices["outlier"] == "dbscan":
        kept = (y != -1) | (cluster.DBSCAN(0.35, min_samples=10).fit(X).labels_ != -1)
        X, y, truth = X[kept], y[kept], truth[kept]

    pool = np.flatnonzero(y == -1)
    each = math.ceil(job.config["budget"] * len(pool) / (2 if query == "hybrid" else 1))
    if query in ("informative", "hybrid"):
        asked = pool[np.abs(_positive_share(method, X, y)[pool] - 0.5).argsort()[:each]]
        y[asked] = truth[asked]
    if query in ("representative", "hybrid"):
        centers = cluster.KMeans(each, n_init=1, random_state=0).fit(X[pool]).cluster_centers_
        asked = pool[metrics.pairwise_distances_argmin(centers, X[pool])]
        y[asked] = truth[asked]

    if method != "none":
        share = _positive_share(method, X, y)
        y = np.where((y == -1) & ~np.isnan(share), share > 0.5, y)
    model = LEARNERS[str(job.choices["classifier"])]().fit(X[y != -1], y[y != -1])
    return metrics.f1_score(answers, model.predict(table.encoder.transform(test)))


def _positive_share(method: str, X: Features, y: Codes) -> Scores:
    known = y != -1
    if method.startswith("ctl_"):
        clusters = cluster.Birch(
            threshold=0.2, n_clusters=1500 if "vote" in method else 300
        ).fit_predict(X)
        share = np.full(len(y), np.nan)
        for rows in (clusters == number for number in np.unique(clusters[known])):
            share[rows] = _positive_share(method.removeprefix("ctl_"), X[rows], y[rows])
        return share
    if method.startswith("vote") or len(np.unique(y[known])) == 1:
        return np.full(len(y), np.average(y[known], weights=1 + 12 * y[known] * (method != "vote")))
    if method in ("labelprop", "harmonic"):
        k = min(7 if method == "labelprop" else 2, len(y))
        return (
            semi_supervised.LabelPropagation("knn", n_neighbors=k)
            .fit(X, y)
            .label_distributions_[:, 1]
        )
    if method == "none":
        return LEARNERS["logreg"]().fit(X[known], y[known]).predict_proba(X)[:, 1]
    return LEARNERS[method]().fit(X[known], y[known]).predict(X)
