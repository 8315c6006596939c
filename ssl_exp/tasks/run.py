"""task=run: one run or a sweep."""

from typing import TYPE_CHECKING

from ssl_exp.config.recipe import read_recipe
from ssl_exp.config.request import Request

if TYPE_CHECKING:
    import pandas as pd


def main(request: Request) -> "pd.DataFrame":
    """A row for each distinct run: its params, `run_id`, `status` and metrics."""
    recipes = [read_recipe(job.config) for job in request.jobs]
    workers, scheduler, tracking, rerun, dry_run = map(
        request.common, ("workers", "scheduler", "tracking", "rerun", "dry_run")
    )

    # Only now, so that a mistake above is reported without the wait for these imports.
    import pandas as pd

    from ssl_exp.console import Console
    from ssl_exp.sweep.controls import add_controls
    from ssl_exp.sweep.driver import Execution, carry_out
    from ssl_exp.sweep.plan import plan
    from ssl_exp.sweep.search import Searches
    from ssl_exp.sweep.summary import show_summary
    from ssl_exp.tracking.store import NoSuchExperiment, open_store

    console = Console()
    if request.common("output") is not None:
        console.say("A run writes nothing to output=; task=report, label and predict do.")
    if request.searches:
        searches = Searches(request, console)
        runs = [run for samples in searches.samples.values() for run in samples]
    else:
        runs = plan(request.jobs, recipes, request.table, console.notice)
    for table in dict.fromkeys(run.table for run in runs):
        console.notice("\n".join(table.notes))
    how = Execution(workers and int(workers), scheduler, rerun)
    if request.searches and dry_run:
        counts = searches.trial_counts
        console.say(f"Up to {sum(counts):,} trials, and then {_runs(len(counts))}.")
        return pd.DataFrame({"n_trials": counts, "status": "PLANNED"})
    try:
        store = open_store(tracking, create=not dry_run)
        if request.searches:
            runs = searches.best_runs(store, how)
        done = store.finished([run.identity for run in runs])
    except NoSuchExperiment:
        done = {}

    if dry_run:
        to_run = len(runs) - (0 if rerun else len(done))
        console.say(f"{_runs(len(runs))}: {len(done)} already done, {to_run} to run.")
        statuses = ["FINISHED" if run.identity in done else "PLANNED" for run in runs]
        return pd.DataFrame([run.params for run in runs]).assign(status=statuses)

    if done and not rerun:
        console.say(
            f"Skipping {len(done)} of {_runs(len(runs))}: already done. rerun=true repeats them."
        )
    rows = carry_out(runs, {} if rerun else done, store, how, console)
    add_controls(runs, rows, store, how, console)
    results = pd.DataFrame([run.params | rows[run.identity] for run in runs])
    show_summary(runs, results, console)
    console.say(
        f"Stored in {store.location}. task=ui shows the runs, and task=report gives the verdict."
    )
    return results


def _runs(count: int) -> str:
    return f"{count} run{'' if count == 1 else 's'}"
