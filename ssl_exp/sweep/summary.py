"""The closing table."""

import pandas as pd

from ssl_exp.console import Console
from ssl_exp.sweep.params import GROUPS
from ssl_exp.sweep.plan import Run

MOST_ROWS = 60
BEST_ROWS = 15
FIGURES = {"test_f1": "test F1", "baseline_f1": "baseline", "gain_f1": "gain"}


def show_summary(runs: list[Run], results: pd.DataFrame, console: Console) -> None:
    settings = _telling_settings(runs, results)
    shown = results.reindex(columns=[*settings, *FIGURES, "status"])
    if len(shown) > MOST_ROWS:
        console.say(
            f"The {BEST_ROWS} best of {len(shown):,} runs. The best of many is partly luck."
        )
        shown = shown.sort_values("test_f1", ascending=False, kind="stable").head(BEST_ROWS)
    rows = [
        [*(_setting(row[name]) for name in settings), *(_figure(name, row) for name in FIGURES)]
        for row in shown.to_dict("records")
    ]
    console.table([*settings, *FIGURES.values()], rows, numbers=len(FIGURES))


def _telling_settings(runs: list[Run], results: pd.DataFrame) -> list[str]:
    """The main settings, and any other that tells two runs apart."""
    amount = "labels" if "labels" in results else "fraction"
    names = ["dataset", "ssl_method", "classifier", amount]
    names += [name for name in ("outlier", "query", "tune") if (results[name] != "none").any()]
    if "query" in names:
        names.insert(names.index("query") + 1, "budget")
    others = dict.fromkeys(
        name for run in runs for name in run.params if name not in (*names, *GROUPS)
    )
    distinct = len(results[names].astype(str).drop_duplicates())
    for name in others:
        if distinct == len(results):
            break
        more = len(results[[*names, name]].astype(str).drop_duplicates())
        if more > distinct:
            names, distinct = [*names, name], more
    return names


def _setting(value: object) -> str:
    if isinstance(value, float):
        return "" if pd.isna(value) else f"{value:g}"
    return str(value)


def _figure(name: str, row: dict[str, float | str]) -> str:
    if row["status"] == "FAILED":
        return "FAILED" if name == "test_f1" else ""
    return "" if pd.isna(row[name]) else format(row[name], "+.3f" if name == "gain_f1" else ".3f")
