import re
import shutil
import subprocess
import sys

import pytest
import yaml

import ssl_exp
from ssl_exp.errors import InputError

FIRST = ["-m", "ssl_method=l2tsvm,labelprop", "fraction=0.05,0.85"]


@pytest.mark.parametrize("dataset", ["digits", "bank"])
def test_the_first_commands_show_progress_and_a_table(workdir, command, logged, data_file, dataset):
    if dataset == "bank":
        data_file("bank-additional.zip")
    done = command(*FIRST, *["dataset=bank"] * (dataset == "bank"))
    assert (done.returncode, done.stderr) == (0, "")
    assert "4/4" in done.stdout
    assert [run.info.status for run in logged()] == ["FINISHED"] * 4
    for run in logged():
        settings = [
            run.data.params[name] for name in ("dataset", "ssl_method", "classifier", "fraction")
        ]
        figures = "{test_f1:.3f} {baseline_f1:.3f} {gain_f1:+.3f}".format(**run.data.metrics)
        assert f"{' '.join(settings)} {figures}" in re.sub(" +", " ", done.stdout)
    assert [path.name for path in workdir.iterdir()] == ["mlruns"]


def test_the_table_shows_whatever_setting_tells_runs_apart(workdir, capsys):
    ssl_exp.run("classifier.C=0.5,2", "seed=0,1")
    assert re.search(r"fraction +classifier\.C .*test F1", capsys.readouterr().out)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("ssl_method=l2svm", "Did you mean 'l2tsvm'"),
        ("task=labels", "Did you mean 'label'"),
        ("fracton=0.5", "Did you mean 'fraction'"),
        ("clasifier=svm", "Did you mean 'classifier'"),
        ("classifier.c=1", "Did you mean 'classifier.C'"),
        ("fraction=0.5,1.5", "below 1, not 1.5"),
        ("fraction=half", "or any number"),
        ("labels=5000", "to 1,257"),
        ("query=random budget=5000", "more than the 1,068"),
        ("query=random budget=2.5", "whole number of rows"),
        ("query=random query.rounds=0", "query.rounds"),
        ("dataset.path=c.csv", "comes with dataset=file"),
        ("ssl_method=null", "Did you mean 'none'"),
        ("answers=out/to_label.csv", "task=label"),
        ("~seed", "seed must be"),
        ("seed=-1", "seed must be"),
        ("workers=0", "workers must be"),
        ("workers=1,2", "cannot be swept"),
        ("rerun=yes", "true or false"),
        ("dataset.hide=biassed", "Did you mean 'biased'"),
        ("classifier.C=-1", "'C' parameter"),
        ("+classifier.depth=3", "depth"),
        ("classifier._target_=no.such.Thing", "cannot be imported"),
        ("ssl_method=labelprop ssl_method.k=0", "k"),
        ("outlier=dbscan outlier.eps=-1", "outlier.eps"),
        ("tune=c tune.trials=0", "tune.trials"),
        ("tune=c classifier.search.C.low=0", "range of classifier.C"),
        ("tune=c +classifier.search.depth={low:1,high:3}", "depth"),
        ("seed=${nothing}", "nothing"),
        ("seed", "key=value"),
        ("--sweep", "--help"),
        ("--config-dir nowhere", "no folder"),
    ],
)
def test_a_mistake_is_named_before_any_work(tmp_path, monkeypatch, overrides, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=re.escape(message)):
        ssl_exp.run(*overrides.split())
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("mistake", ["ssl_method=l2svm", "fraction=1.5", "seed=0,1"])
def test_a_mistake_is_one_line_and_loads_no_heavy_library(tmp_path, mistake):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "ssl_exp", mistake],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    message = [line for line in done.stderr.splitlines() if not line.startswith("import time:")]
    assert done.returncode == 2
    assert len(message) == 1
    assert not re.search(r"\| +(mlflow|sklearn|numpy)\n", done.stderr)


def test_hydras_flags_work(tmp_path, command):
    assert "l2tsvm" in command("--help", cwd=tmp_path).stdout
    (tmp_path / "mine/classifier").mkdir(parents=True)
    (tmp_path / "mine/classifier/bayes.yaml").write_text("_target_: sklearn.naive_bayes.GaussianNB")
    shown = command(
        "--config-dir", "mine", "classifier=bayes", "--cfg", "job", "--resolve", cwd=tmp_path
    )
    assert yaml.safe_load(shown.stdout)["classifier"] == {
        "_target_": "sklearn.naive_bayes.GaussianNB"
    }
    shutil.rmtree(tmp_path / "mine")
    assert not list(tmp_path.iterdir())


def test_a_script_without_a_main_guard_may_use_workers_and_its_own_classes(workdir):
    (workdir / "script.py").write_text(
        "import ssl_exp\n"
        "from sklearn.naive_bayes import GaussianNB\n"
        "class Mine(GaussianNB): pass\n"
        "own = ['classifier=tree', '~classifier.class_weight', '~classifier.max_depth', \n"
        "  'classifier._target_=__main__.Mine']\n"
        "for extra in ([], own):\n"
        "    print('RESULT', *ssl_exp.run('seed=0,1', 'workers=2', *extra)['status'])\n"
    )
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    assert done.stdout.count("RESULT FINISHED FINISHED") == 2, done.stderr


@pytest.mark.parametrize(
    "mistake", ["tracking.uri=http://me:hush@127.0.0.1,b", "tracking.uri=me:hush@127.0.0.1"]
)
def test_an_error_does_not_show_a_password(tmp_path, command, mistake):
    message = command(mistake, cwd=tmp_path).stderr
    assert "me:***@" in message
    assert "hush" not in message
