import random
import shutil
from pathlib import Path

import pandas as pd
import pytest

import ssl_exp
from ssl_exp.config.pinning import spelled
from ssl_exp.config.request import Request
from ssl_exp.errors import InputError

CLIENTS = Path(__file__).parents[2] / "docs" / "sample" / "clients.csv"
TABLE = ("dataset=file", f"dataset.path={CLIENTS}", "dataset.target=subscribed", "fraction=0.4")


def repeat(run_id, *more, **options):
    return ssl_exp.run("task=repeat", f"run={run_id}", *more, **options).iloc[0]


def assert_repeats(again, first, but=()):
    assert again["run_id"] != first["run_id"]
    same = first.dropna().index.difference(["run_id", "seconds", *but]).intersection(again.index)
    assert {"test_f1", "classifier", "seed"} <= set(same)
    assert again[same].to_dict() == first[same].to_dict()


def test_a_run_is_repeated_elsewhere_although_defaults_have_changed(
    workdir, tmp_path_factory, monkeypatch, capsys
):
    option = workdir / "mine" / "classifier" / "own.yaml"
    option.parent.mkdir(parents=True)
    target = "_target_: sklearn.linear_model.LogisticRegression\n"
    option.write_text(target + "C: ${oc.decode:${oc.env:STRENGTH,1.0}}\ntol: 0.1\n")
    monkeypatch.setenv("STRENGTH", "0.05")
    first = ssl_exp.run(
        *(*TABLE, "classifier=own", "+classifier.class_weight={0:1,1:3}", "~classifier.tol"),
        *("seed=3,4", "dataset.drop=[age]", "tracking.experiment=1.10", "--config-dir=mine"),
    ).iloc[1]

    monkeypatch.delenv("STRENGTH")
    option.write_text(option.read_text() + "fit_intercept: false\n")
    elsewhere = shutil.copytree(workdir, tmp_path_factory.mktemp("other") / "project")
    monkeypatch.chdir(elsewhere)
    shutil.copy(CLIENTS, "moved.csv")
    with pytest.raises(InputError, match="--config-dir"):
        repeat(first["run_id"])
    again = repeat(first["run_id"], "dataset.path=moved.csv", "--config-dir=mine")
    assert_repeats(again, first, but=["dataset.path"])
    assert "classifier.tol" not in again
    assert "classifier.fit_intercept" not in again
    assert "metrics are the same" in capsys.readouterr().out
    assert (elsewhere / "mlruns/artifacts" / again["run_id"] / "artifacts/model").is_dir()

    pd.read_csv(CLIENTS).head(500).to_csv("moved.csv", index=False)
    repeat(first["run_id"], "dataset.path=moved.csv", "--config-dir=mine")
    assert "That run had other data." in " ".join(capsys.readouterr().out.split())


def test_one_run_of_an_overlays_sweep_is_repeated_alone(workdir):
    fixed = "outlier=none query=hybrid budget=10 fraction=0.6 ssl_method=labelprop classifier=tree"
    first = ssl_exp.run("-m", "experiment=thesis", "dataset=digits", *fixed.split()).iloc[0]
    assert_repeats(repeat(first["run_id"]), first)


def test_a_record_alone_does_not_choose_the_code_that_runs(workdir, monkeypatch):
    (workdir / "homemade.py").write_text(
        "from sklearn.svm import LinearSVC\nclass Svm(LinearSVC): pass\n"
    )
    first = ssl_exp.run(*TABLE, "classifier._target_=homemade.Svm").iloc[0]
    with pytest.raises(InputError, match=r"SSL_EXP_TRUSTED_TYPES=homemade\.Svm"):
        repeat(first["run_id"])
    monkeypatch.setenv("SSL_EXP_TRUSTED_TYPES", "homemade.Svm")
    assert_repeats(repeat(first["run_id"]), first)


def test_what_cannot_be_repeated_is_named(workdir, logged):
    (run_id,) = ssl_exp.run(*TABLE, "tune=c", "tune.trials=2")["run_id"]
    trial = logged(kind="trial")[0].info.run_id
    for wrong, message in [
        (trial, f"trial of run={run_id}"),
        ("f" * 32, "no run"),
        ("x", "no run"),
    ]:
        with pytest.raises(InputError, match=message):
            repeat(wrong)


def test_any_value_is_spelled_so_that_it_is_read_back():
    rng = random.Random(0)
    pieces = [*"\\'\",[]{}()=: é$a1", "${x}", "null", "1.10"]
    texts = ["".join(rng.choices(pieces, k=rng.randrange(5))) for _ in range(60)]
    values = [*texts, None, True, 1e-5, 2.0, [1, "a,b", [None]], {0: 1.5, "a b": {"c": ["é"]}}]
    overrides = [f"+classifier.v{n}={spelled(value)}" for n, value in enumerate(values)]
    classifier = Request(tuple(overrides)).single()["classifier"]
    assert [classifier[f"v{n}"] for n in range(len(values))] == values
    for text in texts[:20]:
        assert Request((f"output={spelled(text)}",)).single()["output"] == text
