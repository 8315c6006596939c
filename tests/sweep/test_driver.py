import json
import sys
from collections import Counter

import pandas as pd
import pytest
import yaml
from mlflow import MlflowClient

import ssl_exp
from ssl_exp.memo import Memory

METRICS = [
    "test_f1",
    "test_precision",
    "test_recall",
    "test_average_precision",
    "test_roc_auc",
    "baseline_f1",
    "baseline_average_precision",
    "gain_f1",
    "gain_average_precision",
    "ceiling_f1",
    "hidden_label_f1",
    "train_label_f1",
    "n_labeled",
    "n_queried",
    "n_outliers",
    "n_abstained",
]


def artifacts(workdir, run_id):
    folder = workdir / "mlruns/artifacts" / run_id / "artifacts"
    return {path.relative_to(folder).as_posix(): path for path in folder.rglob("*")}


def test_a_run_is_logged_whole(workdir, logged):
    results = ssl_exp.run("ssl_method=labelprop", "classifier.C=2.5", "outlier=dbscan", "seed=3")
    (run,) = logged()
    assert run.info.status == "FINISHED"
    assert run.info.run_name == "digits | labelprop > svm | 85% hidden | dbscan | seed 3"
    expected = {
        "dataset": "digits",
        "outlier": "dbscan",
        "ssl_method": "labelprop",
        "query": "none",
    }
    expected |= {
        "budget": "0",
        "classifier": "svm",
        "fraction": "0.85",
        "seed": "3",
        "classifier.C": "2.5",
    }
    assert run.data.params.items() >= expected.items()
    assert {name: run.data.metrics[name] for name in METRICS} == results.loc[0, METRICS].to_dict()
    assert run.data.tags["ssl_exp.version"] == ssl_exp.__version__
    files = artifacts(workdir, run.info.run_id)
    assert yaml.safe_load(files["config.yaml"].read_text())["classifier"]["C"] == 2.5
    assert files["precision_recall.png"].read_bytes().startswith(b"\x89PNG")
    assert "model/MLmodel" in files


def test_the_silhouettes_of_a_clustering_are_stored_once(workdir, logged):
    ssl_exp.run("outlier=dbscan", "outlier.eps=1.2", "fraction=0.5,0.8")
    (run,) = [run for run in logged() if "ssl_exp.silhouette" in run.data.tags]
    profile = json.loads(artifacts(workdir, run.info.run_id)["silhouette.json"].read_text())
    values = [value for cluster in profile["clusters"] for value in cluster]
    assert len(values) == round((1 - profile["noise_share"]) * run.data.metrics["n_train"])
    assert sum(values) / len(values) == pytest.approx(profile["mean"], abs=1e-3)


def test_runs_that_are_the_same_run_once_and_finished_ones_are_skipped(logged, capsys):
    sweep = ["query=none,random", "budget=5,10"]
    assert ssl_exp.run(*sweep, "dry_run=true")["status"].tolist() == ["PLANNED"] * 3
    assert not logged()
    first = ssl_exp.run(*sweep)
    pd.testing.assert_frame_equal(ssl_exp.run(*sweep), first, check_like=True)
    assert "Skipping 3 of 3 runs" in capsys.readouterr().out
    ssl_exp.run(*sweep, "seed=0,1", "dry_run=true")
    assert "6 runs: 3 already done" in capsys.readouterr().out
    assert len(logged()) == 3
    assert set(ssl_exp.run(*sweep, "rerun=true")["run_id"]).isdisjoint(first["run_id"])
    assert len(logged()) == 6


def test_a_single_run_that_a_sweep_finished_gets_its_model_and_plot(workdir, logged):
    run_id = ssl_exp.run("seed=0,1")["run_id"][1]
    assert set(artifacts(workdir, run_id)) == {"config.yaml"}
    assert ssl_exp.run("seed=1")["run_id"][0] == run_id
    assert {"model/MLmodel", "precision_recall.png"} <= set(artifacts(workdir, run_id))
    assert len(logged()) == 2


def test_a_deleted_run_is_run_again(workdir, logged):
    run_id = ssl_exp.run("seed=0,1")["run_id"][0]
    MlflowClient(f"sqlite:///{workdir}/mlruns/mlflow.db").delete_run(run_id)
    assert ssl_exp.run("seed=0,1")["run_id"][0] != run_id


def test_changed_data_or_code_never_gets_an_old_result(workdir, moody):
    rows = "".join(f"{n % 7 + n % 2 / 2},{n % 5},{'ab'[n % 2]}\n" for n in range(60))
    (workdir / "t.csv").write_text("u,v,y\n" + rows)
    sweep = [*moody, "dataset=file", "dataset.path=t.csv", "dataset.target=y", "seed=0,1"]
    try:
        run_ids = [ssl_exp.run(*sweep)["run_id"][0] for _ in range(2)]
        (workdir / "t.csv").write_text("u,v,y\n" + rows.replace("3.5", "3.6", 1))
        run_ids.append(ssl_exp.run(*sweep)["run_id"][0])
        (workdir / "moody.py").write_text((workdir / "moody.py").read_text() + "CHANGED = True\n")
        run_ids.append(ssl_exp.run(*sweep)["run_id"][0])
    finally:
        del sys.modules["moody"]
    assert run_ids[0] == run_ids[1]
    assert len(set(run_ids)) == 3


def test_what_runs_share_is_computed_once(workdir, monkeypatch):
    computed, recall = Counter(), Memory.recall

    def counting(memory, key, compute):
        def counted():
            value = compute()
            computed[type(value).__name__] += 1
            return value

        return recall(memory, key, counted)

    monkeypatch.setattr(Memory, "recall", counting)
    ssl_exp.run("ssl_method=none,l2tsvm,labelprop", "classifier=svm,logreg", "fraction=0.8,0.9")
    assert computed["Encoded"] == 1
    assert computed["Inference"] == 2 * 2
    assert computed["LinearSVC"] == 2 * 2 + 2 + 1  # runs with a method, baselines, the ceiling


def test_rule_7_the_numbers_are_the_same_alone_in_a_sweep_and_with_workers(workdir):
    fixed = ["query=hybrid", "outlier=dbscan"]
    sweep = [*fixed, "ssl_method=l2tsvm,harmonic,ctl_tree", "classifier=perceptron,svm", "seed=0,1"]
    serial = ssl_exp.run(*sweep, "workers=1")[METRICS]
    parallel = ssl_exp.run(*sweep, "workers=2", "rerun=true")[METRICS]
    pd.testing.assert_frame_equal(parallel, serial, check_exact=True)
    alone = ssl_exp.run(*fixed, "ssl_method=ctl_tree", "seed=1", "rerun=true")[METRICS]
    assert alone.iloc[0].tolist() == serial.iloc[-1].tolist()


def test_trials_are_child_runs_and_a_search_is_shared(workdir, logged):
    ssl_exp.run("tune=c", "tune.trials=3", "ssl_method=none,labelprop")
    assert len(list((workdir / "mlruns/studies").glob("*.log"))) == 2
    parents = {run.data.params["ssl_method"]: run for run in logged()}
    children = Counter(trial.data.tags["mlflow.parentRunId"] for trial in logged(kind="trial"))
    assert children == {parents["none"].info.run_id: 3, parents["labelprop"].info.run_id: 6}
    best = parents["none"].data.params["best.classifier.C"]
    assert parents["labelprop"].data.params["best.baseline.classifier.C"] == best
    assert {"tuning/c_history.png", "tuning/c_contour.png"} <= set(
        artifacts(workdir, parents["none"].info.run_id)
    )
