"""A file as people save it gives the same data set as a clean one, or a message."""

import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from ssl_exp.data.file import load_file, read_file
from ssl_exp.errors import InputError
from ssl_exp.io import limits

CLEAN = """age,balance,city,joined,y
31,1200.5,Zürich,2024-01-31,yes
45,-80.25,São Paulo,2024-02-01,no
27,,Oslo,2023-12-05,
52,310,Zürich,2023-03-04,no
38,15000.75,Oslo,2022-07-19,yes
64,0.5,São Paulo,2024-05-06,no
"""
SEMICOLONS = CLEAN.replace(",", ";")
BODY = CLEAN.partition("\n")[2]


def zipped(**members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name.replace("_", "."), text)
    return file.getvalue()


def typed_frame():
    return pd.read_csv(io.StringIO(CLEAN), parse_dates=["joined"])


def workbook():
    file = io.BytesIO()
    with pd.ExcelWriter(file) as book:
        pd.DataFrame({"notes": list("abcdefghijkl")}).to_excel(book, sheet_name="About")
        typed_frame().to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
    return file.getvalue()


def dates_as(spelling):
    return typed_frame().to_csv(index=False, date_format=spelling)


FORMS = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "thousands points": SEMICOLONS.replace(".", ",").replace("1200", "1.200"),
    "thousands commas": CLEAN.replace("15000.75", '"$15,000.75"').replace("-80.25", "(80.25)"),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 without BOM": CLEAN.encode("utf-16-le"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "decomposed accent": CLEAN.replace("ü", "u\u0308", 1),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "empty rows": CLEAN.replace("\n27", "\n\n,,,,\n27") + ",,,,\n\n",
    "title": "Clients, all of them\n\n" + CLEAN,
    "padded title": "y,,,,\n,,,,\n" + CLEAN,
    "sep line": "sep=;\n" + SEMICOLONS,
    "footer": CLEAN + "Source: the ledger\n",
    "totals": CLEAN + "257,16431.5,Total,,\n",
    "units": CLEAN.replace("y\n", "y\nyears,EUR,,,\n", 1),
    "dashes for units": CLEAN.replace("y\n", "y\n-,-,-,-,-\n", 1),
    "some dashes for units": CLEAN.replace("y\n", "y\n-,-,,,\n", 1),
    "spaces, below a title": "Our list\n"
    + CLEAN.replace("São Paulo", '"São Paulo"').replace(",,", ",?,").replace(",", " "),
    "title that is the target's name": "y\n" + SEMICOLONS,
    "short row": CLEAN.replace("2023-12-05,", "2023-12-05"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "quotes with spaces around": CLEAN.replace(",Oslo,", ', "Oslo" ,'),
    "spelling of classes": CLEAN.replace("19,yes", "19,YES ").replace("04,no", "04,No"),
    "question mark": CLEAN.replace("27,,", "27,?,"),
    "lone space": CLEAN.replace("27,,", "27, ,"),
    "day first": dates_as("%d/%m/%Y"),
    "month first": dates_as("%m/%d/%y"),
    "month names": dates_as("%d %b %Y"),
    "time zone": dates_as("%Y-%m-%dT05:30:00+05:30"),
    "gzip": gzip.compress(CLEAN.encode()),
    "zip": zipped(readme_txt="words " * 500, table_csv=CLEAN, small_csv=CLEAN[:99]),
    "xlsx": workbook(),
    "Parquet": typed_frame().to_parquet(),
}


def assert_is_the_clean_table(table):
    age, balance, city, joined = (column for _, column in table.features.items())
    assert list(age) == [31, 45, 27, 52, 38, 64]
    np.testing.assert_array_equal(balance, [1200.5, -80.25, np.nan, 310, 15000.75, 0.5])
    assert list(city) == ["zürich", "são paulo", "oslo", "zürich", "oslo", "são paulo"]
    assert list(joined) == list(typed_frame()["joined"])
    assert table.classes == ("no", "yes")
    assert list(table.codes) == [1, 0, -1, 0, 1, 0]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_table(saved, form):
    table = load_file(saved(FORMS[form]), "y")
    assert list(table.features) == ["age", "balance", "city", "joined"]
    assert_is_the_clean_table(table)


@pytest.mark.parametrize(
    "text", [CLEAN, BODY, "Clients\n" + BODY, "Person,,Place,,\n" + CLEAN, "0,1,2,3,4\n" + BODY]
)
@pytest.mark.parametrize("position", [4, -1])
def test_a_target_by_position_finds_out_whether_there_is_a_header(saved, text, position):
    assert_is_the_clean_table(load_file(saved(text), position))


def test_cells_stay_as_typed(saved):
    sheet = read_file(saved('code,note,y\n007, a ,1\n1e3,"b,""c""\nd",0\nNA,,1.0\n'), "y").sheet
    assert sheet.cells.to_numpy().tolist() == [
        ["007", " a ", "1"],
        ["1e3", 'b,"c"\nd', "0"],
        ["NA", "", "1.0"],
    ]


def test_stray_quotes_lose_no_row(saved):
    lines = ['ham\t"Hello she said', "spam\twin a prize", 'ham\tit is 5" long', "spam\tcall now"]
    cells = read_file(saved("\n".join(lines)), 0).sheet.cells
    assert ["\t".join(row) for row in cells.to_numpy()] == lines


@pytest.mark.parametrize(
    ("text", "message", "setting", "first"),
    [
        ("x;y\n1.234;a\n987;b\n", "'1.234' in row 2.*dataset.decimal", {"decimal": "comma"}, 1234),
        ("x\ty\n1,234\ta\n987\tb\n", "dataset.decimal", {"decimal": "point"}, 1234),
        (
            "x,y\n01/02/2024,a\n03/04/2024,b\n",
            "'01/02/2024' in row 2.*dataset.day_first",
            {"day_first": True},
            pd.Timestamp("2024-02-01"),
        ),
        ('x\ty\n"p\ta\nq"\tb\nr\ta\n', "dataset.quoted", {"quoted": False}, '"p'),
    ],
)
def test_an_ambiguous_file_names_the_setting_that_settles_it(saved, text, message, setting, first):
    with pytest.raises(InputError, match=message):
        load_file(saved(text), "y")
    assert load_file(saved(text), "y", **setting).features["x"][0] == first


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("age,y\n", "no rows"),
        (CLEAN.replace("310", "3,10"), "Row 5 has more cells"),
        (CLEAN.replace("Oslo", '"Oslo, Norway', 1), "Line 4 opens a quote"),
        (gzip.compress(CLEAN.encode())[:-20], "cannot be read"),
        (FORMS["Parquet"][:-20], "cannot be read"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, "not CSV"),
    ],
    ids=["empty", "header only", "long row", "open quote", "cut gzip", "cut Parquet", "picture"],
)
def test_a_broken_file_is_refused_with_its_cause(saved, content, message):
    with pytest.raises(InputError, match=message):
        load_file(saved(content), "y")


def test_a_mistyped_name_gets_the_nearest(saved):
    path = saved(CLEAN)
    with pytest.raises(InputError, match=r"Did you mean 'table\.csv'"):
        load_file(path.with_name("tabel.csv"), "y")
    with pytest.raises(InputError, match=r"\(dataset.target\). Did you mean 'city'"):
        load_file(path, "citty")
    with pytest.raises(InputError, match=r"\(dataset.drop\). Did you mean 'balance'"):
        load_file(path, "y", drop=["balanse"])


def test_another_table_of_an_archive_can_be_named(saved):
    path = saved(zipped(big_csv=CLEAN + BODY, small_csv=CLEAN), "tables.zip")
    assert "largest" in load_file(path, "y").notes[1]
    assert_is_the_clean_table(load_file(path, "y", table="small.csv"))


@pytest.mark.parametrize("form", ["clean", "xlsx", "Parquet"])
@pytest.mark.parametrize("what", ["rows", "columns", "cells"])
def test_a_table_beyond_a_limit_is_refused(saved, monkeypatch, form, what):
    monkeypatch.setitem(limits.LIMITS, what, 4)
    with pytest.raises(InputError, match=f"more than 4 {what}"):
        load_file(saved(FORMS[form]), "y")


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped(table_csv=content)])
def test_the_unpacked_size_counts(saved, monkeypatch, pack):
    monkeypatch.setitem(limits.LIMITS, "bytes, unpacked", 10_000)
    with pytest.raises(InputError, match="10,000 bytes, unpacked"):
        load_file(saved(pack((CLEAN + BODY * 500).encode())), "y")


def test_a_cell_in_the_far_corner_of_a_sheet_is_refused_before_it_fills_the_memory(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["ZZZ1000000"] = "y", 1
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(InputError, match="limit"):
        load_file(tmp_path / "far.xlsx", "y")


def test_libsvm_stays_sparse_and_a_line_may_lack_its_label(saved):
    table = load_file(saved("# made up\n+1 1:0.5 3:1\n-1 2:1\n2:0.25\n-1\n", "rows"))
    assert (table.classes, list(table.codes)) == (("-1", "+1"), [1, 0, -1, 0])
    expected = [[0.5, 0, 1], [0, 1, 0], [0, 0.25, 0], [0, 0, 0]]
    assert table.encoder.fit_transform(table.features).toarray().tolist() == expected


@pytest.mark.parametrize(
    ("name", "target", "n_rows", "last_class", "n_columns"),
    [
        ("bank-additional.zip", "y", 41_188, "yes", 20),
        ("adult.data", 14, 32_561, ">50K", 14),
        ("spambase.data", 57, 4_601, "1", 57),
        ("online_shoppers_intention.csv", "Revenue", 12_330, "TRUE", 17),
        ("pendigits.tra", 16, 7_494, "9", 16),
        ("winequality-red.csv", "quality", 1_599, "8", 11),
        ("ai4i2020.csv", "Machine failure", 10_000, "1", 11),
        ("SMSSpamCollection", 0, 5_574, "spam", 1),
        ("a9a", 0, 32_561, "+1", 123),
    ],
)
def test_public_files_need_only_path_and_target(
    data_file, name, target, n_rows, last_class, n_columns
):
    table = load_file(data_file(name), target)
    assert table.features.shape == (n_rows, n_columns)
    assert table.classes[-1] == last_class
    assert (table.codes >= 0).all()


def test_a_guessed_code_page_is_shown_and_can_be_corrected(saved):
    path = saved(CLEAN.replace("São Paulo", "Plzeň").encode("cp1250"))
    assert "dataset.encoding" in load_file(path, "y").notes[1]
    assert load_file(path, "y", encoding="cp1250").features["city"][1] == "plzeň"


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_the_header_of_a_joined_file_is_no_row(tmp_path, mark):
    part = mark + "size,,y\n1,10,a\n2,20,b\n4,10,a\n4,20,a\n"
    (tmp_path / "joined.csv").write_text(part * 2, encoding="utf-8")
    table = load_file(tmp_path / "joined.csv", "y")
    assert table.classes == ("a", "b")
    assert table.features.to_dict("list") == {"size": [1, 2, 4, 4] * 2, "Unnamed: 1": [10, 20] * 4}
    assert "Skipped 1 row repeating the header." in table.notes


@pytest.mark.parametrize("label", ["a", ""])
def test_a_table_without_a_usable_column_says_why(saved, label):
    text = "id,same,y\n" + "".join(f"{row},k,{['a', 'b', label][row % 3]}\n" for row in range(90))
    with pytest.raises(InputError, match=r"No column is left.*'id' \(ID\) and 'same' \(constant\)"):
        load_file(saved(text), "y")
