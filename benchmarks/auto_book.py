"""`experiment=auto` on the seven sets of Chapelle, Schölkopf and Zien's book, chapter 21."""

from collections.abc import Iterator

import pandas as pd

from benchmarks.auto_splits import runs
from benchmarks.harness import Row
from ssl_exp.io.downloads import data_folder

SETS = ("g241c", "g241d", "digit1", "usps", "coil", "bci", "text")
SPLITS = 12
TARGETS = {100: 14.0, 10: 33.0}


def _errors(name: str, labels: int) -> pd.Series:
    """In percent of the hidden rows: with the book's splits of 100 labels, or random ones of 10."""
    path = data_folder() / "sslbook" / f"{name}.{'libsvm' if name == 'text' else 'parquet'}"
    settings = ["dataset=file", f"dataset.path='{path}'", "metric=accuracy"]
    if name != "text":
        settings.append("dataset.target=label")
    if labels == 100:
        settings.append(f"dataset.splits='{path.with_suffix('.splits.csv')}'")
    else:
        settings += ["dataset.split=transductive", "dataset.hide=random", f"labels={labels}"]
    return 100 * (1 - runs(SPLITS, *settings)[["test_score", "baseline_score"]].mean())


def measure() -> Iterator[Row]:
    if not (data_folder() / "sslbook").is_dir():
        return
    for labels, target in TARGETS.items():
        errors = pd.DataFrame({name: _errors(name, labels) for name in SETS}).T
        baseline, ours = (
            f"{column.mean():.1f}% ({', '.join(f'{n} {e:.1f}' for n, e in column.items())})"
            for column in (errors["baseline_score"], errors["test_score"])
        )
        met = errors["test_score"].mean() <= target
        yield Row(f"error, {labels} labels", f"its baseline: {baseline}", ours, f"{target:g}%", met)
