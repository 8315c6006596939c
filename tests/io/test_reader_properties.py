"""Seeded random tables: what was written comes back, and damage never ends in a traceback."""

import contextlib
import csv
import gzip
import io
import random

import numpy as np
import pandas as pd
import pytest

from ssl_exp.cells.values import to_dates
from ssl_exp.data.file import load_file
from ssl_exp.errors import InputError
from ssl_exp.io.sheet import Form, read_sheet
from ssl_exp.io.spreadsheet import unescape_cell, write_csv

PIECES = [
    "a",
    "Zü",
    "中",
    "7",
    "0.5",
    " ",
    ",",
    ";",
    "\t",
    "|",
    '"',
    "'",
    "\n",
    "\r\n",
    "\\",
    "#",
    "=",
    "-",
]


def random_rows(rng, pieces=PIECES):
    """A header, and rows whose last cell keeps them from being taken for anything but data."""
    width = rng.randint(1, 4)
    rows = [
        ["".join(rng.choices(pieces, k=rng.randint(0, 4))) for _ in range(width)]
        + [rng.choice("pq")]
        for _ in range(rng.randint(1, 12))
    ]
    return [[f"c{at}" for at in range(width)] + ["y"], *rows]


def written(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def test_any_dialect_gives_the_cells_that_were_written_or_a_question(saved):
    rng, n_questions = random.Random(0), 0
    for _ in range(150):
        rows = random_rows(rng, rng.choice([PIECES, PIECES[:6]]))
        quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        text = written(rows, delimiter=rng.choice(",;\t|"), quoting=quoting)
        content = text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
        path = saved(rng.choice([bytes, gzip.compress])(content))
        try:
            cells = read_sheet(path, Form(), ["y"]).cells
        except InputError as error:
            assert "dataset." in str(error)
            n_questions += 1
        else:
            assert [list(cells), *cells.to_numpy().tolist()] == rows, text
    assert n_questions <= 3


def test_what_is_written_for_a_spreadsheet_comes_back(tmp_path):
    rng = random.Random(0)
    for _ in range(40):
        header, *rows = random_rows(rng)
        write_csv(pd.DataFrame(rows, columns=header), tmp_path / "t.csv")
        with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
            read = list(csv.reader(file))
        assert not any(cell.lstrip().startswith("=") for row in read for cell in row)
        assert [list(map(unescape_cell, row)) for row in read] == [header, *rows]


@pytest.mark.parametrize("marks", [",.", ".,", " ,", "'."])
def test_numbers_in_any_convention_keep_their_value(saved, marks):
    rng = np.random.default_rng(0)
    numbers = (rng.normal(size=50) * 10.0 ** rng.integers(-1, 9, 50)).round(2)
    typed = [f"{number:,.2f}".translate(str.maketrans(",.", marks)) for number in numbers]
    path = saved(written([("x", "y"), *zip(typed, "ab" * 25, strict=True)], delimiter=";"))
    assert list(load_file(path, "y").features["x"]) == list(numbers)


@pytest.mark.parametrize("day", ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%m/%d/%Y", "%d %b %Y"])
@pytest.mark.parametrize("time", [" %H:%M", " %I:%M %p", "T%H:%M:00Z"])
def test_dates_in_any_spelling_keep_their_moment(day, time):
    minutes = np.random.default_rng(0).integers(0, 30_000_000, 60)
    moments = pd.Series(pd.to_datetime(minutes, unit="m"))
    assert list(to_dates(moments.dt.strftime(day + time), day_first=day != "%m/%d/%Y")) == list(
        moments
    )


@pytest.mark.parametrize("form", ["to_csv", "to_json", "to_parquet", "to_excel", "arff"])
def test_a_damaged_file_is_read_or_refused(saved, form):
    frame = pd.DataFrame({"x": np.arange(8) / 3, "day": "2024-01-31", "y": list("ab") * 4})
    file, rng = io.BytesIO(), random.Random(0)
    if form == "arff":
        file.write(
            b"@relation r\n@attribute x real\n@attribute y {a,b}\n@data\n" + b"1,a\n2,b\n" * 3
        )
    else:
        getattr(frame, form)(file, **{"to_json": {"orient": "records"}}.get(form, {}))
    assert load_file(saved(file.getvalue()), "y").classes == ("a", "b")
    for _ in range(25):
        content = bytearray(file.getvalue())
        start = rng.randrange(len(content))
        content[start : start + rng.choice([1, 9, 10**6])] = rng.randbytes(rng.randrange(2))
        with contextlib.suppress(InputError):
            load_file(saved(bytes(content)), "y")
