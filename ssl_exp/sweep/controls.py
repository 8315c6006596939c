"""After a sweep: the controls, for just those configurations whose verdict turns on them."""

from dataclasses import replace
from typing import Any

import pandas as pd

from ssl_exp.console import Console
from ssl_exp.report.statistics import ALPHA, FEWEST_SEEDS, MARGIN, paired_tests
from ssl_exp.sweep.driver import Execution, outcomes_of
from ssl_exp.sweep.params import run_name
from ssl_exp.sweep.plan import Run
from ssl_exp.sweep.summary import configuration_numbers
from ssl_exp.tracking.store import Store

CONTROLS = ("labeled_only_score", "auto_score")
_NEEDED = ["gain_score", "gain_variance", "n_labeled", "n_known", "labeled_only_score"]


def add_controls(
    runs: list[Run], rows: dict[str, dict[str, Any]], store: Store, how: Execution, console: Console
) -> None:
    """Add the controls' metrics to the stored runs, and to their `rows`, which are by identity."""
    todo = [replace(r, recipe=replace(r.recipe, controls=True)) for r in _gaining(runs, rows)]
    if not todo:
        return
    console.say(f"Checking the gain of {len(todo):,} runs against its controls.")
    for arrived in outcomes_of(todo, store, how, console):
        found, tags = {}, {}
        for run, outcome in arrived:
            if outcome.error is not None:
                console.notice(f"The controls of {run_name(run.params)} failed: {outcome.error}")
            metrics = {k: v for k, v in outcome.metrics.items() if k in CONTROLS}
            rows[run.identity] |= metrics
            run_id = rows[run.identity]["run_id"]
            found[run_id], tags[run_id] = metrics, outcome.tags
        store.add_metrics(found, tags)


def _gaining(runs: list[Run], rows: dict[str, dict[str, Any]]) -> list[Run]:
    """The runs without controls whose gain the report could call clear.

    The test is the report's without Holm's correction and shared test rows, so it passes wherever
    that one does.
    """
    if len({run.recipe.seed for run in runs}) < FEWEST_SEEDS:
        return []
    metrics = pd.DataFrame([rows[run.identity] for run in runs]).reindex(columns=_NEEDED)
    configs = configuration_numbers(runs)
    pairs = {
        "comparison": configs,
        "family": configs,
        "gain": metrics["gain_score"],
        "variance": metrics["gain_variance"],
        "test_share": 0.0,
        "labeled_share": metrics["n_labeled"] / metrics["n_known"],
    }
    tests = paired_tests(pd.DataFrame(pairs))
    # An interval that excludes 0 and reaches past the margin has its middle past half of it.
    clear = tests.index[(tests["p"] < ALPHA) & (tests["gain"] > MARGIN / 2)]
    wanted = configs.isin(clear) & metrics["gain_score"].notna() & metrics[_NEEDED[-1]].isna()
    return [runs[position] for position in wanted.index[wanted]]
