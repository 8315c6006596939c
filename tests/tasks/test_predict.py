from pathlib import Path

import pandas as pd
import pytest

import ssl_exp
from ssl_exp.errors import InputError

CLIENTS, NEW = (
    Path(__file__).parents[2] / "docs" / "sample" / name
    for name in ("clients.csv", "new_clients.csv")
)
TABLE = ("dataset=file", f"dataset.path={CLIENTS}", "dataset.target=subscribed", "fraction=0.3")
RESULTS = ["predicted_label", "confidence"]


def test_a_dataframe_gets_the_predictions_of_its_file(workdir):
    predict = ("task=predict", f"model={ssl_exp.run(*TABLE)['run_id'].item()}")
    expected = ssl_exp.run(*predict, f"dataset.path={NEW}", "output=file")
    table = pd.read_csv(NEW).assign(confidence="mine")
    table[7], table.index = 0, ["same"] * len(table)
    before = table.copy()
    found = ssl_exp.run(*predict, table=table)
    assert found[RESULTS].to_numpy().tolist() == expected[RESULTS].to_numpy().tolist()
    assert found.drop(columns=RESULTS).equals(
        before.rename(columns={"confidence": "confidence (input)"})
    )
    assert table.equals(before)
    assert {path.name for path in workdir.iterdir()} == {"mlruns", "file"}
    ssl_exp.run(*predict, "output=frame", table=table)
    assert list(pd.read_csv("frame/predictions.csv")["confidence"]) == list(found["confidence"])


def test_a_run_without_a_model_says_how_to_get_one(workdir):
    run_id = ssl_exp.run(*TABLE, "seed=0,1")["run_id"][0]
    with pytest.raises(InputError, match="task=repeat"):
        ssl_exp.run("task=predict", f"model={run_id}", f"dataset.path={NEW}", "output=new")


def test_many_classes_are_counted_and_a_runs_uri_names_its_model(workdir, capsys):
    table = pd.DataFrame({"x": [row / 7 for row in range(240)], "y": sorted("abcdefghijkl" * 20)})
    settings = ["dataset.target=y", "ssl_method=none", "classifier=tree", "fraction=0"]
    run_id = ssl_exp.run(*settings, "classifier.max_depth=null", table=table)["run_id"][0]
    ssl_exp.run("task=predict", f"model=runs:/{run_id}", table=table)
    line = capsys.readouterr().out.splitlines()[-1]
    assert line.endswith(", ... (12 classes).")
    assert line.count("'") == 20
