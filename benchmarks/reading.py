"""Reading and writing large tables, against pandas, which judges no column and checks nothing."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.harness import Row, cpu_seconds, faster
from ssl_exp.data.file import load_file
from ssl_exp.io.spreadsheet import write_csv


def measure() -> Iterator[Row]:
    rng = np.random.default_rng(0)

    def numbers(n_rows: int, n_columns: int) -> pd.DataFrame:
        values = pd.DataFrame(rng.normal(size=(n_rows, n_columns)).round(3)).add_prefix("x")
        return values.assign(y=rng.choice(["a", "b"], n_rows))

    with tempfile.TemporaryDirectory() as name:
        path = Path(name) / "table"
        write_csv(numbers(3_000, 3_000), path)
        yield _reading("3,000 x 3,000 numbers in CSV", path, pd.read_csv, at_most=3)
        long = numbers(300_000, 10)
        ours = cpu_seconds(lambda: write_csv(long, path), 1)
        theirs = cpu_seconds(lambda: long.to_csv(path, index=False), 1)
        yield faster("writing 300,000 x 10 numbers", "pandas", ours, theirs, 1)
        yield _reading("300,000 x 10 numbers in CSV", path, pd.read_csv)
        vectors = list(rng.normal(size=(10_000, 768)).astype(np.float32))
        numbers(10_000, 0).assign(vector=vectors).to_parquet(path)
        yield _reading("10,000 vectors of 768 in Parquet", path, pd.read_parquet)


def _reading(what: str, path: Path, read: Callable[[Path], Any], at_most: int = 0) -> Row:
    ours, theirs = (
        cpu_seconds(partial(load_file, path, "y"), 2),
        cpu_seconds(partial(read, path), 2),
    )
    measured = f"{ours / theirs:.1f}x the time ({ours:.3g} s against {theirs:.3g} s)"
    if not at_most:
        return Row(f"reading {what}", "pandas", measured)
    return Row(
        f"reading {what}", "pandas", measured, f"at most {at_most}x", ours <= at_most * theirs
    )
