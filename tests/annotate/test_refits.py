"""The model behind the page."""

import functools

import psutil
import pytest

from ssl_exp.annotate import findings
from ssl_exp.annotate.refits import Refits
from ssl_exp.labeling.answers import Answer
from ssl_exp.labeling.session import Session
from ssl_exp.labeling.table_rows import Question

QUICK = ("classifier=logreg", "ssl_method=none")


@pytest.mark.parametrize(
    ("query", "picks"),
    [("diverse", {"strategy", "random"}), ("audit", {"audit"}), ("none", set())],
)
def test_only_the_strategys_rows_come_with_suggestions(open_desk, clients, query, picks):
    session = open_desk(clients, *QUICK, f"query={query}").ledger.session
    batch = findings.next_batch(session, 20, without=list(range(40, 300)))
    assert {offer.question.picked for offer in batch} == picks
    for offer in batch:
        assert offer.row >= 300
        assert bool(offer.likeliest) == (offer.question.picked == "strategy")


def test_a_wrong_label_is_the_first_suspect(open_desk, clients):
    row = (clients["calls"] - clients["years"])[:40].idxmin()
    clients.loc[row, "leaves"] = "yes"
    suspects = findings.assess(open_desk(clients, *QUICK).ledger.session).suspects
    assert (next(iter(suspects)), suspects[row][:2]) == (row, ("yes", "no"))


def test_the_first_answers_do_not_fix_the_positive_class(open_desk, truth):
    session = open_desk(truth.assign(leaves=""), *QUICK).ledger.session
    session.answers.add(
        Answer(Question(row, "random", 1.0), label) for row, label in enumerate("aab")
    )
    found = findings.assess(session)
    assert (found.progress.positive, found.panel["score"]) == (None, None)


def test_the_curve_keeps_few_of_many_refits():
    rounds = []
    for count in range(40, 1001):
        rounds.append({"n_labeled": count})
        findings.thin_out(rounds)
    counts = [entry["n_labeled"] for entry in rounds]
    assert (counts[:3], counts[-1]) == ([40, 50, 60], 1000)
    assert len(counts) < 40


def test_labeling_goes_on_when_learning_fails(open_desk, truth, eventually, stored):
    desk = open_desk(truth.assign(leaves=""), *QUICK, "dataset.positive=spam")
    session, tab = desk.ledger.session, desk.tab("a")
    refits = Refits(desk, functools.partial(Session, session.file, session.config), None, print)

    def error_after(*labels):
        with desk.lock:
            for label in labels:
                if label == "undo":
                    desk.undo(tab)
                else:
                    desk.answer(tab, "label", desk.card(tab, "label")["row"], label, True)
            refits.notify()
        eventually(lambda: not refits.status()["learning"])
        return refits.status()["error"]

    with refits:
        assert "Did you mean 'spma'" in error_after("ham", "spma")
        assert error_after("undo", "spam") is None
        psutil.Process(refits._trainer._process.pid).kill()
        assert "has ended" in error_after("ham")
        assert error_after("spam") is None
        assert refits.status()["panel"]["n_labeled"] == len(stored()) == 4
