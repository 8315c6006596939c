"""The runs that failed or were never made, by name."""

import pandas as pd

from ssl_exp.errors import listed
from ssl_exp.report.names import AXES, CONTEXT, SETTING, counted, describe
from ssl_exp.report.runs import Runs
from ssl_exp.report.text_table import Cell, TextTable


def missing_run_tables(runs: Runs) -> list[TextTable]:
    """A table of the failed runs and one of the missing runs, where there are any."""
    others = "Other methods were run with these settings and seeds."
    tables = [
        _by_configuration(runs.failed, "failed", ["error"], "No mean includes them."),
        _by_configuration(_never_made(runs), "missing", [], others),
    ]
    return [table for table in tables if table.rows]


def _never_made(runs: Runs) -> pd.DataFrame:
    """The runs that were never made, though the other methods of their setting have them."""
    made = runs.finished[[*AXES, "seed"]]
    methods = made[[*CONTEXT, "ssl_method"]].drop_duplicates()
    expected = made[[*SETTING, "seed"]].drop_duplicates().merge(methods, on=CONTEXT)
    tried = pd.concat([made, runs.failed[[*AXES, "seed"]]])
    found = expected.merge(tried, how="left", indicator=True)
    return found.loc[found["_merge"] == "left_only", [*AXES, "seed"]]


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
