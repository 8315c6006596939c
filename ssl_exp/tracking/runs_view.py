"""The table of runs that MLflow's UI opens on: which experiment, and which columns."""

import json
import os
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from ssl_exp.tracking.artifacts import require_store
from ssl_exp.tracking.client import connect, guarded
from ssl_exp.tracking.location import Location
from ssl_exp.tracking.store import Store

if TYPE_CHECKING:
    import pandas as pd

VIEW = "ssl_exp"
SCORES = ("test", "baseline", "gain", "expected", "expected_baseline", "expected_gain")


def latest_experiment(location: Location) -> str | None:
    """The one with the latest run or, if no run is stored, the newest."""
    require_store(location)
    with guarded(location):
        client = connect(location)
        names = {found.experiment_id: found.name for found in client.search_experiments()}
        runs = client.search_runs(list(names), max_results=1)
    return names[runs[0].info.experiment_id] if runs else next(iter(names.values()), None)


def columns_for(runs: "pd.DataFrame") -> list[str]:
    """Method, labels and scores, as far as these runs have them, in the UI's notation."""
    filled = runs.notna()
    wanted = ["params.ssl_method", "metrics.n_labeled"]
    wanted += [f"metrics.{prefix}_score" for prefix in SCORES]
    for prefix in SCORES:  # runs of release 0.1.0 have no score but F1
        f1, score = (filled.get(f"metrics.{prefix}_{name}") for name in ("f1", "score"))
        if f1 is not None and (score is None or (f1 & ~score).any()):
            wanted.append(f"metrics.{prefix}_f1")
    wanted += ["params.metric", "params.classifier"]
    shown = [name for name in wanted if name in runs]
    shown += ["attributes.Dataset", "attributes.Models", "attributes.Source"]
    return ["{}.`{}`".format(*name.split(".")) for name in shown]


def save_view(store: Store) -> str:
    """Store the columns as a shared view of the experiment, and give its page's address."""
    # Without a workflow type, an experiment opens on an overview that has no runs in it.
    query = {"workflowType": "machine_learning"}
    if workspace := os.environ.get("MLFLOW_WORKSPACE"):
        query["workspace"] = workspace
    columns = columns_for(store.results())
    view = json.dumps({"selectedColumns": columns, "columnOrder": columns})
    with store.guarded():
        from mlflow.exceptions import MlflowException

        client = connect(store.location)
        try:
            client.set_experiment_tag(store.experiment_id, f"mlflow.sharedViewState.{VIEW}", view)
            query["viewStateShareKey"] = VIEW
        except MlflowException:  # who may only read gets the plain table
            pass
    return f"/#/experiments/{store.experiment_id}/runs?{urlencode(query)}"
