"""The output folder. Whatever a person may have typed in it is saved before it is replaced."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock, Timeout

from ssl_exp.atomic import write_atomically
from ssl_exp.errors import InputError
from ssl_exp.labeling.answer_files import read_answers
from ssl_exp.labeling.answers import Answers
from ssl_exp.labeling.rows import TableRows
from ssl_exp.report.spreadsheet import write_csv

LABELED, BATCH, ANSWERS, REPORT = "labeled.csv", "to_label.csv", "answers.csv", "report.html"
WRITTEN = (LABELED, BATCH, ANSWERS, REPORT)
EARLIER = "earlier"


def as_path(setting: Any) -> Path | None:
    return None if setting is None else Path(str(setting)).expanduser()


def output_folder(setting: Any, names: Iterable[str], source: Path | None) -> Path:
    """The folder, once it is known that writing `names` there can work and harms no input."""
    folder = as_path(setting)
    if folder is None:
        raise InputError("Name a folder for the results: output=FOLDER.")
    with writing_to(folder):
        for path in (folder, *(folder / name for name in names)):
            if source and path.is_file() and source.is_file() and path.samefile(source):
                raise InputError(
                    f"output={folder} would overwrite the input {source}. Choose another folder."
                )
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"output={folder}: {nearest} is not a folder that can be written to.")
    return folder


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"A file in {folder} cannot be written: {error}. If a spreadsheet has it open, close "
            "it there, and run the same command again."
        ) from error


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
        before = len(self.answers.by_row)
        self._batch_as_read = self._read_batch()
        if self._batch_as_read is not None:
            self.answers.add(read_answers(batch, self.rows))
        for path in self._elsewhere(given):
            self.answers.add(read_answers(path, self.rows, asked=batch))
        added = len(self.answers.by_row) - before
        if added or not all(answer.has_key for answer in self.answers.by_row.values()):
            with writing_to(self.folder):
                self._keep_copy(stored)
                write_csv(self.answers.as_frame(self.rows.answer_column), stored)
                self._keep_copy(stored)
        return added

    def replace_batch(self, batch: pd.DataFrame) -> bool:
        """False, with the old batch left in place, if it was saved again since it was read."""
        if self._read_batch() != self._batch_as_read:
            return False
        with writing_to(self.folder):
            self._keep_copy(self.folder / BATCH)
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

    def keep_edited_labels(self) -> Path | None:
        """A copy of labeled.csv, if it was saved after the report, which is written last."""
        labeled, report = self.folder / LABELED, self.folder / REPORT
        with writing_to(self.folder):
            written = report.stat().st_mtime_ns if report.exists() else 0
            edited = labeled.exists() and labeled.stat().st_mtime_ns > written
            return self._keep_copy(labeled) if edited else None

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

    def _keep_copy(self, path: Path) -> Path | None:
        """A batch may hold remarks, and answers.csv may get saved over."""
        if not path.exists():
            return None
        content, number = path.read_bytes(), 1
        while (copy := self.folder / EARLIER / f"{path.stem}-{number}.csv").exists():
            if copy.read_bytes() == content:
                return copy
            number += 1
        write_atomically(copy, content)
        return copy
