"""Files as they are published: ARFF, KEEL, JSON, workbooks, vectors and other scripts."""

import csv
import datetime
import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
import xlwt
from pyarrow import parquet

from ssl_exp.cells.vectors import to_vectors
from ssl_exp.data.file import load_file
from ssl_exp.errors import InputError
from ssl_exp.io import limits, sheet
from ssl_exp.io.delimited import read_delimited
from ssl_exp.io.sheet import Form, read_sheet

ROWS = [["size", "city", "y"], *([row / 4, "pq"[row % 2], "ab"[row // 3]] for row in range(6))]


def cells(path, **settings):
    read = read_sheet(path, Form(**settings), ["y"]).cells
    return [list(read), *read.to_numpy().tolist()]


def as_text(rows):
    return [[str(cell).removesuffix(".0") for cell in row] for row in rows]


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    return book


def test_arff(saved):
    path = saved(
        "% a, b, c\r\n\r\n@RELATION\tmy table\r\n@ATTRIBUTE\t'the size'\tREAL % cm\r\n"
        "@attribute code {1, 2}\r\n@attribute day date 'yyyy-MM-dd'\r\n@attribute note string\r\n"
        "@attribute y {a,'b c'}\r\n@DATA\r\n1.50, 1, 2024-01-31, 'it\\'s, é', a\r\n% aside\r\n"
        "?,2,2024-02-01,x,'b c'\r\n3 , 1 ,?,x,?\r\n"
    )
    assert cells(path) == [
        ["the size", "code", "day", "note", "y"],
        ["1.50", "1", "2024-01-31", "it's, é", "a"],
        ["", "2", "2024-02-01", "x", "b c"],
        ["3", "1", "", "x", ""],
    ]
    kinds = [reading["kind"] for reading in load_file(path, "y").encoder.readings.values()]
    assert kinds == ["number", "category", "date", "category"]


def test_what_a_sparse_arff_row_leaves_out_is_zero_or_the_first_level(saved):
    text = "@relation r\n@attribute x numeric\n@attribute y {a,b}\n@data\n{0 2}\n{1 b}\n"
    assert cells(saved(text)) == [["x", "y"], ["2", "a"], ["0", "b"]]


def test_keel(saved):
    text = (
        "@relation r\n@attribute x real [0.0, 9.0]\n@attribute n integer[1,5]\n@attribute y{a, b}"
    )
    text += "\n@inputs x, n\n@outputs y\n@data\n0.5, 1, a\n<null>, 2, unlabeled\n"
    assert cells(saved(text)) == [["x", "n", "y"], ["0.5", "1", "a"], ["", "2", ""]]


@pytest.mark.parametrize("as_array", [False, True])
def test_json_keeps_its_values(saved, as_array):
    rows = [{"n": 2**60 + 1, "y": "a\u2028"}, {"y": None, "more": 0.1}, {"n": "n/a", "y": True}]
    lines = [json.dumps(row, ensure_ascii=False) for row in rows]
    text = "[\n" + ",\n".join(lines) + "]" if as_array else "\r\n".join(lines) + "\n\n"
    expected = [[str(2**60 + 1), "a\u2028", ""], ["", "", "0.1"], ["n/a", "True", ""]]
    assert cells(saved(text)) == [["n", "y", "more"], *expected]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"y": 1}\n\n{"y": 2\n', "Line 3 is not valid JSON"),
        ('{"y": 1}\n7\n', "must be an object"),
        ("@relation r\n@attribute y {a,b}\n@data\na\nb,b\n", "ARFF.*line 5"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "workbook cannot be read"),
    ],
    ids=["cut JSON", "no object", "long ARFF row", "cut xls"],
)
def test_a_broken_file_is_refused_with_its_cause(saved, text, message):
    with pytest.raises(InputError, match=message):
        cells(saved(text))


def test_xls(tmp_path):
    book = xlwt.Workbook()
    page = book.add_sheet("Data")
    for row, column in np.ndindex(7, 3):
        if row < 4 or column < 2:
            page.write(row, column, ROWS[row][column])
    page.write_merge(4, 6, 2, 2, "b")
    book.save(str(tmp_path / "old.xls"))
    assert cells(tmp_path / "old.xls") == as_text(ROWS)


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_read_only_by_name(tmp_path, book, state):
    hidden = book.create_sheet("old", 0)
    hidden.sheet_state, book.active = state, 1
    for row in ROWS + ROWS[1:]:
        hidden.append(row)
    book.save(tmp_path / "t.xlsx")
    assert cells(tmp_path / "t.xlsx") == as_text(ROWS)
    assert len(cells(tmp_path / "t.xlsx", table="old")) == 13


@pytest.mark.parametrize("target", ["y", -1])
def test_merged_cells_share_their_value_but_a_title_stays_a_title(tmp_path, book, target):
    page = book.active
    page.move_range("A1:C7", rows=2, cols=1)
    page["B1"], page["B2"], page["D2"] = "Clients", "Person", "y"
    for merged in ("B1:D1", "B2:C2", "D2:D3", "D4:D6", "D7:D9"):
        page.merge_cells(merged)
    book.save(tmp_path / "t.xlsx")
    table = load_file(tmp_path / "t.xlsx", target)
    assert (list(table.features), list(table.codes)) == (["size", "city"], [0, 0, 0, 1, 1, 1])


@pytest.mark.parametrize("far", ["XFD1", "XFD1048576"])
def test_a_style_far_from_the_table_is_no_cell(tmp_path, book, far):
    book.active[far].font = openpyxl.styles.Font(bold=True)
    book.save(tmp_path / "t.xlsx")
    assert cells(tmp_path / "t.xlsx") == as_text(ROWS)


def test_durations_are_seconds(tmp_path, book):
    seconds = [0, 59, 3_601, 86_400, 200_000, 900_000]
    for row, count in enumerate(seconds, 2):
        book.active.cell(row, 1, datetime.timedelta(seconds=count)).number_format = "[h]:mm:ss"
    book.save(tmp_path / "t.xlsx")
    assert list(load_file(tmp_path / "t.xlsx", "y").features["size"]) == seconds


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("gbk", "客户已经订阅 客户没有回复"),
        ("shift_jis", "契約しました 解約しました"),
        ("cp949", "가입했습니다 해지했습니다"),
        ("cp1251", "согласен отказался"),
        ("cp1252", "Größe ação"),
        ("cp1252", "€€ £"),
    ],
)
def test_code_pages(saved, encoding, words):
    text = "x,y\n" + "".join(f"{x / 7:.2f},{words.split()[x % 2]}\n" for x in range(40))
    assert set(load_file(saved(text.encode(encoding)), "y").classes) == set(words.split())


def test_too_little_of_another_script_is_asked_about(saved):
    text = "x,y\n" + "".join(f"{x / 7:.2f},{['是', 'no'][x % 2]}\n" for x in range(200))
    with pytest.raises(InputError, match=r"dataset\.encoding"):
        load_file(saved(text.encode("gbk")), "y")
    assert load_file(saved(text.encode("gbk")), "y", encoding="gbk").classes == ("no", "是")


@pytest.mark.parametrize("form", ["frame", "to_parquet", "to_json", "to_csv"])
@pytest.mark.parametrize("container", [list, np.array])
def test_a_list_of_numbers_is_a_vector(tmp_path, form, container):
    vectors = [[0.5, -1.0, 2e-3], None, [1.0, np.nan, 3.0], [4.0, 5.0, 6.0]]
    source = pd.DataFrame({"v": [v and container(v) for v in vectors], "y": list("abab")})
    if form != "frame":
        options = {"orient": "records", "lines": True} if form == "to_json" else {}
        getattr(source, form)(source := tmp_path / "t", index=False, **options)
    table = load_file(source, "y")
    assert table.encoder.readings == {"v": {"kind": "vector", "size": 3}}
    np.testing.assert_equal(list(table.features["v"]), vectors)
    np.testing.assert_equal(list(to_vectors(table.features["v"], 3)), vectors)
    assert np.isfinite(table.encoder.fit_transform(table.features)).all()


@pytest.mark.parametrize("item", ["float32", "float64"])
def test_a_list_in_parquet_keeps_the_text_that_row_keys_are_made_of(tmp_path, item):
    rng = np.random.default_rng(0)
    lists = (rng.normal(size=(50, 20)) * 10.0 ** rng.integers(-12, 20, (50, 20))).tolist()
    column = pa.array(
        [*lists, [0, -0.0, 1, np.nan, -np.inf, None], []], pa.list_(pa.type_for_alias(item))
    )
    parquet.write_table(pa.table({"v": column}), tmp_path / "t")
    assert cells(tmp_path / "t")[1:] == [[json.dumps(vector)] for vector in column.to_pylist()]


def test_every_number_of_a_vector_counts_for_the_key():
    vectors = np.random.default_rng(0).normal(size=(2, 4, 2_000))
    vectors[1] = vectors[0]
    vectors[1, 0, 1_000] += 1
    keys = {load_file(pd.DataFrame({"v": list(v), "y": list("abab")}), "y").key for v in vectors}
    assert len(keys) == 2


def test_vectors_that_numpy_cut_short_are_refused(saved):
    frame = pd.DataFrame({"v": list(np.arange(8_000.0).reshape(4, -1)), "y": list("abab")})
    with pytest.raises(InputError, match="cut short"):
        load_file(saved(frame.to_csv(index=False)), "y")


def test_a_vector_of_another_length_is_reported():
    frame = pd.DataFrame({"v": [[row, 1] for row in range(19)] + [[1, 2, 3]], "y": list("ab") * 10})
    assert "no list of 2 numbers, in 1 of the rows" in load_file(frame, "y").notes[-1]


def test_libsvm_below_many_comments(saved):
    assert load_file(saved("# note\n\n" * 40 + "1 1:5\n0 2:6\n")).features.shape == (2, 2)


def test_too_many_cells_are_refused_before_the_text_is_decoded(saved, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "cells", 20)
    monkeypatch.delattr(sheet, "decode")
    with pytest.raises(InputError, match="more than 20 cells"):
        cells(saved("1,2,3\n" * 7))


@pytest.mark.parametrize(
    ("code_page", "classes"),
    [
        ("cp1252", "não informações"),
        ("cp1252", "créé créée"),
        ("cp1250", "zgłoszenie przyjęte Łódź"),
        ("cp1250", "děkuji nemůžu příště"),
        ("cp1253", "ναι όχι"),  # noqa: RUF001
        ("cp1254", "başarılı İşlem"),  # noqa: RUF001
        ("cp1255", "ירושלים חיפה"),
        ("cp1256", "نعم لا"),
        ("cp874", "ใช่ ไม่ใช่"),
        ("koi8_r", "подписан отказался"),
        ("big5", "台北 高雄"),
        ("gbk", "是 否"),
        ("shift_jis", "はい いいえ"),
        ("euc_jp", "はい いいえ"),
        ("cp949", "예 아니오"),
    ],
)
def test_a_few_classes_among_many_numbers_show_the_code_page(saved, code_page, classes):
    text = "x,y\n" + "".join(f"{row / 7},{y}\n" for row, y in enumerate(classes.split() * 30))
    assert set(load_file(saved(text.encode(code_page)), "y").classes) == set(classes.split())


@pytest.mark.parametrize("suffix", ["bz2", "xz"])
def test_other_compressions_are_read_and_their_damage_is_named(tmp_path, saved, suffix):
    path = tmp_path / f"t.csv.{suffix}"
    pd.DataFrame(as_text(ROWS)).to_csv(path, header=False, index=False)
    assert cells(path) == as_text(ROWS)
    with pytest.raises(InputError, match="cannot be read"):
        cells(saved(path.read_bytes()[:30] + bytes(99)))


@pytest.mark.parametrize(
    ("writer", "name", "message"),
    [
        ("to_csv", "t.tar.gz", "tar archive"),
        ("to_html", "t.xls", "HTML"),
        ("to_feather", "t.bin", "Feather"),
        ("to_pickle", "t.pkl", "pickle"),
        ("to_json", "t.json", "records"),
    ],
)
def test_a_format_that_is_not_read_is_named(tmp_path, writer, name, message):
    getattr(pd.DataFrame(ROWS[1:], columns=ROWS[0]), writer)(tmp_path / name)
    with pytest.raises(InputError, match=message):
        cells(tmp_path / name)


def test_nested_json_objects_become_columns(saved):
    path = saved('{"a": {"b": 9007199254740993, "c": {"d": "p"}}, "y": 1}\n{"a": {}, "y": 0}')
    assert cells(path) == [["a.b", "a.c.d", "y"], ["9007199254740993", "p", "1"], ["", "", "0"]]


def test_comments_below_the_table_are_no_rows(saved):
    table = "".join(",".join(row) + "\n" for row in as_text(ROWS))
    assert cells(saved(table + "# made by a, b, c\n# on Monday, at noon\n")) == as_text(ROWS)
    assert cells(saved(table + "# 7,p,a\n"))[-1] == ["# 7", "p", "a"]


def test_day_numbers_are_dates_by_their_name_or_beside_dates():
    dates = pd.Series(pd.date_range("2023-03-15 06:00", periods=30))
    days = pd.Series(45000.25 + np.arange(30))
    mixed = days.astype("str").mask(days.index % 3 == 0, dates.astype("str"))
    frame = pd.DataFrame({"start_date": days, "left": mixed, "update": days, "y": [0, 1] * 15})
    features = load_file(frame, "y").features
    assert features["start_date"].tolist() == features["left"].tolist() == dates.tolist()
    assert features["update"].tolist() == days.tolist()


def test_times_without_seconds_are_numbers():
    frame = pd.DataFrame({"at": [f"{hour}:15" for hour in range(24)], "y": [0, 1] * 12})
    assert load_file(frame, "y").features["at"].tolist() == list(range(900, 86400, 3600))


def test_cells_that_are_no_valid_text_are_escaped():
    column = pd.Series([b"\xff", "cut \ud83d", None, "é"], dtype=object)
    found = read_sheet(pd.DataFrame({"x": column}), Form()).cells["x"]
    assert found.tolist() == [r"\xff", r"cut \ud83d", "", "é"]


@pytest.mark.parametrize("name", ['"size"', '""', '"a,b"', '"a ""b"""', '"a\nb"', 'a"b"'])
def test_a_few_quotes_in_a_long_file_mean_what_the_csv_module_says(name):
    text = f'{name},"y"\r\n' + "1.5,a\r\n" * 300
    assert read_delimited(text, ",", None).to_pylist() == list(csv.reader(io.StringIO(text)))
