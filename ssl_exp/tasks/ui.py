"""task=ui: MLflow's UI on the runs."""

from contextlib import suppress
from typing import Any

import pandas as pd

from ssl_exp.config.request import Request
from ssl_exp.errors import InputError
from ssl_exp.settings import whole_number
from ssl_exp.tracking.location import locate_store
from ssl_exp.tracking.runs_view import latest_experiment, save_view
from ssl_exp.tracking.store import DeletedExperiment, NoSuchExperiment, Store, open_store
from ssl_exp.tracking.ui import HOST, free_port, serve

DEFAULT_EXPERIMENT = "ssl_exp"
SCORES = ("test", "baseline", "gain", "expected", "expected_baseline", "expected_gain")


def main(request: Request) -> None:
    config = request.single()
    store = _open(config["tracking"])
    page = save_view(store, columns_for(store.results()))
    if store.location.uri.startswith("http"):
        print(f"The runs are at {store.location.without_login.rstrip('/')}{page}")
        return
    port = free_port(None if config["port"] is None else whole_number("port", config["port"], 1))
    print(f"Starting the MLflow UI on {store.location}", flush=True)
    with suppress(KeyboardInterrupt), serve(store.location, port) as server:
        print(f"The runs are at http://{HOST}:{port}{page}", flush=True)
        print("Ctrl-C stops it.", flush=True)
        if server.wait():
            raise InputError("The MLflow UI stopped; its own message is above.")


def columns_for(runs: pd.DataFrame) -> list[str]:
    """Method, labels and scores, as far as these runs have them."""
    filled = runs.notna()
    wanted = ["params.ssl_method", "metrics.n_labeled"]
    wanted += [f"metrics.{prefix}_score" for prefix in SCORES]
    for prefix in SCORES:  # runs of release 0.1.0 have no score but F1
        f1, score = (filled.get(f"metrics.{prefix}_{name}") for name in ("f1", "score"))
        if f1 is not None and (score is None or (f1 & ~score).any()):
            wanted.append(f"metrics.{prefix}_f1")
    wanted += ["params.metric", "params.classifier"]
    return [name for name in wanted if name in runs]


def _open(tracking: dict[str, Any]) -> Store:
    try:
        return open_store(tracking, create=False)
    except (NoSuchExperiment, DeletedExperiment):
        is_default = tracking["experiment"] == DEFAULT_EXPERIMENT
        if not is_default or (latest := latest_experiment(locate_store(tracking))) is None:
            raise
    print(f"Showing the latest experiment, {latest!r}. tracking.experiment=<name> chooses another.")
    return open_store(tracking | {"experiment": latest}, create=False)
