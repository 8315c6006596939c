import csv
import random

import pandas as pd
import pytest

from ssl_exp.io.spreadsheet import escape_cell, unescape_cell, write_csv


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", " =1", "-x"])
def test_a_formula_is_escaped(text):
    assert escape_cell(text) == "'" + text


@pytest.mark.parametrize("cell", ["-5", "+1", "-1.5e-3", "-0,5", "-", "a=b", "'tis", "", -5, None])
def test_numbers_and_plain_text_stay(cell):
    assert escape_cell(cell) == cell
    assert unescape_cell(cell) == cell


def test_any_text_comes_back():
    rng = random.Random(0)
    for _ in range(5000):
        text = "".join(rng.choices("'=+-@ \t5a.", k=rng.randrange(5)))
        assert unescape_cell(escape_cell(text)) == text


def test_a_file_has_its_cells_and_names_escaped(tmp_path):
    table = pd.DataFrame({"=name": ["=1+1", "é\r=2", None], "n": [-5, 1, 2]})
    table["kind"] = pd.Categorical(["@a", "-5", "@a"])
    write_csv(table, tmp_path / "table.csv")
    with (tmp_path / "table.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [
            ["'=name", "n", "kind"],
            ["'=1+1", "-5", "'@a"],
            ["é\r=2", "1", "-5"],
            ["", "2", "'@a"],
        ]
    assert table.iloc[0, 0] == "=1+1"
