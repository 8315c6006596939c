import functools
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
from sklearn.datasets import make_classification

from ssl_exp.config.recipe import read_recipe
from ssl_exp.config.request import Request
from ssl_exp.data.table import Table
from ssl_exp.encoding.unit_range import UnitRangeEncoder
from ssl_exp.evaluation.run import run
from ssl_exp.evaluation.splits import partition
from ssl_exp.memo import Memory
from ssl_exp.tuning.study import Studies
from ssl_exp.tuning.tuner import Tuner

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ.pop("MLFLOW_TRACKING_URI", None)
if "SSL_EXP_DATA" in os.environ:  # tests change the working folder
    os.environ["SSL_EXP_DATA"] = str(Path(os.environ["SSL_EXP_DATA"]).resolve())


@pytest.fixture(scope="session")
def data_file():
    """Find a public data file in SSL_EXP_DATA, or skip the test."""
    folder = Path(os.environ.get("SSL_EXP_DATA", "")).resolve()

    def find(name):
        if not (folder / name).is_file():
            pytest.skip(f"{name} is not in the folder that SSL_EXP_DATA names")
        return folder / name

    return find


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    from ssl_exp.tracking import sqlite_file

    database = tmp_path_factory.mktemp("empty") / "mlflow.db"
    sqlite_file.create(database)
    return database


@pytest.fixture
def workdir(tmp_path, monkeypatch, empty_database):
    """A working folder with an empty store, copied because MLflow takes seconds to build one."""
    (tmp_path / "mlruns").mkdir()
    shutil.copy(empty_database, tmp_path / "mlruns")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    return tmp_path


@pytest.fixture
def logged(workdir):
    """The working folder's runs, as MLflow's own client reads them."""
    from mlflow import MlflowClient

    def search(uri=f"sqlite:///{workdir}/mlruns/mlflow.db", kind="run"):
        client = MlflowClient(uri)
        experiment = client.get_experiment_by_name("ssl_exp")
        runs = client.search_runs([experiment.experiment_id]) if experiment else []
        return [run for run in runs if run.data.tags.get("ssl_exp.kind") == kind]

    return search


@pytest.fixture
def start():
    """Start `python -m ...`. Whatever is still running when the test ends is killed."""
    import psutil

    processes = []

    def start_module(*arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        # A shell's background job ignores Ctrl-C, and would pass that on.
        options.setdefault("preexec_fn", lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        processes.append(subprocess.Popen([sys.executable, "-m", *arguments], **options))
        return processes[-1]

    yield start_module
    for process in processes:
        if process.poll() is None:
            for child in psutil.Process(process.pid).children(recursive=True):
                child.kill()
            process.kill()
        process.communicate()


@pytest.fixture
def command(start):
    """Run the command line to its end."""

    def run(*arguments, **options):
        process = start("ssl_exp", *arguments, **options)
        out, err = process.communicate(timeout=300)
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    return run


@pytest.fixture
def eventually():
    def wait_for(condition, seconds=90):
        deadline = time.monotonic() + seconds
        while not (found := condition()):
            assert time.monotonic() < deadline, "the condition never held"
            time.sleep(0.05)
        return found

    return wait_for


@pytest.fixture
def serve(start, eventually):
    """Start a server on a free port of loopback, written `{port}` in its arguments."""

    def start_server(*arguments, **options):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = start(*(argument.format(port=port) for argument in arguments), **quiet, **options)

        def answers():
            assert process.poll() is None, "the server ended"
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        eventually(answers)
        return port

    return start_server


@pytest.fixture(scope="session")
def recipe_of():
    return functools.cache(lambda text="": read_recipe(Request(tuple(text.split())).single()))


@pytest.fixture(scope="session")
def table():
    X, y = make_classification(500, 6, n_informative=4, weights=[0.75], random_state=1)
    return Table(pd.DataFrame(X, columns=list("abcdef")), y, ("no", "yes"), UnitRangeEncoder())


@pytest.fixture
def result_of(recipe_of, table):
    """Run the pipeline on the small table, or on another."""

    def compute(text="", on=table, rows=None, studies=None):
        recipe = recipe_of(text)
        with Memory().in_use():
            return run(
                on,
                rows or partition(on, recipe.sampling),
                recipe,
                Tuner(recipe, studies or Studies()),
            )

    return compute
