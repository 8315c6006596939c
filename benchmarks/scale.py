"""Every stage at 300,000 rows against itself at 30,000, each in a process of its own.

The rows are made up: 30 columns of which 15 are free, and 15% positives. 15% have a label.
"""

import sys
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from sklearn.datasets import make_classification

from benchmarks.harness import Row, growth, python_command
from ssl_exp.config.recipe import read_recipe
from ssl_exp.config.request import Request
from ssl_exp.data.table import Table
from ssl_exp.encoding.unit_range import UnitRangeEncoder
from ssl_exp.evaluation.oracle import Oracle
from ssl_exp.evaluation.prepare import encode
from ssl_exp.evaluation.splits import partition
from ssl_exp.learning.learner import Learner
from ssl_exp.learning.outliers import kept_rows
from ssl_exp.learning.strategies import choose_rows

SMALL, LARGE = 30_000, 300_000
BUDGET, CLUSTERS = 1000, 300
METHODS = "l2tsvm labelprop harmonic labelspread poisson mincut em selftrain cotrain coem"
RULES = "vote labelprop logreg perceptron svm tree"
STAGES = [
    "dataset.split=random",
    "outlier=dbscan",
    *(f"query={name}" for name in ("informative", "representative", "hybrid", "diverse")),
    *(f"ssl_method={name}" for name in METHODS.split()),
    *(f"ssl_method=ctl_{name} ssl_method.n_clusters={CLUSTERS}" for name in RULES.split()),
    *(f"classifier={name}" for name in ("svm", "logreg", "perceptron", "tree")),
]


def stage_seconds(stage: str, n_rows: int) -> float:
    """`n_rows` are training rows."""
    X, y = make_classification(
        round(n_rows / 0.7),
        30,
        n_informative=12,
        n_redundant=15,
        weights=[0.85],
        n_clusters_per_class=4,
        random_state=7,
    )
    table = Table(
        pd.DataFrame(X, copy=False).rename(columns=str), y, ("no", "yes"), UnitRangeEncoder()
    )
    recipe = read_recipe(
        Request((*["ssl_method=none"] * ("ssl_method" not in stage), *stage.split())).single()
    )
    start = time.process_time()
    rows = partition(table, recipe.sampling)
    train = encode(table, rows.train, rows.test, {}).train
    if stage.startswith("dataset"):
        return time.process_time() - start

    oracle = Oracle(y[rows.train], 2)
    labels = oracle.reveal(rows.observed)
    del X, table
    start = time.process_time()
    learner = Learner(
        train, kept_rows(train, labels, recipe.outlier, 0), recipe.ssl_method, recipe.classifier, 0
    )
    if recipe.query:
        choose_rows(learner, labels, ~labels.labeled, recipe.query, BUDGET)
    elif recipe.ssl_method:
        learner.infer(labels)
    elif not recipe.outlier:
        learner.fit(oracle.reveal(oracle.knows))
    return time.process_time() - start


def measure() -> Iterator[Row]:
    for stage in STAGES:
        small, large = (
            python_command(Path.cwd(), "-W", "ignore", "-m", __name__, stage, str(n_rows))
            for n_rows in (SMALL, LARGE)
        )
        what = "split, hide and encode" if stage.startswith("dataset") else stage.split()[0]
        seconds = float(small.output), float(large.output)
        yield growth(what, *seconds, f"{large.gigabytes:.2f} GB", fits=large.gigabytes < 2)


if __name__ == "__main__":
    print(stage_seconds(sys.argv[1], int(sys.argv[2])))
