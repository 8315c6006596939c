"""Stores that others made or changed, and stores that fail."""

import os
import re
import sqlite3
import subprocess
import sys
import traceback
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import pytest
from mlflow import MlflowClient

import ssl_exp
from ssl_exp.errors import InputError
from ssl_exp.tracking import client_store, sqlite_file
from ssl_exp.tracking.client import MLFLOW_DEFAULTS, guarded
from ssl_exp.tracking.client_store import ClientStore
from ssl_exp.tracking.location import locate_store
from ssl_exp.tracking.model_source import fetch_predictor
from ssl_exp.tracking.record import Record
from ssl_exp.tracking.store import open_store

TRACKING = {"uri": None, "experiment": "ssl_exp"}
DATABASE = "mlruns/mlflow.db"


def sql(statement):
    with closing(sqlite3.connect(DATABASE, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def dump():
    with closing(sqlite3.connect(DATABASE)) as connection:
        return list(connection.iterdump())


@pytest.mark.skipif(version("mlflow") not in sqlite_file.MLFLOW_RELEASES, reason="not used then")
def test_the_empty_store_is_the_one_that_mlflow_builds():
    def statements(script):  # Alembic lists indexes and a table's constraints in any order
        return sorted(sorted(re.findall(r"[^\s,();]+", line)) for line in script.splitlines())

    ours = sqlite_file.EMPTY_STORE.read_text()
    assert statements(ours) == statements(sqlite_file.empty_store_script())
    assert sqlite_file.REVISION in ours


@pytest.mark.parametrize(
    ("revision", "advice"), [("451aebb31d03", "older.*mlflow db upgrade"), ("later", "newer")]
)
def test_a_store_of_another_mlflow_is_left_as_it_is(workdir, revision, advice):
    (run_id,) = ssl_exp.run("dataset=digits10")["run_id"]
    sql("DROP TABLE scorer_tags")  # a missing table is what makes MLflow migrate
    sql(f"UPDATE alembic_version SET version_num = '{revision}'")
    before = dump()
    for arguments in (["seed=1"], ["task=ui"], ["task=predict", "model=models:/m/1"]):
        Path("new.csv").write_text("a\n1\n")
        new_rows = ["dataset.path=new.csv", "output=new"] * ("task=predict" in arguments)
        with pytest.raises(InputError, match=advice):
            ssl_exp.run(*arguments, *new_rows)
    assert len(fetch_predictor(run_id, TRACKING).classes) == 10
    assert dump() == before


def test_a_schema_that_only_the_installed_mlflow_knows_gets_its_client(workdir, monkeypatch):
    monkeypatch.setattr(sqlite_file, "REVISION", "earlier")
    store = open_store(TRACKING)
    assert isinstance(store, ClientStore)
    assert store.write([Record("run")]) == list(store.results()["run_id"])


def test_an_experiment_is_that_of_the_workspace_that_mlflow_resolves(workdir, monkeypatch):
    ours = open_store(TRACKING).experiment_id
    sql("INSERT INTO workspaces (name) VALUES ('team')")
    sql(
        "INSERT INTO experiments (experiment_id, name, artifact_location, lifecycle_stage, "
        f"workspace) VALUES (7, 'ssl_exp', '{workdir / 'team'}', 'active', 'team')"
    )
    assert open_store(TRACKING).experiment_id == ours != "7"
    monkeypatch.setenv("MLFLOW_ENABLE_WORKSPACES", "true")
    monkeypatch.setenv("MLFLOW_WORKSPACE", "team")
    assert open_store(TRACKING).experiment_id == "7"


def test_the_database_of_a_server_that_keeps_the_files_is_refused(workdir):
    MlflowClient(locate_store(TRACKING).uri).create_experiment("ssl_exp", "mlflow-artifacts:/1")
    with pytest.raises(InputError, match=r"database of an MLflow server.*tracking\.uri=http"):
        ssl_exp.run()
    assert sql("SELECT * FROM runs") == []


@pytest.mark.parametrize("bulk", [True, False])
def test_a_database_error_is_given_in_the_databases_words(workdir, bulk):
    store = open_store(TRACKING) if bulk else ClientStore(locate_store(TRACKING), create=True)
    sql("CREATE TRIGGER full BEFORE INSERT ON runs BEGIN SELECT RAISE(ABORT, 'too long'); END")
    with pytest.raises(InputError, match=r"cannot be used: too long\. The runs"):
        store.write([Record("run")])


def test_a_folder_too_deep_for_a_database_server_is_refused(workdir, monkeypatch):
    client = MlflowClient(locate_store(TRACKING).uri)
    monkeypatch.setattr(client_store, "connect", lambda location: client)
    (workdir / ("d" * 150)).mkdir()
    monkeypatch.chdir("d" * 150)
    with pytest.raises(InputError, match="too long for postgresql"):
        open_store(TRACKING | {"uri": "postgresql:///runs"})
    assert client.get_experiment_by_name("ssl_exp") is None


def test_a_traceback_shows_no_password():
    uri = "http://me:" + "hush@example.invalid"
    with pytest.raises(InputError) as caught, guarded(locate_store(TRACKING | {"uri": uri})):
        raise OSError(f"no answer from {uri}/api")
    assert "hush" not in "".join(traceback.format_exception(caught.value))


def test_mlflow_is_quiet_while_we_use_it_and_the_environment_stays(workdir):
    script = """
import os
import pandas, sklearn.base  # they set variables of their own
before = dict(os.environ)
import ssl_exp.tracking.model_source
from ssl_exp.tracking.client import connect
from ssl_exp.tracking.store import open_store
store = open_store({"uri": None, "experiment": "e"})
assert dict(os.environ) == before
with store.guarded():
    connect(store.location)
    assert os.environ["MLFLOW_DISABLE_TELEMETRY"] == "true"
    from mlflow.telemetry import get_telemetry_client
    assert get_telemetry_client() is None
assert dict(os.environ) == before
"""
    bare = {name: value for name, value in os.environ.items() if name not in MLFLOW_DEFAULTS}
    bare["PYTHONPATH"] = str(Path(ssl_exp.__file__).parents[1])
    done = subprocess.run([sys.executable, "-c", script], env=bare, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
