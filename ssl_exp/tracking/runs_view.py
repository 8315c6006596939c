"""The table of runs that MLflow's UI opens on: which experiment, and which columns."""

import json
import os
from urllib.parse import urlencode

from ssl_exp.tracking.artifacts import require_store
from ssl_exp.tracking.client import connect, guarded
from ssl_exp.tracking.location import Location
from ssl_exp.tracking.store import Store

VIEW = "ssl_exp"


def latest_experiment(location: Location) -> str | None:
    """The one with the latest run or, if no run is stored, the newest."""
    require_store(location)
    with guarded(location):
        client = connect(location)
        names = {found.experiment_id: found.name for found in client.search_experiments()}
        runs = client.search_runs(list(names), max_results=1)
    return names[runs[0].info.experiment_id] if runs else next(iter(names.values()), None)


def save_view(store: Store, shown: list[str]) -> str:
    """Store columns of `store.results()` as a shared view, and give its page's address."""
    # Without a workflow type, an experiment opens on an overview that has no runs in it.
    query = {"workflowType": "machine_learning"}
    if workspace := os.environ.get("MLFLOW_WORKSPACE"):
        query["workspace"] = workspace
    columns = ["{}.`{}`".format(*name.split(".", 1)) for name in shown]
    columns += [f"attributes.`{name}`" for name in ("Dataset", "Models", "Source")]
    view = json.dumps({"selectedColumns": columns, "columnOrder": columns})
    with store.guarded():
        from mlflow.exceptions import MlflowException

        client = connect(store.location)
        try:
            client.set_experiment_tag(store.experiment_id, f"mlflow.sharedViewState.{VIEW}", view)
            query["viewStateShareKey"] = VIEW
        except MlflowException:  # a user who may only read gets the default columns
            pass
    return f"/#/experiments/{store.experiment_id}/runs?{urlencode(query)}"
