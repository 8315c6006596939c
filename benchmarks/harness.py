"""What the suites share: timing, the shape of a result, and data."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

from sklearn.base import clone
from sklearn.model_selection import train_test_split

from ssl_exp.arrays import Codes, Features
from ssl_exp.data.table import Table


class Row(NamedTuple):
    """A line of the printed table. A suite is a module whose `measure()` yields these."""

    what: str
    against: str
    measured: str
    target: str = ""
    met: bool | None = None


def cpu_seconds(work: Callable[[], Any], repeats: int = 3) -> float:
    """The least CPU time of `repeats` calls."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def faster(
    what: str, against: str, ours: float, theirs: float, target: float, note: str = ""
) -> Row:
    measured = f"{theirs / ours:.1f}x ({ours:.3g} s against {theirs:.3g} s)"
    return Row(
        what,
        against,
        f"{measured}; {note}" if note else measured,
        f"{target:g}x",
        theirs / ours >= target,
    )


def training_rows(table: Table, seed: int = 0) -> tuple[Features, Codes]:
    """An encoded, stratified 70% of a table."""
    features, _, codes, _ = train_test_split(
        table.features, table.codes, test_size=0.3, stratify=table.codes, random_state=seed
    )
    return clone(table.encoder).fit_transform(features), codes
