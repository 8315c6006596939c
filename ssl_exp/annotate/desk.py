"""What each open tab has before it, and what a person can do there."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ssl_exp.annotate.dealer import Dealer, Offer
from ssl_exp.annotate.layout import Layout
from ssl_exp.annotate.ledger import Entry, Ledger
from ssl_exp.arrays import UNLABELED
from ssl_exp.errors import InputError
from ssl_exp.labeling.answers import CANNOT_TELL
from ssl_exp.labeling.row_keys import RANDOM, REVIEW
from ssl_exp.labeling.table_rows import Question

View = Literal["label", "review", "answers"]
#: A tab that is silent for so long loses its rows. A browser wakes a hidden tab once a minute.
ABANDONED_SECONDS = 150
MOST_LISTED = 200


class Suspect(NamedTuple):
    """A label, the probability that a model which never saw it gives it, and the best other one."""

    label: str
    rival: str
    probability: float


class Step(NamedTuple):
    """What it takes to undo an action. `offer` is set if it was in the view "label"."""

    view: View
    before: Entry
    after: Entry
    offer: Offer | None


@dataclass
class Tab:
    """The last of `hand` is in view, and the one before it comes next."""

    hand: list[Offer] = field(default_factory=list)
    suspect: int | None = None
    steps: list[Step] = field(default_factory=list)
    seen_at: float = 0.0
    last_action: str = ""
    last_outcome: dict[str, Any] = field(default_factory=dict)


class Desk:
    """Hold `lock` for any use of it or of its parts.

    Attributes
    ----------
    suspects : dict
        By row, the likeliest to be wrong first.
    """

    def __init__(self, ledger: Ledger, clock: Callable[[], float] = time.monotonic) -> None:
        self.ledger, self._clock, session = ledger, clock, ledger.session
        self.lock, self.layout = threading.Lock(), Layout(session)
        open_rows = session.file.table.codes == UNLABELED
        open_rows[list(ledger.rows)] = False
        recipe = session.recipe
        self.dealer = Dealer(open_rows, recipe.random_share, recipe.seed, len(ledger.rows))
        self.suspects: dict[int, Suspect] = {}
        self._tabs: dict[str, Tab] = {}
        self._skipped: dict[int, Offer] = {}
        self._passed_suspects: set[int] = set()
        self._doubts: dict[int, Suspect] = {}  # as first shown; a refit may drop the row in view

    def tab(self, name: str) -> Tab:
        tab, now = self._tabs.setdefault(name, Tab()), self._clock()
        tab.seen_at = now
        for other in self._tabs.values():
            if now - other.seen_at > ABANDONED_SECONDS:
                self.dealer.returned.extend(reversed(other.hand))
                other.hand, other.suspect = [], None
        return tab

    def answer(self, tab: Tab, view: View, row: int, label: str, new_class: bool = False) -> None:
        question = self._question(tab, view, row)
        if label == CANNOT_TELL and question.picked == REVIEW:
            raise InputError("This row has a label: keep it, or choose another.")
        before = self.ledger.entry(row)
        self.ledger.answer(question, label, new_class)
        self._finish(tab, view, before)

    def skip(self, tab: Tab, view: View, row: int) -> None:
        question, before = self._question(tab, view, row), self.ledger.entry(row)
        if view == "label":
            self.ledger.skip(question)
            self._skipped[row] = tab.hand[-1]
        elif view == "review":
            self._passed_suspects.add(row)
        self._finish(tab, view, before)

    def undo(self, tab: Tab) -> Step:
        if not tab.steps:
            raise InputError("There is nothing to undo here. Change an earlier answer in Answers.")
        step = tab.steps[-1]
        row = step.before.row
        was_skipped = step.offer and not step.after.answers
        if self.ledger.entry(row) != step.after or (was_skipped and row not in self._skipped):
            tab.steps.pop()
            raise InputError(f"Row {row + 1:,} was taken up again since, so that is not undone.")
        self.ledger.restore(step.before)
        tab.steps.pop()
        if step.offer:
            self._skipped.pop(row, None)
            tab.hand.append(step.offer)
        elif step.view == "review":
            self._passed_suspects.discard(row)
            tab.suspect = row
        return step

    def bring_back_skipped(self, view: View) -> None:
        if view == "review":
            self._passed_suspects.clear()
        else:
            self.dealer.returned.extend(self._skipped.values())
            self._skipped.clear()

    def card(self, tab: Tab, view: View, opened: int | None = None) -> dict[str, Any] | None:
        """The row that the tab shows in this view. In "answers", it is the one `opened`."""
        if view == "label":
            return self._offered(tab, 1)
        if view == "review":
            if tab.suspect is None or self.ledger.label(tab.suspect) in (None, CANNOT_TELL):
                held = {other.suspect for other in self._tabs.values()}
                tab.suspect = next((row for row in self._to_review() if row not in held), None)
            if (row := tab.suspect) is None:
                return None
            if row not in self._doubts:
                self._doubts[row] = self.suspects[row]
            return self._card(row, label=self.ledger.label(row), doubt=self._doubts[row]._asdict())
        if opened is None or (answer := self.ledger.last_answer(opened)) is None:
            return None
        return self._card(opened, label=answer.label, corrected=answer.question.picked == REVIEW)

    def next_card(self, tab: Tab, view: View) -> dict[str, Any] | None:
        """The row after that, which the page shows while an answer is still being saved."""
        return self._offered(tab, 2) if view == "label" else None

    def tally(self) -> dict[str, Any]:
        return {
            "classes": self.ledger.classes,
            "counts": list(self.ledger.counts().items()),
            "skipped": {"label": len(self._skipped), "review": len(self._passed_suspects)},
            "suspects": len(self._to_review()),
            "held": sum(len(tab.hand) for tab in self._tabs.values()),
        }

    def past_answers(self, search: str) -> dict[str, Any]:
        """The latest answers that have `search` in their class, row number or gist."""
        rows = list(self.ledger.rows)[::-1]
        tried = rows if search else rows[:MOST_LISTED]
        found = [
            {"row": row, "label": answer.label, "picked": answer.question.picked, "gist": gist}
            for row, gist in zip(tried, self.layout.gists(tried), strict=True)
            if (answer := self.ledger.last_answer(row))
            and search.casefold() in f"{row + 1} {answer.label} {gist}".casefold()
        ]
        return {"lines": found[:MOST_LISTED], "total": len(found if search else rows)}

    def _card(self, row: int, **more: Any) -> dict[str, Any]:
        return {"row": row, **self.layout.cells(row), **more}

    def _offered(self, tab: Tab, place: int) -> dict[str, Any] | None:
        while len(tab.hand) < place and (dealt := self.dealer.deal()):
            tab.hand.insert(0, self._still_drawn(dealt))
        if len(tab.hand) < place:
            return None
        offer = tab.hand[-place]
        return self._card(offer.row, drawn=bool(offer.question.chance), likeliest=offer.likeliest)

    def _question(self, tab: Tab, view: View, row: int) -> Question:
        if view == "label" and tab.hand and tab.hand[-1].row == row:
            return tab.hand[-1].question
        if view == "review" and tab.suspect == row:
            return Question(row, REVIEW)
        if view == "answers" and (answer := self.ledger.last_answer(row)):
            return answer.question
        raise InputError(f"That was not saved: row {row + 1:,} is no longer this tab's.")

    def _finish(self, tab: Tab, view: View, before: Entry) -> None:
        offer = tab.hand.pop() if view == "label" else None
        if view == "review":
            tab.suspect = None
        tab.steps.append(Step(view, before, self.ledger.entry(before.row), offer))

    def _still_drawn(self, offer: Offer) -> Offer:
        """A drawn row that was skipped on an earlier day is owed to the random sample."""
        if not offer.question.chance and self.ledger.entry(offer.row).is_skipped:
            return Offer(Question(offer.row, RANDOM, 1.0))
        return offer

    def _to_review(self) -> list[int]:
        settled = self._passed_suspects | self.ledger.session.answers.corrections.keys()
        return [
            row
            for row, suspect in self.suspects.items()
            if row not in settled and self.ledger.label(row) == suspect.label
        ]
