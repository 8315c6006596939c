import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ssl_exp
from ssl_exp.errors import InputError

DOCS = Path(__file__).parents[2] / "docs"
QUICK = ("task=label", "ssl_method=l2tsvm", "classifier=svm", "output=out", "budget=10")
SAMPLE = ("dataset.path=docs/sample/clients.csv", "dataset.target=subscribed")


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return tmp_path_factory.mktemp("store") / "mlflow.db"


@pytest.fixture(autouse=True)
def in_a_folder_with_the_sample(tmp_path, monkeypatch, store):
    shutil.copytree(DOCS / "sample", tmp_path / "docs" / "sample")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{store}")


def typed(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def commands(page):
    text = (DOCS / page).read_text("utf-8").replace("\\\n", " ")
    return [shlex.split(line) for line in re.findall(r"^python -m ssl_exp (.*)", text, re.M)]


def test_the_walk_through():
    first, second, predict = commands("labeling.md")
    table = typed("docs/sample/clients.csv")
    given = table["subscribed"] != ""

    ssl_exp.run(*first)
    labeled, batch = typed("out/labeled.csv"), typed("out/to_label.csv")
    pd.testing.assert_frame_equal(labeled.iloc[:, : table.shape[1]], table)
    assert list(labeled["predicted_label"][given]) == list(table["subscribed"][given])
    assert list(labeled["label_source"]) == list(np.where(given, "given", "inferred"))
    assert labeled["confidence"].astype(float).between(0, 1).all()
    rows = batch["row"].astype(int).to_numpy() - 1
    assert len(set(rows)) == 50 and not given[rows].any() and set(batch["subscribed"]) == {""}
    assert list(batch["client_id"]) == list(table["client_id"][rows])

    batch.loc[:29, "subscribed"] = np.where(
        batch["call_minutes"][:30].astype(float) > 6, "yes", "no"
    )
    batch.to_csv("out/to_label.csv", index=False)
    result = ssl_exp.run(*second).iloc[0]
    labeled = typed("out/labeled.csv")
    assert list(labeled["predicted_label"][rows[:30]]) == list(batch["subscribed"][:30])
    assert set(typed("out/to_label.csv")["row"]).isdisjoint(batch["row"][:30])
    assert (result["n_labeled"], result["n_queried"], result["n_validated"]) == (130, 24, 106)
    assert 0 < result["expected_f1_low"] < result["expected_f1"] < result["expected_f1_high"]
    assert result["expected_f1"] > 0.6
    page = Path("out/report.html").read_text("utf-8")
    assert f"{result['expected_f1']:.2f} (95% interval" in page and "call_minutes" in page

    predict = [word.replace("RUN_ID", result["run_id"]) for word in predict]
    ssl_exp.run(*predict)
    predictions = typed("new/predictions.csv")
    pd.testing.assert_frame_equal(predictions.iloc[:, :-2], typed("docs/sample/new_clients.csv"))

    again = ssl_exp.run(*predict, "dataset.path=out/labeled.csv")[
        labeled["label_source"] != "given"
    ]
    assert list(again["predicted_label"]) == list(labeled["predicted_label"][again.index])
    assert list(again["confidence"]) == list(labeled["confidence"][again.index].astype(float))


def test_awkward_names_are_typed_as_the_manual_shows():
    names = {"subscribed": "l'été, ${x}", "age": "a, b", "job": "c d"}
    typed("docs/sample/clients.csv").rename(columns=names).to_csv(
        "mes données (1).csv", index=False
    )
    arguments = [
        "dataset.path=mes données (1).csv",
        r'''dataset.target="l'été, \${x}"''',
        "dataset.drop=['a, b','c d']",
    ]
    (result,) = ssl_exp.run(*arguments, *QUICK).to_dict("records")
    assert result["dataset.drop"] == ["a, b", "c d"]
    assert list(typed("out/to_label.csv"))[1] == "l'été, ${x}"


def test_users_text_stays_text_and_their_columns_are_kept():
    names = {"subscribed": "=<b>y", "age": "row", "calls": "confidence"}
    table = typed("docs/sample/clients.csv").rename(columns=names)
    table.replace({"yes": "@<script>", "student": "=1+1"}).to_csv("table.csv", index=False)
    arguments = (*QUICK, "dataset.path=table.csv", "dataset.target=8")
    ssl_exp.run(*arguments)
    labeled = typed("out/labeled.csv")
    assert set(labeled["predicted_label"]) == {"no", "'@<script>"} and "'=1+1" in set(
        labeled["job"]
    )
    assert list(labeled["confidence (input)"]) == list(table["confidence"])
    page = Path("out/report.html").read_text("utf-8")
    assert "@&lt;script&gt;" in page and "<script>" not in page and "<b>y" not in page
    batch = typed("out/to_label.csv").assign(**{"'=<b>y": "'@<script>"})
    batch.to_csv("out/to_label.csv", index=False)
    Path("out/labeled.csv").write_text("typed in the wrong file")
    assert ssl_exp.run(*arguments)["n_labeled"][0] == 110
    assert Path("out/earlier/labeled-1.csv").read_text() == "typed in the wrong file"


def test_rows_that_a_method_cannot_reach_are_abstentions():
    x = np.concatenate([np.arange(40) / 40, 9 + np.arange(40) / 40])
    pd.DataFrame({"x": x, "y": ["a", *[""] * 38, "b", *[""] * 40]}).to_csv("table.csv", index=False)
    settings = ("dataset.path=table.csv", "dataset.target=y", "ssl_method=harmonic", "budget=500")
    assert "expected_f1" not in ssl_exp.run(*QUICK[:1], *QUICK[2:4], *settings)
    labeled = typed("out/labeled.csv")
    assert set(labeled["label_source"][1:39]) == {"inferred"}
    assert labeled.iloc[40:, 2:5].drop_duplicates().to_numpy().tolist() == [["", "", "abstained"]]
    assert len(typed("out/to_label.csv")) == 78


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["dataset.target=subscribd"], "Did you mean 'subscribed'"),
        (["dataset.target=balance"], "continuous"),
        (["dataset.path=out/labeled.csv"], "would overwrite the input"),
        (["output=docs/sample/clients.csv"], "would overwrite the input"),
        (["output=out/labeled.csv/deeper"], "not a folder"),
        (["output=null"], "output=FOLDER"),
        (["answers=nowhere.csv"], "no file nowhere.csv"),
        (["classifier.C=-1"], "classifier"),
    ],
)
def test_an_error_overwrites_nothing(overrides, message):
    Path("out").mkdir()
    shutil.copy("docs/sample/clients.csv", "out/labeled.csv")
    with pytest.raises(InputError, match=message):
        ssl_exp.run(*QUICK, *SAMPLE, *overrides)
    assert [path.name for path in Path("out").glob("[!.]*")] == ["labeled.csv"]
    assert Path("out/labeled.csv").read_bytes() == Path("docs/sample/clients.csv").read_bytes()


def test_a_runs_model_predicts_and_blank_rows_are_never_test_rows():
    run = ssl_exp.run("dataset=file", *SAMPLE, "fraction=0.5").iloc[0]
    assert (run["n_test"], run["n_train"]) == (30, 570)
    predict = ("task=predict", "output=new", "dataset.path=new.csv", f"model={run['run_id']}")
    new = typed("docs/sample/new_clients.csv")
    new.to_csv("new.csv", index=False)
    expected = ssl_exp.run(*predict)["confidence"]
    german = new.replace(r"\.", ",", regex=True).replace(
        r"(\d+)-(\d+)-(\d+)", r"\3.\2.\1", regex=True
    )
    german.iloc[:, ::-1].rename(columns=str.upper).to_csv("new.csv", sep=";", index=False)
    assert list(ssl_exp.run(*predict)["confidence"]) == list(expected)
    new.drop(columns="calls").to_csv("new.csv", index=False)
    with pytest.raises(InputError, match="lacks: 'calls'"):
        ssl_exp.run(*predict)
    with pytest.raises(InputError, match=f"no run {'1' * 32}"):
        ssl_exp.run(*predict[:-1], f"model={'1' * 32}")


def test_undecided_rows_are_not_asked_again_but_may_be_answered_later():
    ssl_exp.run(*QUICK, *SAMPLE)
    first = typed("out/to_label.csv")
    first.assign(subscribed="?").to_csv("out/to_label.csv", index=False)
    for _ in range(2):
        ssl_exp.run(*QUICK, *SAMPLE)
        assert set(typed("out/to_label.csv")["row"]).isdisjoint(first["row"])
    first[:1].assign(subscribed="yes").to_csv("late.csv", index=False)
    ssl_exp.run(*QUICK, *SAMPLE, "answers=late.csv")
    assert list(typed("out/answers.csv")["subscribed"]) == ["yes"] + ["?"] * 9


def test_an_edited_output_is_copied_before_it_is_replaced_and_new_categories_are_named(capsys):
    ssl_exp.run(*QUICK, *SAMPLE)
    edited = Path("out/labeled.csv").read_bytes() + b"my remark\n"
    Path("out/labeled.csv").write_bytes(edited)
    Path("out/report.html").touch()
    for _ in range(2):
        run_id = ssl_exp.run(*QUICK, *SAMPLE)["run_id"][0]
    assert [path.read_bytes() for path in Path("out/earlier").glob("labeled*")] == [edited]

    typed("docs/sample/new_clients.csv").assign(has_loan="yes").to_csv("new.csv", index=False)
    ssl_exp.run("task=predict", f"model={run_id}", "dataset.path=new.csv", "output=new")
    assert (
        "'has_loan': 20 of 20 rows have a value that the model never saw" in capsys.readouterr().out
    )


def test_a_report_overwrites_neither_the_runs_table_nor_another_file():
    shutil.copy("docs/sample/clients.csv", "results.csv")
    table = ("dataset=file", "dataset.path=results.csv", "dataset.target=subscribed")
    ssl_exp.run(*table, "fraction=0.4,0.5", "tracking.experiment=own")
    with pytest.raises(InputError, match="would overwrite the input"):
        ssl_exp.run("task=report", "output=.", "tracking.experiment=own")
    shutil.copy("results.csv", "docs")
    ssl_exp.run("task=report", "output=docs", "tracking.experiment=own")
    assert Path("docs/earlier/results-1.csv").read_bytes() == Path("results.csv").read_bytes()
