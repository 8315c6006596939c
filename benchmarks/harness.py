"""What the suites share: timing, the shape of a result, and data."""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from sklearn.base import clone
from sklearn.model_selection import train_test_split

from ssl_exp.arrays import Codes, Features
from ssl_exp.data.table import Table

ROOT = Path(__file__).resolve().parents[1]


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


def growth(what: str, small: float, large: float, note: str = "", fits: bool = True) -> Row:
    """The time at 300,000 rows against that at 30,000."""
    measured = f"{large / small:.1f}x the time ({large:.3g} s against {small:.3g} s)"
    measured = f"{measured}; {note}" if note else measured
    return Row(what, "itself at 30,000", measured, "at most 15x", fits and large <= 15 * small)


class Usage(NamedTuple):
    """Of a command and all its processes together."""

    wall: float
    cpu: float
    gigabytes: float
    output: str


def python_command(folder: Path, *arguments: str, status: int = 0) -> Usage:
    """Run Python with these arguments in `folder`."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), *sys.path])}
    environment.pop("MLFLOW_TRACKING_URI", None)
    with tempfile.TemporaryFile("w+") as output:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(
            [sys.executable, *arguments], cwd=folder, stdout=output, stderr=output, env=environment
        )
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(min(0.25, (time.perf_counter() - start) / 100))
        wall, usage = time.perf_counter() - start, ended[2]
        peak = max(peak, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
        output.seek(0)
        text = output.read()
    if os.waitstatus_to_exitcode(ended[1]) != status:
        raise RuntimeError(f"{' '.join(arguments)} failed:\n{text}")
    return Usage(wall, usage.ru_utime + usage.ru_stime, peak / 1e9, text)


def training_rows(table: Table, seed: int = 0) -> tuple[Features, Codes]:
    """An encoded, stratified 70% of a table."""
    features, _, codes, _ = train_test_split(
        table.features, table.codes, test_size=0.3, stratify=table.codes, random_state=seed
    )
    return clone(table.encoder).fit_transform(features), codes
