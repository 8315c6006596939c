"""The real page in Chromium, by keyboard alone."""

import os
import signal
from contextlib import suppress

import pandas as pd
import psutil
import pytest

import ssl_exp
from ssl_exp.annotate.dealer import Offer
from ssl_exp.annotate.desk import Suspect
from ssl_exp.errors import InputError
from ssl_exp.labeling.table_rows import Question

UP_TO_DATE = ".activity:not(.busy)"
PRESET = '.option[aria-selected="true"] .name'


def test_a_person_labels_100_rows_from_nothing(annotate, visit, truth, stored, workdir, logged):
    truth.assign(leaves="").to_csv("table.csv", index=False)
    process, link = annotate()
    person, given, suggested = visit(link), {}, {}
    for count in range(1, 101):
        label = given[person.row] = truth["leaves"][person.row]
        suggested[person.row] = bool(person.reads(f"{PRESET}, .option .track"))
        if key := person.keys().get(label):
            row = person.moves_on(key)
        else:
            row = person.moves_on(*label, "Enter")
        assert stored()[row] == label
        if count % 25 == 0:
            person.sees(UP_TO_DATE)
    assert stored() == given
    assert len(given) == 100

    picked = pd.read_csv("out/answers.csv", index_col="row")["picked"]
    suggested = pd.Series(suggested).rename(lambda row: row + 1)
    assert not suggested[picked == "random"].any()
    assert suggested[picked == "strategy"].sum() > 40
    assert (picked == "random").sum() >= 20
    answers, score = person.reads(".figure b")
    assert answers == "100"
    assert person.reads("#findings h2") == ["Expected F1 of 'yes'", "Expected share of all rows"]
    person.sees("#findings polyline")

    person.press("Control+s")
    person.sees("#written:has-text('task=predict')")
    labeled = pd.read_csv("out/labeled.csv")
    assert (labeled["predicted_label"] == truth["leaves"]).mean() > 0.9
    (run,) = logged(kind="label")
    assert run.info.run_id in person.reads("#written")[0]
    assert f"{run.data.metrics['expected_f1']:.2f}" == score
    assert person.page.request.get(link + "report.html").body() == (
        (workdir / "out" / "report.html").read_bytes()
    )

    process.send_signal(signal.SIGINT)
    assert (process.communicate(timeout=60)[1], process.returncode) == ("", 0)
    labeler = ssl_exp.Labeler.open("out", pd.read_csv("table.csv", dtype=str))
    assert labeler.estimate()["n_labeled"] == 100


def test_kill_loses_nothing_confirmed(annotate, visit, clients, stored, eventually, tmp_path):
    clients.to_csv("table.csv", index=False)
    process, link = annotate("classifier=logreg", "ssl_method=none")
    person = visit(link)
    given = {person.moves_on("2"): "yes" for _ in range(5)}
    for task in ("annotate", "label"):
        with pytest.raises(InputError, match="Another command is labeling in out"):
            ssl_exp.run(
                f"task={task}", "dataset.path=table.csv", "dataset.target=leaves", "output=out"
            )
    person.sees(UP_TO_DATE)
    children = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    process.wait()
    row = person.row
    person.press("1")
    person.sees(f"#gone:has-text('row {row + 1} is not confirmed')")

    def has_ended(child):
        with suppress(psutil.NoSuchProcess):
            return child.status() == psutil.STATUS_ZOMBIE
        return True

    eventually(lambda: children and all(map(has_ended, children)))

    # The link goes to the user's browser, for which this script stands.
    (opener := tmp_path / "browser").write_text('#!/bin/sh\necho "$1" > link\nmv link opened\n')
    opener.chmod(0o755)
    _, new_link = annotate("browser=true", env=os.environ | {"BROWSER": str(opener)})
    eventually((tmp_path / "opened").exists)
    assert (tmp_path / "opened").read_text().strip() == new_link
    assert new_link.split("/")[3] != link.split("/")[3]
    person = visit(new_link)
    assert person.row not in given
    assert person.reads("#so-far b") == ["5"]
    assert stored() == given


def test_a_reload_keeps_the_row_and_another_tab_gets_another(open_desk, link_to, visit, clients):
    link = link_to(open_desk(clients))
    person = visit(link)
    answered, row = person.moves_on("1"), person.row
    person.page.reload()
    assert person.row == row
    with person.page.expect_popup() as copy:  # like a duplicated tab, it inherits the storage
        person.page.evaluate("window.open(location.href)")
    rows = [row, visit(link).row, type(person)(copy.value).row]
    assert len(set(rows)) == 3
    person.moves_on("ArrowLeft")
    assert person.row == answered


def test_an_answer_whose_reply_is_lost_counts_once(open_desk, link_to, visit, clients, stored):
    person = visit(link_to(open_desk(clients)))
    row = person.row
    person.page.route("**/act", lambda route: (route.fetch(), route.abort()))
    person.press("2")
    person.sees("#gone:has-text('is not confirmed')")
    assert not person.reads(".saved")
    person.press("1")
    person.page.unroute_all(behavior="wait")
    person.sees(".saved")
    assert person.page.is_hidden("#gone")
    assert stored() == {row: "yes"}


def test_the_next_row_does_not_wait_for_the_disk(open_desk, link_to, visit, clients, stored):
    desk = open_desk(clients)
    person = visit(link_to(desk))
    first = person.row
    with desk.lock:
        person.press("2")
        person.sees(f'#card:not([data-row="{first}"])')
        second = person.row
        person.press("1", "2")  # the last key finds its row answered, and no other in view
        assert (person.reads(".saved"), stored()) == ([], {})
    person.sees(f".saved:has-text('Row {second + 1} ')")
    assert stored() == {first: "yes", second: "no"}


def test_an_answer_that_is_not_saved_brings_its_row_back(
    open_desk, link_to, visit, clients, tmp_path
):
    person = visit(link_to(open_desk(clients)))
    row = person.row
    (tmp_path / "out" / "answers.csv").mkdir()
    person.press("1")
    person.sees(".refused:has-text('not saved')")
    assert (person.row, person.reads("#so-far b")) == (row, ["0"])


def test_every_command_has_a_key(open_desk, link_to, visit, clients, stored):
    desk = open_desk(clients)
    doubted = int(clients.index[clients["leaves"] == "no"][0])
    desk.suspects = {doubted: Suspect("no", "yes", 0.03)}
    person = visit(link_to(desk))
    skipped, unclear = person.moves_on("ArrowRight"), person.moves_on("?")
    person.press(*"mabye", "Enter", "Escape")
    assert stored() == {unclear: "?"}
    novel = person.moves_on("+", *"2 late?", "Enter")
    assert person.keys() == {"no": "1", "2 late?": "2", "yes": "3"}
    assert stored() == {unclear: "?", novel: "2 late?"}
    person.moves_on("ArrowLeft")
    assert (person.row, person.keys()) == (novel, {"no": "1", "yes": "2"})
    person.moves_on("ArrowDown", "ArrowDown", "Enter")

    person.moves_on("]")
    assert (person.row, person.reads(PRESET)) == (doubted, ["no"])
    person.press("2")
    person.sees("#nothing")
    person.press("]")
    person.sees(".past")
    assert person.reads(".past .badge") == ["yes", "yes", "cannot tell"]
    person.type(str(unclear + 1))
    person.sees(f'.past > :first-child .row-number:text-is("{unclear + 1}")')
    person.press("Enter")
    person.sees(f'#card[data-row="{unclear}"]')
    person.press("1")
    person.sees(f".saved:has-text('Row {unclear + 1} saved as no')")
    assert stored() == {unclear: "no", novel: "yes", doubted: "yes"}
    assert skipped not in stored()


def test_a_first_class_may_be_part_of_anothers_name(open_desk, link_to, visit, truth, stored):
    person = visit(link_to(open_desk(truth.assign(leaves=""))))
    rows = [person.moves_on(*typed, "Enter") for typed in ("not spam", "spam", "no")]
    assert stored() == dict(zip(rows, ["not spam", "spam", "not spam"], strict=True))


def test_a_held_key_answers_one_row(open_desk, link_to, visit, clients, stored):
    person = visit(link_to(open_desk(clients)))
    row = person.row
    person.page.keyboard.down("1")
    person.sees(".saved")
    for _ in range(3):
        person.page.keyboard.down("1")
    person.page.keyboard.up("1")
    second = person.moves_on("2")
    assert stored() == {row: "no", second: "yes"}


def test_the_last_rows_and_the_skipped_ones(open_desk, link_to, visit, truth, stored):
    table = truth.assign(leaves=truth["leaves"].map({"no": "0", "yes": "1"}).mask(truth.index == 9))
    person = visit(link_to(open_desk(table)))
    assert (person.row, person.keys()) == (9, {"0": "0", "1": "1"})
    person.press("ArrowRight")
    person.sees("#nothing:has-text('Only skipped rows are left')")
    person.press("Enter")
    person.sees("#card")
    person.press("0")
    person.sees("#nothing:has-text('Every row is answered')")
    assert stored() == {9: "0"}


def test_of_many_classes_the_likeliest_lead_unless_the_row_is_drawn(
    open_desk, link_to, visit, truth, stored
):
    names = [f"{a}_{b}" for a in ("card", "cash", "émigré", "top") for b in ("fee", "late", "lost")]
    desk = open_desk(truth.assign(leaves=pd.Series(names * 4)))
    likeliest = tuple((name, 0.5 / rank) for rank, name in enumerate(names[::-1], 1))
    desk.dealer.replace_batch(Offer(Question(row, "strategy"), likeliest) for row in (60, 61))
    person = visit(link_to(desk))
    assert (person.row, person.keys()) == (60, dict(zip(names[::-1], "12345", strict=False)))
    person.moves_on("2")
    person.type("la ca")
    assert person.keys() == {"cash_late": "1", "card_late": "2"}
    person.moves_on("2")
    assert person.reads(".option .name") == names
    assert not person.reads(f"{PRESET}, .option .track")
    drawn = person.moves_on("Enter", *"EMIGRE lo", "Enter")
    assert stored() == {60: "top_late", 61: "card_late", drawn: "émigré_lost"}


def test_text_stays_text(open_desk, link_to, visit, truth):
    markup = "<img src=x onerror=\"document.title='ran'\"><b>bold</b> &amp;"
    table = truth[:40].rename(columns={"calls": f"<i>{markup}"})
    table.insert(0, "note", [f"{markup} and more words on row {row}" for row in range(40)])
    table["leaves"] = pd.Series([markup, "</div>"] * 5)
    person = visit(link_to(open_desk(table, "encoder=words")))
    assert person.reads(f'#card[data-row="{person.row}"] .text dd') == [table["note"][person.row]]
    assert f"<i>{markup}" in person.reads("dt")
    person.moves_on(person.keys()[markup])
    assert person.reads("#receipt bdi") == person.reads(".bars bdi") == [markup]
    person.press("[")
    person.sees(".past")
    assert person.reads(".past .badge") == [markup]
    assert not person.reads("img, b:text-is('bold')")
