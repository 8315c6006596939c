"""The thesis's grid through the command line, from an empty store; then the same command again."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Row, faster, python_command
from benchmarks.plain_grid import seconds_a_run

RUNS = 5720
PLAIN_RUNS = 60
GRID = ("-m", "ssl_exp", "-m", "experiment=thesis")


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        first, again = python_command(folder, *GRID), python_command(folder, *GRID)
        report = python_command(folder, "-m", "ssl_exp", "task=report")
        plain = seconds_a_run(folder, PLAIN_RUNS)
    note = f"{first.wall:.0f} s in all, {first.cpu / first.wall:.2f} cores busy"
    yield faster(
        "the grid, CPU a run", "plain scikit-learn and MLflow", first.cpu / RUNS, plain, 30, note
    )
    yield Row(
        "the grid's memory, all processes",
        "",
        f"{first.gigabytes:.2f} GB",
        "under 2 GB",
        first.gigabytes < 2,
    )
    share, skipped = again.wall / first.wall, f"Skipping {RUNS} of {RUNS}" in again.output
    measured = f"{share:.1%} of the time ({again.wall:.1f} s); all skipped: {skipped}"
    yield Row(
        "the same command again", "the first time", measured, "under 5%", skipped and share < 0.05
    )
    yield Row("task=report on the grid", "", f"{report.wall:.1f} s")
