"""`hydra/sweeper=optuna`."""

import re
import shlex
import shutil
import sys
from collections import Counter

import numpy as np
import optuna
import pandas as pd
import pytest
from optuna.storages.journal import JournalFileBackend, JournalStorage
from sklearn.datasets import make_classification
from sklearn.metrics import log_loss
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB

import ssl_exp
from ssl_exp.config.arguments import request_of
from ssl_exp.errors import InputError
from ssl_exp.learning.labels import Labels
from ssl_exp.learning.validation import folds_of
from ssl_exp.sweep import records
from ssl_exp.sweep.worker import Worker

OPTUNA = ["-m", "hydra/sweeper=optuna"]
LOG_C = "classifier.C=tag(log,interval(0.001,100))"


@pytest.fixture(autouse=True)
def without_plots(request, monkeypatch):
    """They take longer than the searches, so one test draws them."""
    if "child_runs" not in request.node.name:
        monkeypatch.setattr(records, "_plots", lambda search: {})


def search(n_trials, *overrides):
    return ssl_exp.run(*OPTUNA, f"hydra.sweeper.n_trials={n_trials}", *overrides)


def studies(folder, kind="optuna"):
    paths = folder.glob(f"studies/{kind}-*.log")
    storages = (JournalStorage(JournalFileBackend(str(path))) for path in paths)
    return [optuna.load_study(study_name=None, storage=storage) for storage in storages]


def trials(folder):
    (study,) = studies(folder)
    return [(trial.params, trial.value) for trial in study.trials]


def test_trials_are_child_runs_and_the_best_is_an_ordinary_run(workdir, logged, capsys):
    keys = ["ssl_method=choice(l2tsvm,labelspread)", "classifier=svm,tree", LOG_C]
    result = search(10, *keys, "ssl_method.k=range(5,30,5)").iloc[0]
    (study,), (parent,), (run,) = studies(workdir / "mlruns"), logged(kind="search"), logged()
    assert study.trials[0].params == {
        "ssl_method": "l2tsvm",
        "classifier": "svm",
        "classifier.C": 1,
    }
    for trial in study.trials:
        assert ("classifier.C" in trial.params) == (trial.params["classifier"] == "svm")
        has_k = trial.params["ssl_method"] == "labelspread"
        assert trial.params.get("ssl_method.k") in ((5, 10, 15, 20, 25) if has_k else [None])
    children, (baseline,) = logged(kind="trial"), studies(workdir / "mlruns", "baseline")
    assert {child.data.tags["mlflow.parentRunId"] for child in children} == {parent.info.run_id}
    assert Counter(child.data.metrics["validation_f1"] for child in children) == Counter(
        trial.value for trial in study.trials + baseline.trials
    )
    assert {key: result[key] for key in study.best_params} == study.best_params
    assert run.data.metrics["test_f1"] == result["test_f1"]

    (command,) = re.findall(r"  ssl-exp (.*)", capsys.readouterr().out)
    assert ssl_exp.run(*shlex.split(command))["run_id"][0] == run.info.run_id
    search(10, *keys, "ssl_method.k=range(5,30,5)")
    assert [len(logged(kind=kind)) for kind in ("run", "search", "trial")] == [1, 1, 20]


def test_the_objective_is_the_metric_on_observed_labels_alone(workdir):
    X, y = make_classification(200, 5, random_state=0)
    roles = np.resize(["labeled", "unlabeled", "test"], len(y))
    observed = roles == "labeled"
    pd.DataFrame({"0": roles}).to_csv("splits.csv", index=False)
    for folder, option, text in (
        ("classifier", "bayes", "_target_: sklearn.naive_bayes.GaussianNB\nvar_smoothing: 0.1"),
        ("metric", "loss", "_target_: sklearn.metrics.log_loss\ngreater_is_better: false"),
    ):
        (workdir / folder).mkdir()
        (workdir / folder / f"{option}.yaml").write_text(text)
    settings = ["--config-dir=.", "classifier=bayes", "metric=loss", "encoder=plain"]
    settings += ["dataset=file", "dataset.target=y", "dataset.positive=1", "dataset.path=t.parquet"]
    settings += ["dataset.splits=splits.csv", "classifier.var_smoothing=interval(0.01,1)"]
    found = {}
    for name, method, labels in (
        ("alone", "none", y),
        ("true", "labelprop", y),
        ("false", "labelprop", np.where(observed, y, 1 - y)),
    ):
        pd.DataFrame(X, columns=list("abcde")).assign(y=labels).to_parquet("t.parquet")
        (workdir / name).mkdir()
        shutil.copy("mlruns/mlflow.db", name)
        more = [f"ssl_method={method}", f"tracking.uri={name}/mlflow.db", "query=random"]
        search(3, *settings, *more)
        found[name] = trials(workdir / name)
    assert found["true"] == found["false"]

    train = roles != "test"
    codes = np.where(observed, y, -1)[train]
    fold_of = np.zeros(len(codes))
    for number, fold in enumerate(folds_of(Labels(codes, codes > 1, 2), 3, seed=0)):
        fold_of[fold] = number
    folds = PredefinedSplit(fold_of[codes >= 0])
    for params, value in found["alone"]:
        model = GaussianNB(var_smoothing=params["classifier.var_smoothing"])
        held_out = cross_val_predict(
            model, X[observed], y[observed], cv=folds, method="predict_proba"
        )
        assert value == pytest.approx(-log_loss(y[observed], held_out), rel=1e-5)


def test_a_stopped_search_resumes_to_the_same_trials_with_any_workers(workdir, monkeypatch):
    scored, validate = [], Worker._validate

    def counting(worker, *arguments):
        scored.append(None)
        if len(scored) == 10:
            raise KeyboardInterrupt
        return validate(worker, *arguments)

    monkeypatch.setattr(Worker, "_validate", counting)
    with pytest.raises(KeyboardInterrupt):
        search(14, LOG_C, "workers=1")
    search(14, LOG_C, "workers=1")
    assert len(scored) == 10 + 6 + 14  # the last are the baseline's
    resumed = trials(workdir / "mlruns")
    search(14, LOG_C, "workers=2", "rerun=true")
    assert trials(workdir / "mlruns") == resumed


def test_keys_that_change_the_labels_get_a_search_each(workdir, capsys):
    results = search(4, "seed=0,1", "classifier.max_depth=range(2,6)", "classifier=tree")
    assert results["seed"].tolist() == [0, 1]
    assert "Each value of seed gets a search" in capsys.readouterr().out
    for study in studies(workdir / "mlruns"):
        assert sorted(t.params["classifier.max_depth"] for t in study.trials) == [2, 3, 4, 5]


def test_a_failed_trial_is_stored_with_its_reason_and_tried_again(workdir, moody, logged):
    keys = [*moody[:2], "ssl_method=none", "classifier=moody,tree,svm", "classifier.C=-1,1"]
    (workdir / "fail-0").touch()
    try:
        assert search(4, *keys)["status"].tolist() == ["FINISHED"]
        errors = [trial.data.tags.get("ssl_exp.error", "") for trial in logged(kind="trial")]
        assert sorted(error[:12] for error in errors) == ["", "", "RuntimeError", "classifier: "]
        assert Counter(trial.info.status for trial in logged(kind="trial"))["FAILED"] == 2
        (workdir / "fail-0").unlink()
        search(4, *keys)
    finally:
        del sys.modules["moody"]
    assert sum(value is None for _, value in trials(workdir / "mlruns")) == 1


def test_an_overlay_may_hold_the_search(tmp_path):
    (tmp_path / "experiment").mkdir()
    (tmp_path / "experiment/e.yaml").write_text(
        "# @package _global_\ndefaults: [override /hydra/sweeper: optuna]\n"
        "hydra: {sweeper: {n_trials: 7, params: {classifier.C: 'int(interval(1,9))', "
        "classifier.class_weight: 'null,{0:1,1:3}'}}}"
    )
    arguments = [f"--config-dir={tmp_path}", "experiment=e"]
    (space,) = request_of(["-m", *arguments]).searches
    assert space.n_trials == 7
    assert space.ranges == {
        "classifier.C": {"low": 1, "high": 9, "log": False},
        "classifier.class_weight": {"choices": [None, "{0:1,1:3}"]},
    }
    job = space.job({"classifier.C": 2, "classifier.class_weight": "{0:1,1:3}"})
    assert job.config["classifier"].items() >= {"C": 2, "class_weight": {0: 1, 1: 3}}.items()
    assert not request_of(arguments).searches


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("seed=0,1", "nothing to search"),
        ("fraction=interval(0.1,0.9)", "cannot be searched"),
        ("+s=range(5) seed=${s} classifier=svm,tree", "changes seed"),
        (f"{LOG_C} tune=c", "Leave it out"),
        (f"{LOG_C} classifier=tree,forest", "no setting 'classifier.C'"),
        (f"{LOG_C} workers=1,2", "cannot be swept"),
        (f"{LOG_C} hydra.sweeper.direction=minimize", "metric="),
        (f"{LOG_C} hydra.sweeper.n_jobs=0", "n_jobs"),
        (f"{LOG_C} labels=4", "two classes need 3 labels"),
        (f"{LOG_C} classifier=svm task=label", "no -m"),
        ("classifier.C=tag(log,interval(0,1))", "above 0"),
        ("classifier.C=tag(lg,interval(1,2))", "only tag"),
        ("classifier.C=tag(log,range(1,20,2))", "step"),
        ("classifier=tree classifier.max_depth=interval(2,10)", "max_depth"),
    ],
)
def test_what_cannot_be_searched_is_refused(workdir, logged, overrides, message):
    with pytest.raises(InputError, match=re.escape(message)):
        search(4, *overrides.split())
    assert not logged()


def test_the_baseline_is_the_best_of_the_same_search_without_a_method(workdir, capsys):
    keys = ["seed=1", "labels=60", "classifier.C=0.01,0.1,3,100"]
    result = search(4, *keys, "ssl_method=labelspread").iloc[0]
    (command,) = re.findall(r"  ssl-exp (.*)", capsys.readouterr().out)
    alone = search(4, *keys, "ssl_method=none").iloc[0]
    assert result["classifier.C"] != alone["classifier.C"]
    assert result["baseline_score"] == alone["test_score"]
    assert ssl_exp.run(*shlex.split(command))["run_id"][0] == result["run_id"]
