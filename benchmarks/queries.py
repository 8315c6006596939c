"""The query strategies, beside scikit-learn's k-means and scikit-activeml, and on a large pool."""

import importlib.util
from collections.abc import Iterator

import numpy as np
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from benchmarks.harness import Row, cpu_seconds, faster, training_rows
from ssl_exp.arrays import UNLABELED, Codes, Features, Rows
from ssl_exp.data.bank import load_bank
from ssl_exp.data.digits import load_digits
from ssl_exp.geometry.kmeans import centroids_of, kmeans
from ssl_exp.learning.probabilities import margin_uncertainty
from ssl_exp.queries.diverse import diverse
from ssl_exp.queries.random import random
from ssl_exp.queries.representative import representative

FIRST_LABELS, ROUNDS, BATCH, SEEDS = 60, 6, 30, 3


def _representative(data: str, X: Features, count: int) -> Row:
    peer = KMeans(count, n_init=1, random_state=0)
    theirs = cpu_seconds(lambda: peer.fit(X), 1)
    ours = cpu_seconds(lambda: representative(X, count, seed=0))
    cluster, _ = kmeans(X, count, 0)
    ratio = ((X - centroids_of(X, np.ones(len(X)), cluster)[cluster]) ** 2).sum() / peer.inertia_
    what = f"representative query of {count:,} rows, {data}"
    row = faster(what, "KMeans(n_init=1)", ours, theirs, 2, f"inertia {ratio - 1:+.1%}")
    return row._replace(met=row.met and ratio < 1.05)


def _ask(strategy: str, model: LogisticRegression, X: Features, y: Codes, seed: int) -> Rows:
    pool = np.flatnonzero(y == UNLABELED)
    if strategy == "random":
        return pool[random(X[pool], BATCH, seed=seed)]
    if strategy == "diverse":
        uncertainty = margin_uncertainty(model.predict_proba(X[pool]))
        return pool[diverse(X[pool], BATCH, seed=seed, uncertainty=uncertainty)]
    from skactiveml.classifier import SklearnClassifier
    from skactiveml.pool import Clue

    wrapped = SklearnClassifier(model, classes=model.classes_, missing_label=UNLABELED)
    clue = Clue(missing_label=UNLABELED, random_state=seed)
    return clue.query(X, y, wrapped, fit_estimator=False, batch_size=BATCH)


def _learn(strategy: str, X: Features, truth: Codes, seed: int) -> tuple[float, float]:
    """The seconds of one query, and the F1 on held-out rows after the last round."""
    test, train = np.split(np.random.default_rng(seed).permutation(len(X)), [len(X) // 4])
    pool, answers = X[train], truth[train]
    y = np.where(np.arange(len(train)) < FIRST_LABELS, answers, UNLABELED)
    first_of_class = np.unique(answers, return_index=True)[1]
    y[first_of_class] = answers[first_of_class]
    model = LogisticRegression(C=10, class_weight="balanced", max_iter=1000)
    for _ in range(ROUNDS):
        model.fit(pool[y != UNLABELED], y[y != UNLABELED])
        asked = _ask(strategy, model, pool, y, seed)
        y[asked] = answers[asked]
    model.fit(pool[y != UNLABELED], y[y != UNLABELED])
    seconds = cpu_seconds(lambda: _ask(strategy, model, pool, y, seed), 1)
    average = "binary" if truth.max() == 1 else "macro"
    return seconds, f1_score(truth[test], model.predict(X[test]), average=average)


def _active_learning(data: str, X: Features, truth: Codes) -> Iterator[Row]:
    def mean_result(strategy: str) -> tuple[float, float]:
        return tuple(np.mean([_learn(strategy, X, truth, seed) for seed in range(SEEDS)], axis=0))

    what = f"diverse, {ROUNDS} rounds of {BATCH}, {data}, {SEEDS} seeds"
    ours, our_f1 = mean_result("diverse")
    yield Row(what, "random", f"F1 {our_f1:.3f} against {mean_result('random')[1]:.3f}")
    peer = "scikit-activeml's Clue"
    if importlib.util.find_spec("skactiveml") is None:
        yield Row(what, peer, "not measured: the peer is not installed")
        return
    theirs, their_f1 = mean_result("clue")
    yield faster(what, peer, ours, theirs, 2, f"F1 {our_f1:.3f} against {their_f1:.3f}")


def measure() -> Iterator[Row]:
    for data, table in (("bank", load_bank()), ("digits10", load_digits())):
        X, truth = training_rows(table)
        pool = X[: round(0.85 * len(X))]
        yield _representative(data, pool, round(0.2 * len(pool)))
        yield from _active_learning(data, X, truth)
    rng = np.random.default_rng(0)
    pool, uncertainty = rng.normal(size=(300_000, 30)), rng.random(300_000)
    seconds = cpu_seconds(lambda: diverse(pool, 8000, seed=0, uncertainty=uncertainty), 1)
    what = "diverse batch of 8,000 from 300,000 x 30"
    yield Row(what, "", f"{seconds:.2g} s", "under 10 s", seconds < 10)
