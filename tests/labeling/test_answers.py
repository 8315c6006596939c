"""No answer is lost, and none lands on the wrong row."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

from ssl_exp.config.arguments import request_of
from ssl_exp.data.file import read_file
from ssl_exp.errors import InputError
from ssl_exp.labeling.folder import Folder
from ssl_exp.labeling.row_keys import comparable
from ssl_exp.labeling.session import Session
from ssl_exp.labeling.table_rows import Question

TABLE = pd.DataFrame(
    {
        "id": [f"{n:03}" for n in range(1, 9)],
        "size": ["1.5", "2.25", "3", "4.5", "5", "6.75", "7", "8.5"],
        "city": ["Zürich", "=1+1", "Oslo", "Oslo", "Zürich", "=1+1", "Oslo", "Zürich"],
        "y": ["sí", "no", "no", "", "", "", "", ""],
    }
)
BOTH = [1, 0, 0, -1, -1, 1, -1, 0]


class Desk:
    """A table and its output folder, which has a batch of rows 6, 4 and 8."""

    def __init__(self, folder):
        self.table, self.out = folder / "table.csv", folder / "out"
        self.batch, self.stored = self.out / "to_label.csv", self.out / "answers.csv"
        TABLE.to_csv(self.table, index=False)
        self.ask(5, 3, 7)

    def rounds(self, new_classes=()):
        config = request_of(["task=label", "dataset.target=y"]).single()
        config = config | {"new_classes": list(new_classes)}
        return Folder(self.out, Session(read_file(self.table, "y"), config))

    def ask(self, *rows):
        with self.rounds() as rounds:
            rounds.collect()
            picks = [("strategy", 0), ("strategy", 0), ("random", 1)]
            questions = [Question(row, *pick) for row, pick in zip(rows, picks, strict=False)]
            assert rounds.replace_batch(questions)

    def filled(self, *answers):
        return pd.read_csv(self.batch, dtype=str).assign(y=answers or ["sí", "", "no"])

    def fill(self, *answers):
        self.filled(*answers).to_csv(self.batch, index=False)

    def codes(self, given=None, new_classes=()):
        with self.rounds(new_classes) as rounds:
            rounds.collect(given)
            current = rounds.session.round()
        self.labels, self.overruled = current.labels, current.taught.overruled
        return list(self.labels.codes)

    def refuses(self, message, given=None):
        before = {path: path.read_bytes() for path in self.out.rglob("*.csv")}
        with pytest.raises(InputError, match=message):
            self.codes(given)
        assert {path: path.read_bytes() for path in self.out.rglob("*.csv")} == before


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


def test_answers_add_up_even_if_nobody_names_the_batch(desk):
    desk.fill()
    desk.ask(3, 4)
    desk.fill("NO ", "")
    desk.ask()
    assert desk.codes() == [1, 0, 0, 0, -1, 1, -1, 0]
    assert list(np.flatnonzero(desk.labels.queried)) == [3, 5]


RESAVED = {
    "German Excel": lambda batch, path: batch.astype({"id": int, "size": float}).to_csv(
        path, sep=";", decimal=",", encoding="cp1252", index=False
    ),
    "Unicode text": lambda batch, path: batch.to_csv(
        path, sep="\t", encoding="utf-16", index=False
    ),
    "sorted": lambda batch, path: batch[::-1].iloc[:, ::-1].to_csv(path),
    "rows deleted": lambda batch, path: batch[batch["y"] != ""].to_csv(path, index=False),
    "values mangled": lambda batch, path: batch.assign(size="Jan-05").to_csv(path, index=False),
    "numbers formatted": lambda batch, path: batch.astype({"row": float}).to_csv(path, index=False),
    "two columns": lambda batch, path: batch[["row", "y"]].to_csv(path, index=False),
    "xlsx": lambda batch, path: batch.to_excel(path, index=False, engine="openpyxl"),
}


@pytest.mark.parametrize("how", RESAVED)
def test_a_batch_survives_a_spreadsheet(desk, tmp_path, how):
    RESAVED[how](desk.filled(), tmp_path / "mine.xlsx")
    assert desk.codes(tmp_path / "mine.xlsx") == BOTH
    assert list(np.flatnonzero(desk.labels.queried)) == [5]


def test_without_its_keys_a_batch_is_checked_by_its_values(desk):
    batch = desk.filled().drop(columns="row_key")
    batch.assign(row=[4, 6, 7]).to_csv(desk.batch, index=False)
    desk.refuses("nothing shows that this answer is for row 4")
    batch.to_csv(desk.batch, index=False)
    assert desk.codes() == BOTH


def test_answers_follow_their_rows_when_the_table_is_sorted_and_saved_again(desk):
    desk.fill()
    desk.ask()
    resaved = TABLE.astype({"id": int, "size": float})[::-1].iloc[:, ::-1]
    resaved.to_csv(desk.table, sep=";", decimal=",", index=False)
    assert desk.codes() == BOTH[::-1]


@pytest.mark.parametrize("stored", [False, True])
def test_answers_of_another_table_are_refused(desk, stored):
    desk.fill()
    if stored:
        desk.ask()
    TABLE.assign(size=range(20, 28)).to_csv(desk.table, index=False)
    desk.refuses("another table")


def test_an_erased_key_keeps_the_answer_of_a_corrected_row(desk):
    desk.fill()
    desk.ask()
    TABLE.replace("6.75", "6.57").to_csv(desk.table, index=False)
    desk.refuses("erase the line's row_key")
    pd.read_csv(desk.stored).assign(row_key="").to_csv(desk.stored, index=False)
    assert desk.codes() == BOTH
    assert list(np.flatnonzero(desk.labels.queried)) == [5]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda batch: batch.assign(row=[4, 6, 8]), "not that of row 4"),
        (lambda batch: batch.assign(row=["", 4, 8]), "no row number"),
        (lambda batch: batch.rename(columns={"y": "answer"}), "no column 'y'"),
        (lambda batch: pd.concat([batch, batch.assign(y="no")]), "Row 6 has two answers"),
    ],
)
def test_a_mistake_changes_no_file(desk, edit, message):
    edit(desk.filled()).to_csv(desk.batch, index=False)
    desk.refuses(message)


def test_an_answer_that_contradicts_an_earlier_round_is_refused(desk):
    desk.fill()
    desk.codes()
    desk.fill("no", "", "")
    desk.refuses(r"Row 6 has two answers: 'sí' \(.*answers.csv, line 2\) and 'no'")


def test_the_tables_own_label_stands_and_a_copied_answer_stays_queried(desk):
    desk.fill()
    TABLE.assign(y=["sí", "no", "no", "no", "", "sí", "", "sí"]).to_csv(desk.table, index=False)
    assert desk.codes() == [1, 0, 0, 0, -1, 1, -1, 1]
    assert (desk.overruled, list(np.flatnonzero(desk.labels.queried))) == ([7], [5])


def test_a_new_class_needs_naming_once_and_a_question_mark_is_no_answer(desk):
    desk.fill("Maybe", "?", "")
    with pytest.raises(InputError, match="new_classes"):
        desk.codes()
    assert desk.codes(new_classes=["maybe"]) == desk.codes() == [1, 0, 0, -1, -1, 2, -1, -1]


def test_a_batch_that_is_saved_during_a_round_is_not_replaced(desk):
    with desk.rounds() as rounds:
        rounds.collect()
        desk.fill()
        assert not rounds.replace_batch([Question(4, "random", 1)])
    assert desk.codes() == BOTH


def test_remarks_in_a_batch_are_kept(desk):
    desk.filled().assign(remark="ask Ada").to_csv(desk.batch, index=False)
    typed = desk.batch.read_bytes()
    desk.ask(4)
    assert (desk.out / "earlier" / "to_label-1.csv").read_bytes() == typed


def test_a_failed_write_loses_nothing(desk, monkeypatch):
    desk.fill("sí", "", "")
    desk.codes()
    desk.fill()
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", lambda _: (_ for _ in ()).throw(OSError("disk full")))
        desk.refuses("disk full")
    assert desk.codes() == BOTH


def test_two_commands_do_not_share_a_folder(desk):
    with desk.rounds():
        desk.refuses("Another command")


def test_the_first_releases_answers_file_is_still_read(desk):
    desk.stored.write_text(
        "row,y,picked,new_class,row_key\n"
        "6,sí,strategy,,tspllbsrmjjj-tgbg\n"
        "8,no,random,,tqqnnfgsdkmb-rjbk\n",
        "utf-8-sig",
    )
    assert desk.codes() == BOTH
    assert list(np.flatnonzero(desk.labels.queried)) == [5]


def test_a_new_output_folder_inherits_the_answers_beside_the_batch(desk, tmp_path):
    desk.fill("sí", "", "")
    desk.ask(7)
    desk.fill("no")
    (desk.out / "labeled.csv").touch()
    desk.out = tmp_path / "next"
    assert desk.codes(desk.batch) == BOTH


@pytest.mark.parametrize(
    ("spellings", "kept"),
    [
        (["007", "7,0", " 7"], "7"),
        (["123456789", "123456789.0"], "123456789"),
        (["0.12345678901234", "0,123456789"], "0.123457"),
        (["2024-06-16", "6/16/24", "16.06.2024"], "[6, 16, 24] 0:0"),
        (["2024-06-16 09:05:33", "16/06/2024 9:05"], "[6, 16, 24] 9:5"),
    ],
)
def test_what_a_key_keeps_of_a_cell_never_changes(spellings, kept):
    assert set(map(comparable, spellings)) == {kept}


def test_good_answers_are_kept_and_the_others_get_the_nearest_class(desk):
    desk.fill("sí", "noo", "sii")
    with pytest.raises(InputError, match=r"line 3: 'noo'.*mean 'no'.*\n.*line 4: 'sii'"):
        desk.codes()
    assert pd.read_csv(desk.stored)[["row", "y"]].to_numpy().tolist() == [[6, "sí"]]
    desk.fill()
    assert desk.codes() == BOTH


def test_the_workbook_has_a_list_of_the_classes_and_its_answers_are_read(desk):
    book = openpyxl.load_workbook(desk.out / "to_label.xlsx")
    sheet = book["to label"]
    (rule,) = sheet.data_validations.dataValidation
    assert (str(rule.sqref), rule.formula1) == ("B2:B4", "classes!$A$1:$A$3")
    assert [cell.value for cell in book["classes"]["A"]] == ["no", "sí", "?"]
    assert (sheet["E2"].value, sheet["E2"].data_type, sheet["C2"].value) == ("=1+1", "s", "006")
    sheet["B2"], sheet["B4"] = "sí", "no"
    book.save(desk.out / "to_label.xlsx")
    assert desk.codes() == BOTH


@pytest.mark.parametrize(
    "twins",
    [
        ("2024-01-02", "2024-02-01"),
        ("1234.561", "1234.562"),
        ("2024-01-02 10:00:01", "2024-01-02 10:00:02"),
        ("1924-01-02", "2024-01-02"),
        ("Ab", "aB"),
    ],
)
def test_an_answer_follows_its_row_past_a_near_twin(desk, twins):
    table = TABLE.drop(columns="id").assign(note=twins[0])
    table.loc[6], table.loc[6, "note"] = table.loc[5], twins[1]
    table.to_csv(desk.table, index=False)
    desk.ask(5)
    desk.fill("sí")
    desk.ask()
    table.iloc[[0, 1, 2, 3, 4, 6, 5, 7]].to_csv(desk.table, index=False)
    assert desk.codes()[5:7] == [-1, 1]


def test_answers_follow_their_rows_when_dates_are_respelled(desk):
    days = pd.to_datetime(["2024-01-02", "2024-02-01", "2024-03-25", "2024-04-05"] * 2)
    TABLE.assign(day=days).to_csv(desk.table, index=False)
    desk.ask(5, 3, 7)
    desk.fill()
    for spelling in ("%d.%m.%Y", "%m/%d/%y"):
        TABLE.assign(day=days.strftime(spelling))[::-1].to_csv(desk.table, index=False)
        assert desk.codes() == BOTH[::-1]


def test_an_audited_rows_probability_travels_in_its_key_and_cannot_be_edited(desk):
    with desk.rounds() as rounds:
        rounds.collect()
        rounds.replace_batch([Question(5, "audit", 2.345)])
    batch = desk.filled("sí")
    batch.assign(row_key=batch["row_key"] + "c").to_csv(desk.batch, index=False)
    desk.refuses("not that of row 6")
    batch.to_csv(desk.batch, index=False)
    desk.codes()
    assert desk.labels.chances[5] == pd.read_csv(desk.stored)["relative_probability"][0] == 2.345


def test_drawn_rows_that_are_passed_over_count_as_unanswered_but_not_those_at_the_end(desk):
    with desk.rounds() as rounds:
        rounds.collect()
        rounds.replace_batch([Question(row, "random", 1) for row in (3, 4, 5, 6, 7)])
    for answers, expected in ((["", "?", "no", "", ""], 2), (["no", "?", "no", "", ""], 1)):
        desk.fill(*answers)
        with desk.rounds() as rounds:
            rounds.collect()
            assert rounds.session.round().taught.n_unanswered == expected
