"""`experiment=auto` on texts: beside the peers, and what each part of it adds."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score
from sklearn.semi_supervised import LabelSpreading

from benchmarks import auto_splits as splits
from benchmarks.auto_splits import quality, runs
from benchmarks.harness import Row
from ssl_exp.encoding.matrix import columns_of
from ssl_exp.io.downloads import data_folder

SEEDS = 5
NEWS = "text/agnews.csv"


def _file(path: Path | str) -> list[str]:
    return ["dataset=file", f"dataset.path='{data_folder() / path}'", "dataset.target=label"]


def _best_peer(data: splits.Split, score: Callable[..., float]) -> dict[str, float]:
    """scikit-learn's models on the same embedding."""
    train, test = (columns_of(X, data.kinds, "embedding") for X in (data.X, data.test))
    labeled = data.y >= 0
    fitted = {
        "logistic regression": LogisticRegression(C=30).fit(train[labeled], data.y[labeled]),
        "label spreading": LabelSpreading("knn", n_neighbors=10, alpha=0.9).fit(train, data.y),
    }
    return {name: score(data.answers, peer.predict(test)) for name, peer in fitted.items()}


def _named(peers: list[dict[str, float]]) -> str:
    means = pd.DataFrame(peers).mean()
    return "on the same embedding: " + ", ".join(
        f"{name} {mean:.3f}" for name, mean in means.items()
    )


def _ablation(what: str, words: pd.DataFrame, ours: pd.DataFrame, chosen: pd.DataFrame) -> Row:
    means = [
        words["baseline_score"],
        ours["baseline_score"],
        ours["test_score"],
        chosen["test_score"],
    ]
    steps = np.diff([scores.mean() for scores in means])
    parts = zip(("embedding", "unlabeled rows", "choice of labels"), steps, strict=True)
    measured = ", ".join(f"{part} {step:+.3f}" for part, step in parts)
    against = (
        f"words alone: {means[0].mean():.3f}; with unlabeled rows {words['test_score'].mean():.3f}"
    )
    return Row(f"ablation, {what}", against, measured)


def banking() -> Iterator[Row]:
    train = data_folder() / splits.BANKING
    test, published = train.with_name("banking77_test.csv"), train.with_suffix(".splits.csv")
    settings = [*_file(train), f"dataset.test_path='{test}'", "metric=accuracy"]
    ours = runs(1, *settings, f"dataset.splits='{published}'")
    peers = _named([_best_peer(splits.published(train, test, published), accuracy_score)])
    yield quality("accuracy, Banking77, the published 385 labels", peers, ours["test_score"], 0.86)
    chosen = runs(3, *settings, "labels=0", "query=diverse", "budget=385")
    what = "accuracy, Banking77, 385 labels of our choice"
    yield quality(what, "CPFT with 770 labels: 0.872", chosen["test_score"], 0.89)
    words = runs(1, *settings, f"dataset.splits='{published}'", "encoder=words")
    yield _ablation("Banking77", words, ours, chosen)


def news() -> Iterator[Row]:
    def macro_f1(truth: np.ndarray, predicted: np.ndarray) -> float:
        return f1_score(truth, predicted, average="macro")

    ours = runs(SEEDS, *_file(NEWS), "labels=40")
    peers = [_best_peer(splits.split("AG News", 40, seed), macro_f1) for seed in range(SEEDS)]
    yield quality("macro F1, AG News, 40 labels", _named(peers), ours["test_score"], 0.84)
    words = runs(SEEDS, *_file(NEWS), "labels=40", "encoder=words")
    chosen = runs(SEEDS, *_file(NEWS), "labels=0", "query=diverse", "budget=40")
    yield _ablation("AG News", words, ours, chosen)


def unrelated_text() -> Iterator[Row]:
    digits = pd.read_csv(data_folder() / splits.FILES["pendigits"]["path"], header=None)
    table = digits.add_prefix("x").rename(columns={"x16": "label"})
    table["note"] = pd.read_csv(data_folder() / NEWS)["text"]
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(Path(folder, "noted.csv"), index=False)
        settings = [*_file(Path(folder, "noted.csv")), "labels=200"]
        beside, alone = runs(SEEDS, *settings), runs(SEEDS, *settings, "dataset.drop=[note]")
    without = alone["test_f1"].mean()
    what = "macro F1, pendigits with a column of unrelated text, 200 labels"
    yield quality(what, f"without it: {without:.4f}", beside["test_f1"], without - 0.005)


def measure() -> Iterator[Row]:
    if (data_folder() / splits.BANKING).is_file():
        yield from banking()
    if (data_folder() / NEWS).is_file():
        yield from news()
        if splits.is_present("pendigits"):
            yield from unrelated_text()
