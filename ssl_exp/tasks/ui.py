"""task=ui: MLflow's UI on the runs."""

from contextlib import suppress

from ssl_exp.config.request import Request
from ssl_exp.errors import InputError
from ssl_exp.settings import whole_number
from ssl_exp.tracking.location import without_password
from ssl_exp.tracking.store import open_store
from ssl_exp.tracking.ui import HOST, free_port, runs_link, serve


def main(request: Request) -> None:
    config = request.single()
    store = open_store(config["tracking"], create=False)
    if store.location.uri.startswith("http"):
        print(f"The runs are at {runs_link(without_password(store.location.uri), store)}")
        return
    port = free_port(None if config["port"] is None else whole_number("port", config["port"], 1))
    print(f"Starting the MLflow UI on {store.location}", flush=True)
    with suppress(KeyboardInterrupt), serve(store, port) as server:
        print(f"The runs are at {runs_link(f'http://{HOST}:{port}', store)}", flush=True)
        print("Ctrl-C stops it.", flush=True)
        if server.wait():
            raise InputError("The MLflow UI stopped; its own message is above.")
