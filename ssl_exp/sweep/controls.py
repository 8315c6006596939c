"""After a sweep: the controls, for just those configurations whose verdict turns on them."""

from dataclasses import replace
from typing import Any

import pandas as pd

from ssl_exp.console import Console
from ssl_exp.report.runs import select_runs
from ssl_exp.report.statistics import ALPHA, FEWEST_SEEDS, paired_tests
from ssl_exp.report.verdicts import summarize
from ssl_exp.sweep.driver import Execution, outcomes_of
from ssl_exp.sweep.params import run_name
from ssl_exp.sweep.plan import Run
from ssl_exp.sweep.summary import configuration_numbers
from ssl_exp.tracking.store import Store

#: In the order in which a verdict comes to need them.
CONTROLS = {
    "labeled_only": "the same method without the unlabeled rows",
    "auto": "classifier=auto on the labels alone",
}


def add_controls(
    runs: list[Run], rows: dict[str, dict[str, Any]], store: Store, how: Execution, console: Console
) -> None:
    """Add the controls' scores to the stored runs, and to their `rows`, which are by identity."""
    if not _may_gain(runs, rows):
        return
    lacking = _lacking(store)
    for name, what in CONTROLS.items():
        todo = [
            replace(run, recipe=replace(run.recipe, control=name))
            for run in runs
            if lacking.get(rows[run.identity]["run_id"]) == name
            and f"{name}_score" not in rows[run.identity]
        ]
        if not todo:
            continue
        console.say(f"Checking the gain of {len(todo):,} runs against a control: {what}.")
        for arrived in outcomes_of(todo, store, how, console):
            scores, tags = {}, {}
            for run, outcome in arrived:
                row = rows[run.identity]
                if outcome.error is not None:
                    console.notice(f"The control of {run_name(run.params)} failed: {outcome.error}")
                score = {k: v for k, v in outcome.metrics.items() if k == f"{name}_score"}
                scores[row["run_id"]], tags[row["run_id"]] = score, outcome.tags
                row |= score
            store.add_metrics(scores, tags)
        lacking = _lacking(store)


def _lacking(store: Store) -> dict[str, str]:
    """The control that the report would ask for, by run id."""
    finished = select_runs(store.results()).finished
    return dict(
        zip(finished["run_id"], finished["config"].map(summarize(finished)["lacks"]), strict=True)
    )


def _may_gain(runs: list[Run], rows: dict[str, dict[str, Any]]) -> bool:
    """Whether it is worth reading the store: the plain t-test passes wherever the report's does."""
    if len({run.recipe.seed for run in runs}) < FEWEST_SEEDS:
        return False
    configs = configuration_numbers(runs)
    gains = pd.Series([rows[run.identity].get("gain_score") for run in runs], dtype=float)
    pairs = pd.DataFrame({"comparison": configs, "family": configs, "gain": gains})
    tests = paired_tests(pairs.assign(variance=0.0, test_share=0.0, labeled_share=0.0))
    return bool(((tests["p"] < ALPHA) & (tests["gain"] > 0)).any())
