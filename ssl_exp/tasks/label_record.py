"""A round as a run in the store, with its model."""

from pathlib import Path
from typing import Any

from ssl_exp import __version__
from ssl_exp.config.recipe import Recipe
from ssl_exp.config.request import Job
from ssl_exp.data.table import Table
from ssl_exp.labeling.outcome import Outcome
from ssl_exp.labeling.summary import figures
from ssl_exp.sweep.details import add_model
from ssl_exp.sweep.params import params_of
from ssl_exp.sweep.records import add_searches, config_yaml
from ssl_exp.tracking import record as tags
from ssl_exp.tracking.record import Record
from ssl_exp.tracking.store import Store
from ssl_exp.tuning.study import Search

#: They say how task=run hides labels and asks for them again.
ONLY_FOR_RUNS = ("fraction", "labels", "dataset.split", "dataset.hide", "query.rounds")


def label_params(job: Job, recipe: Recipe) -> dict[str, Any]:
    params = params_of(job, recipe, None)
    return {name: value for name, value in params.items() if name not in ONLY_FOR_RUNS}


def store_round(
    store: Store, job: Job, recipe: Recipe, table: Table, outcome: Outcome, searches: list[Search]
) -> tuple[str, bool]:
    """The run's id, and whether it has a model. No row of the table is stored."""
    metrics = figures(outcome)
    record = Record(
        f"label | {Path(str(recipe.dataset['path'])).name} | {metrics['n_labeled']} labels",
        params=label_params(job, recipe),
        metrics=metrics,
        files={"config.yaml": config_yaml(job.config)},
        tags={tags.KIND: "label", tags.DATA_HASH: table.key, tags.VERSION: __version__},
    )
    if outcome.explanation:
        record.tags[tags.NOTE] = outcome.explanation
    add_searches(record, searches)
    (run_id,) = store.write([record])
    return run_id, add_model(store, run_id, outcome.predictor, {}) is not None
