import shutil
from pathlib import Path

import mlflow
import pandas as pd
import pytest
from mlflow import MlflowClient

import ssl_exp
from ssl_exp.errors import InputError
from ssl_exp.tracking import sqlite_file
from ssl_exp.tracking.location import locate_store, sqlite_uri
from ssl_exp.tracking.model_source import fetch_predictor
from ssl_exp.tracking.record import IDENTITY, Record
from ssl_exp.tracking.store import open_store

TRACKING = {"uri": None, "experiment": "ssl_exp"}
CLIENTS = Path(__file__).parents[2] / "docs" / "sample" / "clients.csv"
RUN = ("dataset=file", f"dataset.path={CLIENTS}", "dataset.target=subscribed", "fraction=0.3")


@pytest.fixture
def enter(tmp_path, monkeypatch):
    def make_and_enter(name):
        (tmp_path / name).mkdir(exist_ok=True)
        monkeypatch.chdir(tmp_path / name)
        return tmp_path / name

    return make_and_enter


def files_of(folder):
    return {path: path.stat().st_size for path in folder.rglob("*") if "mlflow.db" not in path.name}


def note(text="", **more):
    return Record("run", files={"note.json": f'"{text}"'.encode()}, **more)


def zip_and_unpack(old, new):
    shutil.unpack_archive(shutil.make_archive(f"{old}-packed", "zip", old), new)


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree, zip_and_unpack])
@pytest.mark.parametrize("database", ["mlruns/mlflow.db", "runs.db"])
def test_a_store_goes_with_its_folder(enter, tmp_path, move, database):
    old, tracking = enter("old"), TRACKING | {"uri": database}
    (first,) = open_store(tracking).write([note("first", model={"MLmodel": b"{}"})])
    move(old, tmp_path / "néw 50%")
    new, left = enter("néw 50%"), files_of(old)
    store = open_store(tracking)
    (second,) = store.write([note("second")])
    assert [store.read_json(run, "note.json") for run in (first, second)] == ["first", "second"]
    assert files_of(old) == left
    client = MlflowClient(store.location.uri)
    (model,) = client.search_logged_models([store.experiment_id])
    places = [each.artifact_location for each in (model, *client.search_experiments())]
    places += [client.get_run(run).info.artifact_uri for run in (first, second)]
    assert all(place.startswith(new.as_uri()) for place in places)


def test_files_that_were_put_elsewhere_on_purpose_stay_there(workdir, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("shared") / "artifacts"
    MlflowClient(locate_store(TRACKING).uri).create_experiment("ssl_exp", elsewhere.as_uri())
    run_ids = [open_store(TRACKING).write([note()])[0] for _ in range(2)]
    assert {path.name for path in elsewhere.iterdir()} == set(run_ids)


def test_a_database_copied_alone_reads_the_old_files_and_writes_beside_itself(enter):
    old = enter("old")
    (first,) = open_store(TRACKING).write([note("first", tags={IDENTITY: "a"})])
    new, left = enter("new"), files_of(old)
    shutil.copytree(old / "mlruns", new / "mlruns", ignore=shutil.ignore_patterns("artifacts"))
    store = open_store(TRACKING)
    store.write([note(tags={IDENTITY: "a"}, model={"MLmodel": b"{}"})])
    assert store.read_json(first, "note.json") == "first"
    assert files_of(old) == left
    assert len(list(new.rglob("MLmodel"))) == 1


def test_a_moved_store_that_cannot_be_written_is_read(enter, tmp_path, monkeypatch):
    (run_id,) = open_store(TRACKING | {"uri": str(tmp_path / "old/a.db")}).write([note("kept")])
    shutil.move(tmp_path / "old", tmp_path / "new")
    monkeypatch.setattr(sqlite_file, "is_writable", lambda folder: False)
    before = (tmp_path / "new/a.db").read_bytes()
    store = open_store(TRACKING | {"uri": str(tmp_path / "new/a.db")}, create=False)
    assert store.read_json(run_id, "note.json") == "kept"
    assert not (tmp_path / "new/a.db-shm").exists()
    assert (tmp_path / "new/a.db").read_bytes() == before


def test_a_registered_model_is_that_of_the_named_store_wherever_it_is(enter, tmp_path, monkeypatch):
    def registered(folder, classifier):
        uri = sqlite_uri(enter(folder) / "mlflow.db")
        (run_id,) = ssl_exp.run(*RUN, f"classifier={classifier}", "tracking.uri=mlflow.db").run_id
        client = MlflowClient(uri, uri)
        (model,) = client.search_logged_models([client.get_run(run_id).info.experiment_id])
        client.create_registered_model("m")
        client.create_model_version("m", f"runs:/{run_id}/model")
        client.create_model_version("m", model.artifact_location)
        client.set_registered_model_alias("m", "best", "1")
        return run_id, model.model_id

    run_id, model_id = registered("old", "tree")
    registered("here", "svm")  # in ./mlflow.db, where MLflow would look
    shutil.move(tmp_path / "old", tmp_path / "new")
    tracking = TRACKING | {"uri": str(tmp_path / "new/mlflow.db")}
    for name in ("m/1", "m/2", "m/latest", "m/None", "m@best", model_id):
        predictor = fetch_predictor(f"models:/{name}", tracking)
        assert type(predictor.classifier).__name__ == "DecisionTreeClassifier"
    for missing in ("models:/m/3", "models:/m/Production", "models:/n@best", "0" * 32):
        with pytest.raises(InputError, match=r"not found|no version|no run"):
            fetch_predictor(missing, tracking)

    monkeypatch.setenv("MLFLOW_TRACKING_URI", sqlite_uri(tmp_path / "new/mlflow.db"))
    rows = pd.read_csv(CLIENTS, dtype=str).head(20)
    for uri in (f"runs:/{run_id}/model", f"models:/{model_id}"):
        assert mlflow.pyfunc.load_model(uri).predict(rows).equals(predictor.predict(rows))
