"""The time and memory of the automatic pipeline: in a round, and in the whole `task=label`."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.semi_supervised import SelfTrainingClassifier

import ssl_exp
from benchmarks import auto_splits as splits
from benchmarks.harness import Row, Usage, cpu_seconds, faster, python_command
from ssl_exp.io.downloads import data_folder

FOREST_SCRIPT = """
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

table = pd.read_csv("truth.csv")
X = table.drop(columns="label")
table["predicted"] = RandomForestClassifier().fit(X, table["label"]).predict(X)
table.to_csv("predicted.csv")
"""


def clouds(n_rows: int, n_columns: int, n_classes: int, apart: float) -> pd.DataFrame:
    """A Gaussian for each class, whose centers spread by `apart` in each column."""
    random = np.random.default_rng(0)
    codes = random.integers(n_classes, size=n_rows)
    centers = apart * random.normal(size=(n_classes, n_columns))
    numbers = (centers[codes] + random.normal(size=(n_rows, n_columns))).round(4)
    return pd.DataFrame(numbers).add_prefix("x").assign(label=np.char.add("c", codes.astype(str)))


def shoppers() -> pd.DataFrame:
    table = pd.read_csv(data_folder() / splits.FILES["online shoppers"]["path"], dtype=str)
    return table.sample(7000, random_state=0, ignore_index=True).rename(
        columns={"Revenue": "label"}
    )


def banking() -> pd.DataFrame:
    table = pd.read_csv(data_folder() / splits.BANKING)
    return table.sample(frac=1, random_state=0, ignore_index=True)


def hidden(table: pd.DataFrame, n_labels: int) -> pd.DataFrame:
    return table.assign(label=table["label"].where(table.index < n_labels))


def round_seconds(table: pd.DataFrame, n_labels: int) -> float:
    """The median CPU time to teach 50 answers, refit and query, in the rounds after the first."""
    labeler, times = ssl_exp.Labeler(hidden(table, n_labels), "label"), []
    asked = labeler.query(50)
    for _ in range(3):
        start = time.process_time()
        asked = labeler.teach(table["label"][asked.index]).query(50)
        times.append(time.process_time() - start)
    return float(np.median(times))


def label(folder: Path, table: pd.DataFrame, n_labels: int, suffix: str = "csv") -> Usage:
    name = f"{len(table)}x{table.shape[1]}"
    getattr(hidden(table, n_labels), f"to_{suffix}")(folder / f"{name}.{suffix}", index=False)
    settings = [f"dataset.path={name}.{suffix}", "dataset.target=label", f"output=out{name}"]
    return python_command(folder, "-m", "ssl_exp", "task=label", *settings)


def _seconds(what: str, seconds: float, most: float) -> Row:
    return Row(what, "", f"{seconds:.2g} s", f"{most:g} s", seconds <= most)


def rounds() -> Iterator[Row]:
    if splits.is_present("online shoppers"):
        yield _seconds("a round, 7,000 rows, 300 labels", round_seconds(shoppers(), 300), 1)
    if (data_folder() / splits.BANKING).is_file():
        yield _seconds("a round, Banking77, 385 labels", round_seconds(banking(), 385), 3)


def commands(folder: Path) -> Iterator[Row]:
    label(folder, clouds(200, 3, 2, 1), 50)  # the first command also creates the store
    if splits.is_present("online shoppers"):
        yield _seconds("task=label, 7,000 rows, 300 labels", label(folder, shoppers(), 300).cpu, 5)

    table = clouds(10_000, 30, 100, 1)
    table.to_csv(folder / "truth.csv", index=False)
    ours, script = label(folder, table, 1000).cpu, python_command(folder, "-c", FOREST_SCRIPT).cpu
    yield Row(
        "task=label, 10,000 x 30, 100 classes, 1,000 labels",
        "a script that fits a forest on all rows",
        f"{ours / script:.2f} times as long ({ours:.3g} s against {script:.3g} s)",
        "1.5 times",
        ours <= 1.5 * script,
    )

    table = clouds(10_000, 768, 10, 0.15)
    vectors = table[["label"]].assign(vector=list(table.drop(columns="label").to_numpy(np.float32)))
    used = label(folder, vectors, 300, "parquet")
    yield _seconds("task=label, 10,000 vectors of 768, 10 classes, 300 labels", used.cpu, 15)


def large(folder: Path) -> Iterator[Row]:
    used = label(folder, clouds(300_000, 10, 200, 2), 2000)
    what = "task=label, 300,000 x 10, 200 classes, 2,000 labels"
    yield _seconds(what, used.cpu, 90)
    yield Row(what, "peak memory", f"{used.gigabytes:.2f} GB", "2 GB", used.gigabytes <= 2)


def beside_self_training() -> Row:
    data = splits.split("bank", 200, 0)
    peer = SelfTrainingClassifier(RandomForestClassifier(random_state=0))
    theirs = cpu_seconds(lambda: peer.fit(data.X, data.y), 1)
    ours = cpu_seconds(lambda: splits.fit_auto(data))
    what = f"method and classifier fitted, bank, {len(data.y):,} rows, 200 labels"
    return faster(what, "self-training around a forest", ours, theirs, 4)


def measure() -> Iterator[Row]:
    yield beside_self_training()
    yield from rounds()
    with tempfile.TemporaryDirectory() as name:
        yield from commands(Path(name))
        yield from large(Path(name))
