import shlex

import pandas as pd
import pytest

import ssl_exp
from ssl_exp.config.request import Request
from ssl_exp.errors import InputError
from ssl_exp.tasks import perform

STORE = "tracking.experiment=mine"


def test_the_printed_command_turns_no_verdict_into_a_verdict(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    ssl_exp.run(STORE, "ssl_method=none,l2tsvm", "workers=1")
    capsys.readouterr()
    perform(Request(("task=report", STORE)))
    printed = capsys.readouterr().out
    assert printed.startswith("Too few seeds")
    assert (tmp_path / "report" / "report.html").is_file()

    [command] = [line for line in printed.splitlines() if "ssl-exp -m" in line]
    runs = ssl_exp.run(*shlex.split(command)[2:], "workers=1")
    perform(Request(("task=report", STORE, "output=out")))
    assert len(pd.read_csv("out/results.csv")) == 20
    verdict = pd.read_csv("out/verdicts.csv").set_index("ssl_method").loc["l2tsvm"]
    assert verdict["seeds"] == 10
    assert verdict["verdict"] != "no verdict"
    gains = runs.loc[runs["ssl_method"] == "l2tsvm", "gain_f1"]
    assert verdict["gain_f1"] == pytest.approx(gains.mean())

    with pytest.raises(InputError, match="not a folder that can be written to"):
        perform(Request(("task=report", STORE, "output=out/results.csv")))
