"""An override takes effect as it was meant, or is refused."""

import re
import sys

import pandas as pd
import pytest
import yaml

import ssl_exp
from ssl_exp.config.arguments import read_command_line, request_of
from ssl_exp.errors import InputError


def values(key, *arguments, **options):
    found = [job.config for job in request_of(arguments, **options).jobs]
    for name in key.split("."):
        found = [config[name] for config in found]
    return found


@pytest.fixture
def mine(tmp_path):
    """Write a user's option, and give the arguments that choose it."""

    def write(option, text):
        path = tmp_path / "mine" / f"{option.replace('=', '/')}.yaml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("# @package _global_\n" * option.startswith("experiment") + text)
        return [f"--config-dir={tmp_path / 'mine'}", option]

    return write


def test_fraction_and_budget_are_groups_that_take_any_number(mine):
    assert values("fraction", "fraction=glob(*)") == [0.05, 0.15, 0.4, 0.6, 0.85]
    assert values("budget", "budget=glob(*)") == [0.02, 0.05, 0.1, 0.2]
    assert values("budget", "budget=range(10,30,10)") == [10, 20]
    assert values("fraction", "fraction.value=0.3") == [0.3]
    assert values("output", "fraction=0.3", "output=f${fraction}") == ["f0.3"]
    folder, _ = mine("fraction=low", "value: 0.1")
    mine("fraction=high", "# @package _global_\nfraction: 0.99")
    assert values("fraction", folder, "fraction=low,0.3,high") == [0.1, 0.3, 0.99]
    overlay = mine("experiment=half", "fraction: 0.5")
    assert values("fraction", *overlay) == [0.5]
    assert values("fraction", *overlay, "fraction=low,0.85") == [0.1, 0.85]
    assert values("fraction", *mine("experiment=e", "defaults: [override /fraction: low]")) == [0.1]


def test_the_last_override_wins():
    (job,) = request_of(["-m", "classifier=svm,tree", "classifier=logreg"]).jobs
    assert job.choices["classifier"] == "logreg"
    assert job.config["classifier"]["_target_"].endswith("LogisticRegression")
    assert values("seed", "seed=1", "seed=2,3") == [2, 3]
    assert values("dataset.path", "dataset=file", "dataset={path:a},{path:b}") == ["a", "b"]


def test_a_defaults_list_may_depend_on_a_swept_option(mine):
    mine("extra=tree", "# @package _global_\nseed: 7")
    text = "# @package _global_\ndefaults:\n- digits@dataset\n- optional /extra: ${classifier}"
    dataset = mine("dataset=own", text)
    assert values("seed", *dataset, "classifier=svm,tree") == [0, 7]


@pytest.mark.parametrize(
    ("key", "typed", "expected"),
    [
        ("output", "2027_01_02", ["2027_01_02"]),
        ("output", "2027,true,null", ["2027", "true", None]),
        ("model", "12e45678", ["12e45678"]),
        ("tracking.experiment", "1.10", ["1.10"]),
        ("dataset.path", r"\\server\share\a.csv", [r"\\server\share\a.csv"]),
        ("dataset.path", "\\\\server\\a (1)\\", ["\\\\server\\a (1)\\"]),
        ("dataset.path", r"C:\a\(b)\c.csv", [r"C:\a\(b)\c.csv"]),
        ("dataset.path", r"\\s\été.csv,l'été.csv,'a,b'", [r"\\s\été.csv", "l'été.csv", "a,b"]),
        ("dataset.path", "é${seed}.csv", ["é0.csv"]),
        ("dataset.target", "choice(1.10,3,-1)", ["1.10", 3, -1]),
        ("dataset.drop", "[1_0,âge,'a, b',2]", [["1_0", "âge", "a, b", 2]]),
    ],
)
def test_names_and_paths_stay_as_typed(key, typed, expected):
    request = request_of(["dataset=file", f"{key}={typed}"])
    assert values(key, *request.overrides) == expected
    assert [values(key, *job.overrides)[0] for job in request.jobs] == expected


def test_a_variable_that_holds_a_number_gives_one_except_to_a_name(monkeypatch):
    monkeypatch.setenv("S", "3")
    overrides = ["seed=${oc.env:S}", "output=${oc.env:S}", "fraction=${oc.env:UNSET,0.5}"]
    config = request_of([*overrides, "classifier.C=${seed}"]).single()
    assert (config["seed"], config["output"], config["fraction"]) == (3, "3", 0.5)
    assert config["classifier"]["C"] == 3


def test_one_kind_of_range_replaces_the_other():
    assert values("classifier.search.C", "+classifier.search.C={choices:[1,2]}") == [
        {"choices": [1, 2]}
    ]
    wide = ["classifier=logreg", "+classifier.search.l1_ratio={low:0.0,high:1.0}"]
    assert values("classifier.search.l1_ratio", *wide) == [{"low": 0, "high": 1}]


@pytest.mark.parametrize("typed", ["0,1", '"0,1"', "'range(2)'"])
def test_the_sweepers_params_may_be_given_as_overrides(typed):
    assert values("seed", "-m", f"+hydra.sweeper.params.seed={typed}") == [0, 1]
    assert values("seed", "-m", "seed=5", f"+hydra.sweeper.params.seed={typed}") == [5]


def test_hydras_mode_takes_effect(mine):
    sweep = "hydra: {mode: MULTIRUN, sweeper: {params: {seed: '1,2'}}}"
    assert len(read_command_line(mine("experiment=e", sweep)).jobs) == 2
    assert len(read_command_line(["hydra.mode=MULTIRUN", "seed=1,2"]).jobs) == 2


def test_what_always_holds_may_be_asked_of_hydra():
    usual = ["hydra.job.chdir=false", "hydra.output_subdir=null", "hydra/job_logging=disabled"]
    assert values("seed", *usual, "hydra/launcher=basic") == [0]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("+sead=3", "Did you mean 'seed'"),
        ("++fractoin=0.5", "Did you mean 'fraction'"),
        ("+tracking.name=a", "Nothing reads"),
        ("+tune.trails=3", "Did you mean 'tune.trials'"),
        ("+hints.l2tsvn.lam=1", "Nothing reads"),
        ("ssl_method=none +ssl_method.k=3", "Nothing reads"),
        ("+precision=0.9", "Nothing reads"),
        ("port=5000", "comes with task=annotate or task=ui"),
        ("query=random +query.search.rounds={low:1,high:3}", "searches only"),
        ("dataset=file +dataset.nonsense=1", "Nothing reads"),
        ("dataset=file dataset.path=a.csv +dataset.id=1", "dataset.id"),
        ("hydra.run.dir=x", "hydra.run.dir would have no effect"),
        ("hydra.job.chdir=true", "no effect"),
        ("+hydra.job.env_set.A=b", "no effect"),
        ("+hydra.callbacks.a._target_=b.C", "no effect"),
        ("hydra.sweeper.max_batch_size=2", "no effect"),
        ("hydra/launcher=joblib", "workers="),
        ("hydra.launcher.n_jobs=2", "hydra.launcher.n_jobs"),
        ("hydra.sweeper.n_trials=2", "with hydra/sweeper=optuna"),
        ("hydra.verbose=true,false", "cannot be swept"),
        ("-m hydra.mode=RUN", "hydra.mode is RUN"),
        ("tracking.experiment=???", "tracking.experiment must be given"),
        ("classifier.search.C.low=???", "must be given"),
        ("tune=c ssl_method.search=3", "ssl_method.search.<setting> must be"),
        ("tune=c classifier.search.C=3", "classifier.search.C must be"),
        ("tune=birch tune.n_clusters=3", "tune.n_clusters must be"),
        ("tune.searches=dbscan", "tune.searches=[dbscan]"),
        ("tracking=a", "tracking.uri="),
        ("classifier.C=interval(1,2)", "hydra/sweeper=optuna"),
        ("seed=range(1000) labels=range(20,120) classifier.C=range(1,101)", "10,000,000 comb"),
        ("seed=range(10000000000)", "the limit is 500,000"),
        ("-m experiment=thesis seed=range(1000)", "7,040,000 comb"),
        ("task=label dry_run=no", "true or false"),
        ("+classifier._baseline_={C:3}", "a whole classifier"),
        ("+ssl_method._baseline_={_target_:sklearn.svm.SVC}", "a whole classifier"),
        ("task=label classifier=svm tune=c +classifier.search.D={low:1,high:2}", "'D'"),
        ("task=label +dataset.nonsense=1", "Nothing reads"),
        ("task=predict dry_run=no", "true or false"),
        ("task=report dry_run=true", "is for task=run"),
        ("task=report workers=0", "workers must be"),
        ("task=ui model=abc", "is for task=predict"),
    ],
)
def test_what_would_be_ignored_is_refused(tmp_path, monkeypatch, overrides, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=re.escape(message)):
        ssl_exp.run(*overrides.split())
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sead: 3", "Did you mean 'seed'"),
        ("hydra: {run: {dir: x}}", "no effect"),
        ("hydra: {sweeper: {params: {sead: '1,2'}}}", "Did you mean 'seed'"),
    ],
)
def test_the_same_holds_in_a_users_file(mine, text, message):
    with pytest.raises(InputError, match=message):
        values("seed", "-m", *mine("experiment=e", text))


def test_an_added_key_that_something_reads_is_allowed(mine):
    assert values("seed", "+n=1,2", "seed=${n}") == [1, 2]
    assert values("ssl_method.lam", "+hints.l2tsvm.lam=2") == [2]
    assert values("seed", *mine("experiment=e", "n: {a: 4}\nseed: ${n.a}\nhints: {x: 1}")) == [4]


def test_a_config_is_shown_as_it_will_be_used(capsys, monkeypatch):
    typed = ["dataset=file", "dataset.path=données.csv", "fraction=0.3"]
    assert read_command_line([*typed, "--cfg", "job"]) is None
    shown = yaml.safe_load(capsys.readouterr().out)
    assert (shown["dataset"]["path"], shown["fraction"]) == ("données.csv", 0.3)
    read_command_line(["--cfg", "job", "--resolve", "-p", "ssl_method.lam_unlabeled"])
    assert yaml.safe_load(capsys.readouterr().out) == 1
    monkeypatch.setattr(sys, "argv", ["ssl-exp"])
    with pytest.raises(SystemExit):
        read_command_line([*typed, "--help"])
    assert "données.csv" in capsys.readouterr().out


def test_a_table_stands_in_for_a_file_and_for_nothing_else(mine):
    table = pd.DataFrame({"a": [1], "y": [0]})
    mine("dataset=own", "defaults: [file, _self_]\npath: t.csv\ndrop: [a]")
    overlay = mine("experiment=e", "defaults: [override /dataset: own]")
    assert values("dataset.drop", *overlay, table=table) == [["a"]]
    assert values("dataset.path", "experiment=thesis", table=table) == [None]
    for overrides, given, message in [
        (["dataset=digits"], table, "brings its own rows"),
        (["dataset.path=t.csv"], table, "stands in for dataset.path"),
        (["task=report"], table, "takes no table="),
        ([], "t.csv", "takes a pandas DataFrame"),
        ([table], None, "goes in table="),
    ]:
        with pytest.raises(InputError, match=message):
            ssl_exp.run(*overrides, table=given)


def test_changing_a_config_leaves_later_ones_alone():
    request_of([]).single()["classifier"]["C"] = 5
    assert values("classifier.C") == [1]
