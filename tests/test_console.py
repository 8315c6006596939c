import io
import sys

import pytest

from ssl_exp import console
from ssl_exp.console import Console


@pytest.mark.parametrize("is_terminal", [False, True])
def test_a_letter_that_the_terminal_lacks_is_escaped(monkeypatch, is_terminal):
    out = io.TextIOWrapper(io.BytesIO(), "cp1252")
    out.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stdout", out)
    shown = Console()
    with shown.working("Learning"), shown.progress(2) as advance:
        shown.say("café błąd")
        shown.table(["błąd"], [["błąd"]], numbers=0)
        advance(2)
    text = out.buffer.getvalue().decode("cp1252")
    assert "café" in text
    assert text.count(r"b\u0142\u0105d") == 3


def test_redirected_output_gets_a_line_now_and_then(monkeypatch, eventually):
    monkeypatch.setattr(console, "PROGRESS_SECONDS", 0.01)
    monkeypatch.setattr(sys, "stdout", out := io.StringIO())
    with Console().progress(2000) as advance:
        advance(1500)
        eventually(lambda: "1,500 of 2,000 runs: 0:00:0" in out.getvalue())
    with Console().working("Learning"):
        eventually(lambda: "Learning: 0:00:0" in out.getvalue())


def test_a_quick_step_prints_nothing(capsys):
    with Console().working("Learning"):
        pass
    assert capsys.readouterr().out == ""
