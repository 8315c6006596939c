"""The batch and the answers in the output folder.

Copies are kept of both, since a batch may hold remarks, and answers.csv may get saved over.
"""

from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from ssl_exp.errors import InputError
from ssl_exp.io.output import keep_copy, writing_to
from ssl_exp.io.spreadsheet import write_csv
from ssl_exp.labeling.answer_files import read_answers
from ssl_exp.labeling.answers import Answers
from ssl_exp.labeling.table_rows import TableRows

LABELED, BATCH, ANSWERS, REPORT = "labeled.csv", "to_label.csv", "answers.csv", "report.html"
WRITTEN = (LABELED, BATCH, ANSWERS, REPORT)


class Rounds:
    """The batch and the answers of one table. Use it in a `with` block, which locks the folder."""

    def __init__(self, folder: Path, rows: TableRows, answers: Answers) -> None:
        self.folder, self.rows, self.answers = folder, rows, answers
        self._lock = FileLock(folder / ".lock", blocking=False)
        self._batch_as_read: bytes | None = None

    def __enter__(self) -> "Rounds":
        with writing_to(self.folder):
            try:
                self._lock.acquire()
            except Timeout:
                raise InputError(f"Another command is labeling in {self.folder}.") from None
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def collect(self, given: Path | None = None) -> int:
        """Add the answers in `given` and in the folder's batch to answers.csv; count the new ones.

        If any answer is refused, nothing is written.
        """
        stored, batch = self.folder / ANSWERS, self.folder / BATCH
        if stored.exists():
            self.answers.add(read_answers(stored, self.rows))
        before, undecided = len(self.answers.by_row), len(self.answers.undecided)
        self._batch_as_read = self._read_batch()
        if self._batch_as_read is not None:
            self.answers.add(read_answers(batch, self.rows))
        for path in self._elsewhere(given):
            self.answers.add(read_answers(path, self.rows, asked=batch))
        added = len(self.answers.by_row) - before
        changed = added or len(self.answers.undecided) != undecided
        if changed or not all(answer.has_key for answer in self.answers.by_row.values()):
            with writing_to(self.folder):
                keep_copy(stored)
                write_csv(self.answers.as_frame(self.rows.answer_column), stored)
                keep_copy(stored)
        return added

    def replace_batch(self, batch: pd.DataFrame) -> bool:
        """False, with the old batch left in place, if it was saved again since it was read."""
        if self._read_batch() != self._batch_as_read:
            return False
        with writing_to(self.folder):
            keep_copy(self.folder / BATCH)
            write_csv(batch, self.folder / BATCH)
        return True

    def unread_batches(self, given: Path | None) -> list[Path]:
        """Files such as to_label.xlsx that were saved after the batch was written."""
        batch = self.folder / BATCH
        return [
            path
            for path in sorted(self.folder.glob(f"{batch.stem}*"))
            if batch.exists()
            and path.stat().st_mtime > batch.stat().st_mtime
            and not (given and given.resolve() == path.resolve())
        ]

    def _elsewhere(self, given: Path | None) -> list[Path]:
        """A batch in an earlier output folder brings the answers of that folder with it."""
        if given is None or (given.exists() and given.resolve() == (self.folder / BATCH).resolve()):
            return []
        beside = given.parent / ANSWERS
        moved_on = given.parent.resolve() != self.folder.resolve()
        is_output = given.stem == Path(BATCH).stem and (given.parent / LABELED).exists()
        return [beside, given] if moved_on and is_output and beside.exists() else [given]

    def _read_batch(self) -> bytes | None:
        batch = self.folder / BATCH
        with writing_to(self.folder):
            return batch.read_bytes() if batch.exists() else None
