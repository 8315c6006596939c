"""task=label through the command line, on tables of 30 columns: its time and its memory."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Row

SMALL, LARGE, N_LABELS = 30_000, 300_000, 500
MOST_TIMES, MOST_BYTES = 15, 2e9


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


def label(folder: Path, n_rows: int) -> tuple[float, int]:
    """The command's CPU seconds and its peak memory in bytes."""
    write_table(folder / f"{n_rows}.csv", n_rows)
    settings = [f"dataset.path={n_rows}.csv", "dataset.target=y", f"output=out{n_rows}"]
    command = [sys.executable, "-m", "ssl_exp", "task=label", "tracking.uri=mlflow.db", *settings]
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        label(Path(name), 2 * N_LABELS)  # creating the store would flatter the ratio
        (small, _), (large, peak) = (label(Path(name), n_rows) for n_rows in (SMALL, LARGE))
    what = f"task=label, {LARGE:,} rows of 30 columns"
    times = f"{large / small:.1f}x the time ({large:.3g} s against {small:.3g} s)"
    yield Row(what, f"{SMALL:,} rows", times, f"at most {MOST_TIMES}x", large / small <= MOST_TIMES)
    yield Row(what, "peak memory", f"{peak / 1e9:.2f} GB", "under 2 GB", peak < MOST_BYTES)
