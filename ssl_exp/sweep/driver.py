"""Carries out a plan: spreads what is not yet done over workers, and stores each outcome."""

from contextlib import closing
from dataclasses import dataclass
from typing import Any

from ssl_exp.console import Console
from ssl_exp.sweep.dispatch import Dispatcher
from ssl_exp.sweep.executors import DaskCluster, InProcess, LocalProcesses, Workers
from ssl_exp.sweep.params import run_name
from ssl_exp.sweep.plan import Run, in_groups
from ssl_exp.sweep.records import record_of
from ssl_exp.sweep.worker import Order, Outcome
from ssl_exp.tracking.record import Stored
from ssl_exp.tracking.store import Store
from ssl_exp.tuning.study import Studies

#: Rows times fits: about the work that takes as long as starting a process, twice over.
WORK_WORTH_A_WORKER = 300_000
#: In fits of the default method and classifier.
SLOW_OPTIONS = {"auto": 30, "forest": 20, "boosting": 10}


@dataclass(frozen=True)
class Execution:
    workers: int | None
    scheduler: str | None
    rerun: bool


def carry_out(
    runs: list[Run], done: dict[str, Stored], store: Store, how: Execution, console: Console
) -> dict[str, dict[str, Any]]:
    """Each run's id, status, metrics and error, by identity."""
    rows = {key: {"run_id": s.run_id, "status": "FINISHED", **s.metrics} for key, s in done.items()}
    single = len(runs) == 1
    todo = [
        run for run in runs if run.identity not in done or (single and not done[run.identity].model)
    ]
    if not todo:
        if single:
            console.say(f"Model: {done[runs[0].identity].model}")
        return rows
    groups = in_groups(todo)
    folder = str(store.location.folder / "studies")
    profiled = set({_clustering(run): run for run in reversed(todo)}.values())
    with closing(_workers(groups, how)) as workers, console.progress(len(todo)) as advance:

        def order_for(run: Run) -> Order:
            studies = Studies(folder if workers.shares_disk else None, run.code)
            return Order(run.recipe, run.foreign_targets, studies, run in profiled, single)

        for arrived in Dispatcher(workers, order_for, console.notice).outcomes(groups):
            run_ids = store.write([record_of(*pair) for pair in arrived], again=how.rerun)
            for run_id, (run, outcome) in zip(run_ids, arrived, strict=True):
                if not workers.shares_disk:
                    with store.guarded():
                        for search in outcome.searches:
                            Studies(folder).keep(search)
                if outcome.result is not None:
                    from ssl_exp.sweep.details import add_details

                    if uri := add_details(store, run_id, run, outcome.result):
                        console.say(f"Model: {uri}")
                rows[run.identity] = {"run_id": run_id, **_reported(run, outcome, single, console)}
            advance(len(arrived))
    return rows


def _reported(run: Run, outcome: Outcome, single: bool, console: Console) -> dict[str, Any]:
    for notice in outcome.notices:
        console.notice(notice)
    if outcome.error is not None:
        console.failure(f"{run_name(run.params)}: {outcome.error}")
        return {"status": "FAILED", "error": outcome.error}
    if single:
        for search in outcome.searches:
            console.notice(search.summary())
        console.notice(outcome.explanation)
    return {"status": "FINISHED", **outcome.metrics}


def _clustering(run: Run) -> str:
    """Of the runs that agree in this, the first stores the silhouettes for the report's plot."""
    recipe = run.recipe
    method = recipe.ssl_method if "birch" in recipe.tune.get("searches", ()) else None
    return repr((recipe.dataset, recipe.outlier, recipe.tune, method))


def _workers(groups: list[list[Run]], how: Execution) -> Workers:
    if how.scheduler:
        return DaskCluster(how.scheduler)
    runs = [run for group in groups for run in group]
    # Other processes cannot import what a notebook or a script defines.
    if any(name.startswith("__main__.") for run in runs for name in run.foreign_targets):
        return InProcess()
    count = min(how.workers or _sensible_workers(runs), len(groups))
    return InProcess() if count <= 1 else LocalProcesses(count)


def _sensible_workers(runs: list[Run]) -> int:
    from loky import cpu_count

    work = 0
    for run in runs:
        slowness = max(
            SLOW_OPTIONS.get(run.params[group], 1) for group in ("ssl_method", "classifier")
        )
        work += (
            len(run.table.codes) * slowness * (run.recipe.rounds + run.recipe.tune.get("trials", 0))
        )
    return min(cpu_count(), work // WORK_WORTH_A_WORKER)
