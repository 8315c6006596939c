"""What is confirmed is on disk, and only that."""

import random

import pandas as pd
import pytest

from ssl_exp.annotate.dealer import Offer
from ssl_exp.annotate.desk import ABANDONED_SECONDS, Suspect
from ssl_exp.errors import InputError
from ssl_exp.labeling.table_rows import Question


def row_of(desk, tab, view="label"):
    return desk.card(tab, view)["row"]


def answer(desk, tab, label, new_class=False):
    desk.answer(tab, "label", row := row_of(desk, tab), label, new_class)
    return row


def test_any_run_of_actions_leaves_on_disk_what_a_dict_would_hold(open_desk, clients, stored):
    desk, chooser, states = open_desk(clients), random.Random(0), [{}]
    tab = desk.tab("a")
    for _ in range(120):
        action = chooser.choice(["answer", "answer", "skip", "change", "undo", "undo"])
        label, state = chooser.choice(["yes", "no", "?"]), states[-1]
        if action == "answer":
            states.append(state | {answer(desk, tab, label): label})
        elif action == "skip":
            desk.skip(tab, "label", row_of(desk, tab))
            states.append(state)
        elif action == "change" and state:
            desk.answer(tab, "answers", row := chooser.choice(list(state)), label)
            states.append(state | {row: label})
        elif action == "undo" and len(states) > 1:
            desk.undo(tab)
            states.pop()
        assert stored() == states[-1]
    again = open_desk(clients).ledger
    assert len(states[-1]) > 3
    assert {row: again.label(row) for row in again.rows} == states[-1]


def test_undo_brings_back_the_row_and_then_the_one_it_pushed_aside(open_desk, clients):
    desk = open_desk(clients)
    first, second = answer(desk, tab := desk.tab("a"), "yes"), row_of(desk, tab)
    desk.undo(tab)
    assert [answer(desk, tab, "no"), answer(desk, tab, "no")] == [first, second]


def test_undo_leaves_alone_what_another_tab_changed_since(open_desk, clients, stored):
    desk = open_desk(clients)
    row = answer(desk, desk.tab("a"), "yes")
    desk.answer(desk.tab("b"), "answers", row, "no")
    with pytest.raises(InputError, match="not undone"):
        desk.undo(desk.tab("a"))
    assert stored() == {row: "no"}


def test_a_skipped_drawn_row_reaches_the_estimate_and_stays_a_drawn_one(open_desk, clients):
    desk = open_desk(clients)
    desk.skip(tab := desk.tab("a"), "label", row := row_of(desk, tab))
    desk = open_desk(clients)
    session = desk.ledger.session
    assert session.round().taught.n_unanswered == 1
    desk.dealer.replace_batch([Offer(Question(row, "strategy"), (("no", 0.6), ("yes", 0.4)))])
    card = desk.card(tab := desk.tab("a"), "label")
    assert (card["row"], card["drawn"], card["likeliest"]) == (row, True, ())
    answer(desk, tab, "yes")
    assert session.round().taught.n_unanswered == 0
    assert session.round().labels.drawn[row]


def test_a_closed_tabs_row_goes_to_another_and_is_answered_once(open_desk, clients, stored):
    now = [0]
    desk = open_desk(clients, clock=lambda: now[0])
    row = row_of(desk, desk.tab("closed"))
    assert answer(desk, desk.tab("open"), "no") != row
    now[0] += ABANDONED_SECONDS + 1
    assert answer(desk, desk.tab("open"), "yes") == row
    with pytest.raises(InputError, match="not saved"):
        desk.answer(desk.tab("closed"), "label", row, "no")
    assert stored()[row] == "yes"


def test_an_answer_that_cannot_be_written_does_not_count(open_desk, clients, stored, monkeypatch):
    desk = open_desk(clients)
    first, row = answer(desk, tab := desk.tab("a"), "yes"), row_of(desk, tab)

    def disk_is_full(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(InputError, match=r"not saved.*No space"):
        patch.setattr("os.fsync", disk_is_full)
        answer(desk, tab, "no")
    assert (list(desk.ledger.counts()), row_of(desk, tab)) == (["yes"], row)
    answer(desk, tab, "no")
    assert stored() == {first: "yes", row: "no"}


def test_a_spreadsheets_answer_can_be_changed_for_good(open_desk, clients, stored):
    folder = open_desk(clients).ledger.folder
    folder.replace_batch([Question(row, "strategy") for row in (50, 51, 52)])
    batch = folder.path / "to_label.csv"
    pd.read_csv(batch, dtype=str).assign(leaves=["yes", "yes", ""]).to_csv(batch, index=False)
    review = folder.session.rows.sheet([Question(0, "review")]).assign(leaves="yes")
    review.to_csv(folder.path / "to_review.csv", index=False)
    desk = open_desk(clients)
    for row, label in {50: "no", 51: "?", 0: "no"}.items():
        desk.answer(desk.tab("a"), "answers", row, label)
    assert [question.row for question in open_desk(clients).ledger.folder.batch()] == [52]
    assert stored() == {50: "no", 51: "?", 0: "no"}


def test_answers_saved_over_from_elsewhere_are_put_back(open_desk, clients, stored, tmp_path):
    desk = open_desk(clients)
    row = answer(desk, desk.tab("a"), "yes")
    (tmp_path / "out" / "answers.csv").write_text("row,leaves\n")
    desk.ledger.close()
    assert stored() == {row: "yes"}
    assert "row,leaves\n" in [path.read_text() for path in tmp_path.glob("out/earlier/*")]


def test_a_review_corrects_the_tables_label_and_can_be_undone(open_desk, clients):
    desk = open_desk(clients)
    session, labels = desk.ledger.session, clients["leaves"]
    rival = {"yes": "no", "no": "yes"}
    desk.suspects = {row: Suspect(labels[row], rival[labels[row]], 0.1) for row in (7, 3)}
    tab = desk.tab("a")
    assert [row_of(desk, tab, "review"), row_of(desk, desk.tab("b"), "review")] == [7, 3]
    with pytest.raises(InputError, match="keep it"):
        desk.answer(tab, "review", 7, "?")
    desk.answer(tab, "review", 7, rival[labels[7]])
    assert session.classes[session.round().labels.codes[7]] == rival[labels[7]]
    assert desk.card(tab, "review") is None
    desk.undo(tab)
    assert desk.card(tab, "review")["label"] == labels[7]


def test_new_classes_come_last_and_are_read_back_as_typed(open_desk, clients):
    desk, names = open_desk(clients, "new_classes=[maybe]"), ["=1+1", "NA", 'a,"b"', "błąd", "007"]
    for name in [*names, "YES"]:
        answer(desk, desk.tab("a"), name, new_class=True)
    assert desk.ledger.classes == ["no", "yes", "maybe", *names]
    assert open_desk(clients).ledger.classes == ["no", "yes", *names]


def test_changing_the_first_answer_moves_no_key(open_desk, truth):
    desk = open_desk(truth.assign(leaves=""))
    rows = [answer(desk, desk.tab("a"), name, new_class=True) for name in "aba"]
    assert desk.tally()["classes"] == ["a", "b"]
    desk.answer(desk.tab("a"), "answers", rows[0], "b")
    assert desk.tally()["classes"] == ["a", "b"]


@pytest.mark.parametrize(
    ("label", "new_class"), [("nope", False), ("?", True), ("", True), ("a\0b", True)]
)
def test_what_is_no_class_is_refused(open_desk, clients, stored, label, new_class):
    desk = open_desk(clients)
    with pytest.raises(InputError, match="class"):
        answer(desk, desk.tab("a"), label, new_class)
    assert not stored()


def test_columns_are_ranked_and_then_stay_until_the_labels_have_doubled(open_desk, clients):
    table = pd.concat([pd.DataFrame({"id": [f"c{row}" for row in clients.index]}), clients], axis=1)
    layout = open_desk(table).layout

    def names():
        return [name for name, _ in layout.cells(0)["fields"]]

    layout.rank(["years", "calls"], 40)
    layout.rank(["calls", "years"], 79)
    assert names() == ["years", "calls", "other", "id"]
    layout.rank(["calls", "years"], 80)
    assert names() == ["calls", "years", "other", "id"]
