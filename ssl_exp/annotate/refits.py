"""Keeping the model abreast of the answers, in the background."""

import copy
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ssl_exp.annotate import findings
from ssl_exp.annotate.desk import Desk
from ssl_exp.annotate.trainer import Snapshot, Trainer, TrainingFailed
from ssl_exp.arrays import UNLABELED
from ssl_exp.errors import InputError
from ssl_exp.labeling.folder import Folder
from ssl_exp.labeling.progress import Progress
from ssl_exp.labeling.session import Session

#: A batch holds three times the rows that the last one had to last for, within these bounds.
FEWEST_QUEUED, MOST_QUEUED = 30, 300
#: The estimates cost several fits, so they wait for so many changes, or for a pause.
CHANGES_PER_ESTIMATE, PAUSE_SECONDS = 5, 1.5

#: Writes a session's results into a folder, and returns lines that say what was written.
Writer = Callable[[Folder], list[str]]


class Written(NamedTuple):
    lines: list[str]
    progress: Progress
    sheets: dict[str, bytes | None]


class Refits:
    """A thread that has the trainer fit, estimate and write. Use it in a `with` block.

    `open_session` and `write` run in the trainer's process, so they must be picklable.
    """

    def __init__(
        self,
        desk: Desk,
        open_session: Callable[[], Session],
        write: Writer,
        say: Callable[[str], None],
    ) -> None:
        self._desk, self._ledger, self._write, self._say = desk, desk.ledger, write, say
        self._trainer = Trainer(open_session, self._note_progress)
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._wake = threading.Condition(desk.lock)
        self._is_stopped = self._is_to_write = False
        self._fitted_at = self._estimated_at = self._written_at = -1
        self._turn = desk.dealer.turn
        self._shown: dict[str, Any] = dict.fromkeys(
            ("panel", "step", "error", "written", "write_error")
        )

    def __enter__(self) -> "Refits":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._wake:
            self._is_stopped = True
            self._wake.notify()
        while self._thread.is_alive():  # it may be just starting the process
            self._trainer.stop()
            self._thread.join(0.05)
        self._trainer.stop()

    def notify(self, write: bool = False) -> None:
        """After a change to the answers, or to have the results written. Hold the desk's lock."""
        self._is_to_write |= write
        self._wake.notify()

    def status(self) -> dict[str, Any]:
        changes = self._ledger.n_changes
        return self._shown | {
            "learning": self._estimated_at != changes,
            "writing": self._is_to_write,
            "written_is_current": self._written_at == changes,
        }

    def _run(self) -> None:
        while work := self._next_work():
            with self._desk.lock:
                session, changes = self._ledger.session, self._ledger.n_changes
                snapshot = Snapshot(list(session.answers), copy.deepcopy(session.progress))
            error = None
            try:
                work(snapshot, changes)
            except (TrainingFailed, InputError) as failure:
                if self._is_stopped:
                    return
                self._say(error := str(failure))
            with self._desk.lock:
                self._shown["step"] = None
                if work == self._write_results:
                    self._is_to_write, self._shown["write_error"] = False, error
                else:
                    self._shown["error"] = error
                    if error:  # the next answer may mend it
                        self._fitted_at = self._estimated_at = changes

    def _next_work(self) -> Callable[[Snapshot, int], None] | None:
        def is_due() -> bool:
            return (
                self._is_stopped or self._is_to_write or self._fitted_at != self._ledger.n_changes
            )

        with self._wake:
            lag = self._fitted_at - self._estimated_at
            is_first = lag and self._estimated_at < 0
            if not (is_overdue := is_first or lag >= CHANGES_PER_ESTIMATE):
                self._wake.wait_for(is_due, PAUSE_SECONDS if lag else None)
            if self._is_stopped:
                return None
            if self._is_to_write:
                return self._write_results
            return self._estimate if is_overdue or not is_due() else self._fit

    def _fit(self, snapshot: Snapshot, changes: int) -> None:
        dealer, table = self._desk.dealer, self._ledger.session.file.table
        with self._desk.lock:
            without = np.flatnonzero(~dealer.open_rows & (table.codes == UNLABELED)).tolist()
            count = min(max(3 * (dealer.turn - self._turn), FEWEST_QUEUED), MOST_QUEUED)
            self._turn = dealer.turn
        batch = self._trainer.call(findings.next_batch, snapshot, count, without)
        with self._desk.lock:
            dealer.replace_batch(batch)
            self._fitted_at = changes

    def _estimate(self, snapshot: Snapshot, changes: int) -> None:
        found: findings.Findings = self._trainer.call(findings.assess, snapshot)
        for notice in found.notices:
            self._say(notice)
        with self._desk.lock:
            self._desk.suspects, self._shown["panel"] = found.suspects, found.panel
            self._desk.layout.rank(found.important_columns, found.panel["n_labeled"])
            self._estimated_at = changes
            self._keep(found.progress)
        # The estimate has fitted the model that picks rows, so a new batch comes cheap.
        if self._fitted_at != changes:
            self._fit(snapshot, changes)

    def _write_results(self, snapshot: Snapshot, changes: int) -> None:
        folder = self._ledger.folder
        written: Written = self._trainer.call(
            _write_beside_the_page, snapshot, self._write, folder.path, folder.as_read
        )
        self._say("\n".join(written.lines))
        with self._desk.lock:
            folder.as_read, self._written_at = written.sheets, changes
            self._shown["written"] = written.lines
            self._keep(written.progress)

    def _keep(self, theirs: Progress) -> None:
        ours = self._ledger.session.progress
        ours.rounds, ours.positive = theirs.rounds, theirs.positive
        self._ledger.folder.store_progress()

    def _note_progress(self, what: str, done: int, total: int) -> None:
        self._shown["step"] = {"what": what, "done": done, "total": total} if done < total else None


class _LentFolder(Folder):
    """The page holds the lock, and its progress.json may be newer than the trainer's."""

    def store_progress(self) -> None:
        pass


def _write_beside_the_page(
    session: Session, write: Writer, path: Path, sheets: dict[str, bytes | None]
) -> Written:
    folder = _LentFolder(path, session)
    folder.as_read = sheets
    return Written(write(folder), session.progress, folder.as_read)
