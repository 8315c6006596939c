import os
import re
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
import yaml
from mlflow import MlflowClient
from mlflow.data import get_source

import ssl_exp
from ssl_exp.errors import InputError
from ssl_exp.tracking.client_store import ClientStore
from ssl_exp.tracking.location import locate_store, without_password
from ssl_exp.tracking.model_source import fetch_predictor
from ssl_exp.tracking.record import IDENTITY, Dataset, Record
from ssl_exp.tracking.sqlite_store import SqliteStore
from ssl_exp.tracking.store import open_store

TRACKING = {"uri": None, "experiment": 'it\'s "mine"; é'}


def record(identity="a1", status="FINISHED"):
    return Record(
        "a name",
        params={"text": "é'\"", "long": "x" * 7000, "none": None},
        metrics={"third": 1 / 3, "tiny": 1e-300, "undefined": float("nan"), "seconds": 2.0},
        tags={IDENTITY: identity},
        series={"curve": [(5, 0.2), (0, 0.9)]},
        files={"deep/note.json": b"[1]"},
        children=[Record("child", {"x": 1}, {"y": 2.0}, end_time=1000)],
        status=status,
        end_time=5000,
        dataset=Dataset("t.csv", "digest", "data/t.csv"),
        model={"MLmodel": b"{}"},
    )


def every_row(database, run_id):
    """Each row of any table that belongs to the run or its child, without their ids."""
    with closing(sqlite3.connect(database)) as connection:
        (child,) = connection.execute(
            "SELECT run_uuid FROM tags WHERE value = ?", [run_id]
        ).fetchone()
        (model,) = connection.execute(
            "SELECT model_id FROM logged_models WHERE source_run_id = ?", [run_id]
        ).fetchone()
        ids = {run_id: "RUN", child: "CHILD", model: "MODEL"}
        rows = "\n".join(line for line in connection.iterdump() if any(i in line for i in ids))
    for found, name in ids.items():
        rows = rows.replace(found, name)
    # The client chooses a model's place and times itself.
    rows = re.sub(r"(\"logged_models\".*)'file:.*?',\d+,\d+,", r"\1", rows)
    return sorted(re.sub(r"(\"inputs\" VALUES\()'\w+'", r"\1", rows).splitlines())


def test_bulk_writes_and_reads_equal_those_of_mlflows_client(workdir):
    bulk, client = open_store(TRACKING), ClientStore(locate_store(TRACKING), create=False)
    assert isinstance(bulk, SqliteStore)
    (ours,), (theirs,) = bulk.write([record()]), client.write([record()], again=True)
    database = workdir / "mlruns/mlflow.db"
    assert every_row(database, ours) == every_row(database, theirs)
    assert bulk.read_json(ours, "deep/note.json") == bulk.read_json(theirs, "deep/note.json") == [1]

    def tidy(frame):
        return frame.sort_values(list(frame.columns[:2]), ignore_index=True).astype(object)

    pd.testing.assert_frame_equal(
        tidy(bulk.results()), tidy(client.results()), check_like=True, check_exact=True
    )
    pd.testing.assert_frame_equal(tidy(bulk.series("curve")), tidy(client.series("curve")))
    assert bulk.finished(["a1", "b2"])["a1"].metrics == client.finished(["a1", "b2"])["a1"].metrics


@pytest.mark.parametrize("bulk", [True, False])
def test_an_identity_is_finished_once(workdir, bulk):
    store = open_store(TRACKING) if bulk else ClientStore(locate_store(TRACKING), create=True)
    (failed,) = store.write([record(status="FAILED")])
    assert store.finished(["a1"]) == {}
    (first,) = store.write([record()])
    assert store.write([record()]) == [first] != [failed]
    assert store.write([record()], again=True) != [first]


def test_a_write_that_fails_half_way_leaves_nothing(workdir):
    store = open_store(TRACKING)
    blocked = record("b2")
    blocked.files = {"file": b"", "file/inside": b""}
    with pytest.raises(InputError, match="cannot be used"):
        store.write([record(), blocked])
    assert store.results().empty


def test_a_run_left_running_is_completed_in_place(workdir, monkeypatch):
    store = ClientStore(locate_store(TRACKING), create=True)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(store.client, "set_terminated", lambda *_: signal_interrupt())
        store.write([record()])
    assert store.results()["status"].tolist() == ["RUNNING"] * 2
    store.write([record()])
    assert store.results()["status"].tolist() == ["FINISHED"] * 2


@pytest.mark.parametrize("bulk", [True, False])
def test_a_run_is_not_finished_while_its_model_is_written(workdir, monkeypatch, bulk):
    store = open_store(TRACKING) if bulk else ClientStore(locate_store(TRACKING), create=True)
    seen, write_bytes = [], Path.write_bytes

    def look_and_write(path, content):
        seen.append(set(open_store(TRACKING).results()["status"]))
        return write_bytes(path, content)

    monkeypatch.setattr(Path, "write_bytes", look_and_write)
    (run_id,) = store.write([record()])
    assert seen
    assert "FINISHED" not in set().union(*seen)
    assert store.finished(["a1"])["a1"].model == f"runs:/{run_id}/model"


@pytest.mark.parametrize("bulk", [True, False])
def test_a_finished_run_gets_a_model_and_metrics_that_it_lacks(workdir, bulk):
    store = open_store(TRACKING) if bulk else ClientStore(locate_store(TRACKING), create=True)
    (run_id,) = store.write([replace(record(), model={})])
    assert store.write([record()]) == store.write([record()]) == [run_id]
    store.add_metrics({run_id: {"seconds": 9.0, "later": 0.5}}, {run_id: {"how": "so"}})
    stored = store.finished(["a1"])["a1"]
    assert (stored.metrics["seconds"], stored.metrics["later"]) == (2.0, 0.5)
    assert store.read_json(run_id, "model/MLmodel") == {}
    client = MlflowClient(store.location.uri)
    (model,) = client.search_logged_models([store.experiment_id])
    run = client.get_run(run_id)
    assert [output.model_id for output in run.outputs.model_outputs] == [model.model_id]
    assert run.data.tags["how"] == "so"
    assert get_source(run.inputs.dataset_inputs[0]).uri == "data/t.csv"


def signal_interrupt():
    raise KeyboardInterrupt


def test_a_real_server_gets_the_runs_and_their_artifacts(
    workdir, serve, logged, monkeypatch, capfd
):
    shutil.move(workdir / "mlruns", workdir / "server")
    port = serve(
        *["mlflow", "server", "--host", "127.0.0.1", "--port", "{port}", "--workers", "1"],
        *["--backend-store-uri", "sqlite:///mlflow.db"],
        cwd=workdir / "server",
        env=os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"},
    )
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri := f"http://me:hush@127.0.0.1:{port}")
    first = ssl_exp.run("seed=0,1")["run_id"].tolist()
    assert ssl_exp.run("seed=0,1")["run_id"].tolist() == first
    assert ssl_exp.run("seed=1")["run_id"].tolist() == first[1:]
    assert [run.info.status for run in logged(uri)] == ["FINISHED"] * 2
    assert len(list((workdir / "server").rglob("MLmodel"))) == 2  # the run's, and under Models
    assert len(fetch_predictor(first[1], TRACKING).classes) == 2
    ssl_exp.run("task=ui")
    printed = "".join(capfd.readouterr())
    assert f"http://127.0.0.1:{port}/#/experiments/1/runs?" in printed
    assert "hush" not in printed
    assert "View run" not in printed
    assert [path.name for path in workdir.iterdir()] == ["server"]


def test_a_folder_with_an_odd_name_holds_the_store(workdir, monkeypatch):
    odd = workdir / "50% é?#a%20b"
    odd.mkdir()
    shutil.move(workdir / "mlruns", odd)
    monkeypatch.chdir(odd)
    store = open_store(TRACKING)
    (run_id,) = store.write([record()])
    assert store.read_json(run_id, "deep/note.json") == [1]
    assert list(workdir.iterdir()) == [odd]


def test_a_store_that_cannot_be_used_is_named(workdir):
    with pytest.raises(InputError, match="no experiment"):
        open_store(TRACKING, create=False)
    store = open_store(TRACKING)
    MlflowClient(store.location.uri).delete_experiment(store.experiment_id)
    with pytest.raises(InputError, match="was deleted"):
        open_store(TRACKING)
    with pytest.raises(InputError, match="plain folder"):
        open_store(TRACKING | {"uri": "file:./mlruns"})
    (workdir / "text.db").write_text("not a database" * 100)
    with pytest.raises(InputError, match="not a database"):
        open_store(TRACKING | {"uri": "text.db"})


def test_a_password_is_neither_shown_nor_stored(workdir):
    from ssl_exp.sweep.records import config_yaml

    uri = "postgresql://me:s3@cret@127.0.0.1/db?password=hush"
    assert without_password(uri) == "postgresql://me:***@127.0.0.1/db?password=***"
    assert b"cret" not in config_yaml({"tracking": {"uri": uri}})
    with pytest.raises(InputError, match=r"me:\*\*\*@host"):
        locate_store(TRACKING | {"uri": "me:secret@host"})


@pytest.mark.parametrize(
    "path",
    [r"C:\Users\ann@corp\t.csv", "C:/ann@corp/t.csv", "sqlite:///C:/a@b/m.db", "a/token=1/t:x@y"],
)
def test_a_path_is_no_password(path):
    from ssl_exp.sweep.records import config_yaml

    assert yaml.safe_load(config_yaml({"dataset": {"path": path}})) == {"dataset": {"path": path}}
