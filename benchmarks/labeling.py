"""task=label through the command line, on tables of 30 columns: its time and its memory."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Row, Usage, growth, python_command

SMALL, LARGE, N_LABELS = 30_000, 300_000, 500


def write_table(path: Path, n_rows: int) -> None:
    """An ID, a date, 20 numbers, 6 small categories, one with 10,000 levels, and the target."""
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(n_rows, 20))
    levels = {count: rng.integers(0, count, n_rows) for count in (2, 3, 5, 8, 12, 40, 10_000)}
    score = numbers[:, 0] + numbers[:, 1] * numbers[:, 2] + (levels[5] == 0) + numbers[:, 10]
    numbers[:, 10:] = np.exp(2 * numbers[:, 10:])
    numbers[rng.random(n_rows) < 0.05, 3] = np.nan
    target = np.where(score + rng.normal(size=n_rows) > 2, "yes", "no")
    target[N_LABELS:] = ""
    columns = {
        "id": [f"C{row:07}" for row in range(n_rows)],
        "day": np.datetime64("2020-01-01") + rng.integers(0, 1500, n_rows),
        **{f"x{position}": column.round(4) for position, column in enumerate(numbers.T)},
        **{
            f"of_{count}": np.char.add("level ", codes.astype(str))
            for count, codes in levels.items()
        },
    }
    pd.DataFrame({**columns, "y": target}).to_csv(path, index=False)


def label(folder: Path, n_rows: int) -> Usage:
    write_table(folder / f"{n_rows}.csv", n_rows)
    settings = [f"dataset.path={n_rows}.csv", "dataset.target=y", f"output=out{n_rows}"]
    return python_command(folder, "-m", "ssl_exp", "task=label", *settings)


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        label(Path(name), 2 * N_LABELS)  # creating the store would flatter the ratio
        small, large = (label(Path(name), n_rows) for n_rows in (SMALL, LARGE))
    what = f"task=label, {LARGE:,} rows of 30 columns"
    yield growth(what, small.cpu, large.cpu)
    yield Row(what, "peak memory", f"{large.gigabytes:.2f} GB", "under 2 GB", large.gigabytes < 2)
