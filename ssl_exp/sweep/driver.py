"""Carries out a plan: spreads what is not yet done over workers, and stores each outcome."""

from collections.abc import Container, Generator
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from ssl_exp.console import Console
from ssl_exp.encoding.options import embed_ahead
from ssl_exp.sweep.dispatch import Dispatcher
from ssl_exp.sweep.executors import DaskCluster, InProcess, LocalProcesses, Workers
from ssl_exp.sweep.params import run_name
from ssl_exp.sweep.plan import Run, in_groups
from ssl_exp.sweep.records import record_of
from ssl_exp.sweep.worker import Order, Outcome
from ssl_exp.tracking.record import Stored, model_uri
from ssl_exp.tracking.store import Store
from ssl_exp.tuning.study import Studies

#: Rows times fits: about the work that takes as long as starting a process, twice over.
WORK_WORTH_A_WORKER = 300_000
#: What one fit costs, counted in fits of the default method and classifier.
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
    profiled = set({_clustering(run): run for run in reversed(todo)}.values())
    with closing(outcomes_of(todo, store, how, console, profiled, single)) as outcomes:
        for arrived in outcomes:
            records = [record_of(*pair) for pair in arrived]
            run_ids = store.write(records, again=how.rerun)
            for run_id, record, (run, outcome) in zip(run_ids, records, arrived, strict=True):
                if record.model:
                    console.say(f"Model: {model_uri(run_id)}")
                rows[run.identity] = {"run_id": run_id, **_reported(run, outcome, single, console)}
    return rows


def outcomes_of(
    runs: list[Run],
    store: Store,
    how: Execution,
    console: Console,
    with_silhouette: Container[Run] = (),
    with_result: bool = False,
    unit: str = "runs",
) -> Generator[list[tuple[Run, Outcome]], None, None]:
    """Each group's outcomes as they arrive. Only their studies are stored."""
    groups, studies = in_groups(runs), studies_in(store)
    workers = start_workers(runs, len(groups), how)

    def order_for(run: Run) -> Order:
        own = Studies(studies.folder if workers.shares_disk else None, run.code)
        return Order(run.recipe, run.foreign_targets, own, run in with_silhouette, with_result)

    with closing(workers), console.progress(len(runs), unit) as advance:
        for arrived in Dispatcher(workers, console.notice).outcomes(groups, order_for):
            if not workers.shares_disk:
                with store.guarded():
                    for search in (s for _, outcome in arrived for s in outcome.searches):
                        studies.keep(search)
            yield arrived
            advance(len(arrived))


def studies_in(store: Store) -> Studies:
    return Studies(str(store.location.folder / "studies"))


def _reported(run: Run, outcome: Outcome, single: bool, console: Console) -> dict[str, Any]:
    for notice in outcome.notices:
        console.notice(notice)
    if outcome.error is not None:
        console.failure(f"{run_name(run.params)}: {outcome.error}")
        return {"status": "FAILED", "error": outcome.error}
    if single:
        for search in (search for search in outcome.searches if search.best):
            console.notice(search.summary())
        console.notice(outcome.explanation)
    return {"status": "FINISHED", **outcome.metrics}


def _clustering(run: Run) -> str:
    """Of the runs that agree in this, the first stores the silhouettes for the report's plot."""
    recipe = run.recipe
    method = recipe.ssl_method if "birch" in recipe.tune.get("searches", ()) else None
    return repr((recipe.dataset, recipe.outlier, recipe.tune, method))


def start_workers(runs: list[Run], most: int, how: Execution) -> Workers:
    """Enough workers for the size of `runs`, and no more than `most`."""
    if how.scheduler:
        return DaskCluster(how.scheduler)
    # Texts are embedded once, on every core, and the workers read them from the cache.
    for run in {(run.table.key, repr(run.recipe.encoder)): run for run in runs}.values():
        embed_ahead(run.table.encoder, run.recipe.encoder, run.table.features)
    # Other processes cannot import what a notebook or a script defines.
    if any(name.startswith("__main__.") for run in runs for name in run.foreign_targets):
        return InProcess()
    count = min(how.workers or _sensible_workers(runs), most)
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
