"""The DBSCAN search on the bank data, beside the same trials on scikit-learn."""

from collections.abc import Iterator

from sklearn.cluster import DBSCAN
from sklearn.metrics import silhouette_score

from benchmarks.harness import Row, cpu_seconds, faster, training_rows
from ssl_exp.config.recipe import read_recipe
from ssl_exp.config.request import Request
from ssl_exp.data.bank import load_bank
from ssl_exp.encoding.matrix import Matrix
from ssl_exp.memo import Memory
from ssl_exp.tuning.study import Studies
from ssl_exp.tuning.tuner import Tuner


def measure() -> Iterator[Row]:
    X, _ = training_rows(load_bank())
    tuner = Tuner(read_recipe(Request(("dataset=bank", "tune=dbscan")).single()), Studies())
    with Memory().in_use():
        ours = cpu_seconds(lambda: tuner.outlier(Matrix(X)), repeats=1)
    trials = tuner.searches[0].trials

    def plainly() -> None:
        for trial in trials:
            eps, min_samples = trial.params["outlier.eps"], trial.params["outlier.min_samples"]
            clusters = DBSCAN(eps, min_samples=min_samples).fit_predict(X)
            if trial.value is not None:
                silhouette_score(X[clusters >= 0], clusters[clusters >= 0])

    what = f"tune=dbscan, {len(trials)} trials on bank"
    yield faster(what, "scikit-learn's DBSCAN and silhouette", ours, cpu_seconds(plainly, 1), 4)
    silhouette, noise = tuner.figures["silhouette"], tuner.figures["noise_share"]
    yield Row(
        "its best silhouette",
        "",
        f"{silhouette:.3f}, with {noise:.1%} noise",
        "0.67",
        silhouette >= 0.67,
    )
