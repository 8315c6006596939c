"""The runs that failed or were never made, by name."""

import pandas as pd

from ssl_exp.report.names import AXES, counted, describe, listed
from ssl_exp.report.runs import Runs, missing_runs
from ssl_exp.report.text_table import Cell, TextTable


def missing_run_tables(runs: Runs) -> list[TextTable]:
    """A table of the failed runs and one of the missing runs, where there are any."""
    tables = [
        _by_configuration(runs.failed, "failed", ["error"], "No mean includes them."),
        _by_configuration(
            missing_runs(runs),
            "missing",
            [],
            "Other methods were run with these settings and seeds.",
        ),
    ]
    return [table for table in tables if table.rows]


def _by_configuration(runs: pd.DataFrame, kind: str, more: list[str], caption: str) -> TextTable:
    seeds: dict[tuple[str, ...], list[int]] = {}
    for row in runs[[*AXES, *more, "seed"]].sort_values("seed").to_dict("records"):
        key = (describe(row, AXES), *(row[column] for column in more))
        seeds.setdefault(key, []).append(row["seed"])
    rows = [
        [Cell(name), Cell(listed(map(str, numbers))), *map(Cell, rest)]
        for (name, *rest), numbers in sorted(seeds.items())
    ]
    header = ["run", "seeds", *more]
    return TextTable(counted(len(runs), f"{kind} run"), header, rows, "l" * len(header), caption)
