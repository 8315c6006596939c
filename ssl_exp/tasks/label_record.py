"""A round as a run in the store, with its model."""

from typing import Any

from ssl_exp.components import targets_in
from ssl_exp.config.recipe import Recipe
from ssl_exp.config.request import Job
from ssl_exp.encoding.options import WORDS
from ssl_exp.labeling.round import Round
from ssl_exp.labeling.session import Session
from ssl_exp.labeling.summary import figures
from ssl_exp.sweep.checks import COMPONENTS
from ssl_exp.sweep.code import code_hash, foreign
from ssl_exp.sweep.params import params_of
from ssl_exp.sweep.records import add_searches, new_record
from ssl_exp.tracking.model import model_files
from ssl_exp.tracking.record import NOTE
from ssl_exp.tracking.store import Store
from ssl_exp.tuning.study import Studies

#: They say how task=run hides labels and asks for them again.
ONLY_FOR_RUNS = ("fraction", "labels", "dataset.split", "dataset.hide", "query.rounds")


def label_params(job: Job, recipe: Recipe) -> dict[str, Any]:
    params = params_of(job, recipe, None)
    if recipe.encoder.get("_target_") == WORDS:  # also where the text model could not be had
        params["encoder"] = "words"
    return {name: value for name, value in params.items() if name not in ONLY_FOR_RUNS}


def studies_of(store: Store, recipe: Recipe) -> Studies:
    targets = foreign(set(targets_in([getattr(recipe, group) for group in COMPONENTS])))
    return Studies(str(store.location.folder / "studies"), code_hash(targets))


def store_round(store: Store, job: Job, session: Session, current: Round) -> tuple[str, str | None]:
    """The run's id, and the same again if it has a model."""
    metrics = figures(current)
    name = f"label | {session.name} | {metrics['n_labeled']} labels"
    record = new_record("label", name, job, session.file.table, label_params(job, session.recipe))
    record.metrics = metrics
    record.model = model_files(current.predictor) if current.predictor else {}
    if current.explanation:
        record.tags[NOTE] = current.explanation
    add_searches(record, current.tuner.searches)
    (run_id,) = store.write([record])
    return run_id, run_id if record.model else None
