"""`experiment=auto` on tables: its F1 beside the peers', and where that comes from."""

import functools
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from benchmarks import auto_splits as splits
from benchmarks.auto_splits import quality, runs
from benchmarks.harness import Row

SEEDS, FEW_SEEDS = 10, 5
TARGETS = {
    "bank": 0.59,
    "adult": 0.645,
    "online shoppers": 0.63,
    "spambase": 0.91,
    "pendigits": 0.955,
}


def _runs(name: str, *overrides: str, seeds: int = SEEDS) -> pd.DataFrame:
    return runs(seeds, *splits.overrides(name), *overrides)


@functools.cache
def _best_peer(name: str, labels: int, seeds: int = SEEDS) -> tuple[str, float]:
    each = (splits.peer_scores(splits.split(name, labels, seed)) for seed in range(seeds))
    scores = pd.DataFrame(each).mean()
    return f"{scores.idxmax()}, {labels:,} labels: {scores.max():.3f}", scores.max()


def _best_active_peer() -> str:
    found = [splits.activeml_scores(splits.split("bank", 100, s), 150, 5) for s in range(FEW_SEEDS)]
    if not found[0]:
        return "scikit-activeml: not measured"
    scores = pd.DataFrame(found).mean()
    return f"scikit-activeml around a balanced {scores.idxmax()}: {scores.max():.3f}"


def _plain_forest(name: str, seed: int) -> float:
    data = splits.split(name, 200, seed)
    forest = RandomForestClassifier(random_state=0).fit(data.X[data.y >= 0], data.y[data.y >= 0])
    return data.f1(forest.predict(data.test))


def random_labels() -> Iterator[Row]:
    for name in filter(splits.is_present, TARGETS):
        ours = _runs(name, "labels=200")
        what = f"{name}, 200 labels"
        yield quality(f"F1, {what}", _best_peer(name, 200)[0], ours["test_f1"], TARGETS[name])
        forest = np.mean([_plain_forest(name, seed) for seed in range(SEEDS)])
        measured = (
            f"committee and threshold {ours['baseline_score'].mean() - forest:+.3f}, "
            f"unlabeled rows {ours['gain_score'].mean():+.3f}"
        )
        yield Row(f"ablation, {what}", f"plain forest: {forest:.3f}", measured)
    ours = _runs("bank", "fraction=0.85", seeds=FEW_SEEDS)
    yield quality(
        "F1, bank, 3,201 labels", _best_peer("bank", 3201, FEW_SEEDS)[0], ours["test_f1"], 0.64
    )


def chosen_labels() -> Iterator[Row]:
    for name in filter(splits.is_present, TARGETS):
        against, peer = _best_peer(name, 400, FEW_SEEDS)
        ours = _runs(name, "labels=0", "query=diverse", "budget=100", seeds=FEW_SEEDS)
        yield quality(f"F1, {name}, 100 labels of our choice", against, ours["test_f1"], peer)


def queried_labels() -> Iterator[Row]:
    ours = _runs("bank", "labels=100", "query=diverse", "budget=150", seeds=FEW_SEEDS)
    yield quality(
        "F1, bank, 100 labels and 150 queried", _best_active_peer(), ours["test_f1"], 0.62
    )
    for name in filter(splits.is_present, TARGETS):
        against, peer = _best_peer(name, 400, FEW_SEEDS)
        ours = _runs(name, "labels=100", "query=diverse", "budget=100", seeds=FEW_SEEDS)
        yield quality(f"F1, {name}, 100 labels and 100 queried", against, ours["test_f1"], peer)


def measure() -> Iterator[Row]:
    yield from random_labels()
    yield from chosen_labels()
    yield from queried_labels()
