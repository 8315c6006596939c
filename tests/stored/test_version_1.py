"""What commit 04b884e stored opens whole."""

import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import optuna
import pandas as pd
import pytest
from optuna.storages.journal import JournalFileBackend, JournalStorage

import ssl_exp
from ssl_exp.tracking.store import open_store

MODELS = ["run", "label", "label_svm", "label_neighbors", "label_words", "run_libsvm", "run_digits"]


@pytest.fixture
def project(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("version_1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def stored_model(name):
    model = json.loads(Path("models.json").read_text())[name]
    return f"mlruns/artifacts/{model['run_id']}/artifacts/model", model["rows"]


def assert_as_frozen(predictions, name):
    frozen = pd.read_csv(f"predictions/{name}.csv", dtype={"predicted_label": str})
    assert list(predictions["predicted_label"]) == list(frozen["predicted_label"])
    assert list(predictions["confidence"]) == pytest.approx(list(frozen["confidence"]), abs=1.1e-4)


@pytest.mark.parametrize("name", MODELS)
def test_a_model_gives_the_same_predictions(project, name):
    folder, rows = stored_model(name)
    found = ssl_exp.run("task=predict", f"model={folder}", f"dataset.path={rows}", "output=new")
    assert_as_frozen(found, name)


@pytest.mark.parametrize("form", ["{}", "runs:/{}/model"])
def test_a_model_is_found_by_its_run_although_the_store_was_moved(project, form, monkeypatch):
    import mlflow.pyfunc

    run_id = json.loads(Path("models.json").read_text())["label_svm"]["run_id"]
    model, rows = f"model={form.format(run_id)}", "new_clients.csv"
    found = ssl_exp.run("task=predict", model, f"dataset.path={rows}", "output=new")
    assert_as_frozen(found, "label_svm")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{project}/mlruns/mlflow.db")
    loaded = mlflow.pyfunc.load_model(f"runs:/{run_id}/model")
    assert_as_frozen(loaded.predict(pd.read_csv(rows, dtype=str)), "label_svm")


def test_new_runs_stay_within_the_moved_store(project):
    (run_id,) = ssl_exp.run("dataset=digits")["run_id"]
    assert Path(f"mlruns/artifacts/{run_id}/artifacts/model/MLmodel").is_file()
    with closing(sqlite3.connect("mlruns/mlflow.db")) as connection:
        assert not [line for line in connection.iterdump() if "/srv/project" in line]


def test_mlflow_loads_a_model(project):
    import mlflow.pyfunc

    folder, rows = stored_model("label")
    model = mlflow.pyfunc.load_model(folder)
    assert_as_frozen(model.predict(pd.read_csv(rows, dtype=str)), "label")


def test_the_store_has_its_runs_and_trials_and_gives_a_report(project):
    results = open_store({"uri": None, "experiment": "ssl_exp"}, create=False).results()
    kinds = results["tags.ssl_exp.kind"].value_counts().to_dict()
    assert kinds == {"run": 9, "trial": 8, "label": 5}
    ssl_exp.run("task=report", "output=report")
    assert "labelprop" in (project / "report" / "report.html").read_text()


@pytest.mark.parametrize("method", ["l2tsvm", "labelprop"])
def test_a_run_is_repeated_with_its_settings_and_its_rows(project, method):
    runs = open_store({"uri": None, "experiment": "ssl_exp"}, create=False).results()
    first = runs[(runs["params.ssl_method"] == method) & (runs["params.seed"] == "1")].iloc[0]
    again = ssl_exp.run("task=repeat", f"run={first['run_id']}").iloc[0]
    for name in ("ssl_method", "classifier", "fraction", "seed", "dataset.path", "classifier.C"):
        assert str(again[name]) == first[f"params.{name}"]
    for name in ("n_labeled", "n_train", "n_test"):
        assert again[name] == first[f"metrics.{name}"]


def test_the_studies_have_their_trials(project):
    journals = sorted(Path("mlruns/studies").glob("*.log"))
    assert len(journals) == 2
    for journal in journals:
        storage = JournalStorage(JournalFileBackend(str(journal)))
        assert len(optuna.load_study(study_name=journal.stem, storage=storage).trials) == 4


def test_the_answers_and_the_unread_batch_reach_their_rows(project):
    typed = pd.concat(pd.read_csv(f"out/{name}.csv") for name in ("answers", "to_label"))
    answers = typed.set_index("row")["subscribed"].dropna().drop([505, 323])  # two are "?"
    (result,) = ssl_exp.run(
        "task=label", "dataset.path=clients.csv", "dataset.target=subscribed", "output=out"
    ).to_dict("records")
    labeled = pd.read_csv("out/labeled.csv").iloc[answers.index - 1]
    assert list(labeled["predicted_label"]) == list(answers)
    assert set(labeled["label_source"]) == {"given"}
    assert (result["n_labeled"], result["n_queried"]) == (116, 12)
