"""What a command shows in the terminal. Users' text is never read as markup."""

import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from importlib.util import find_spec

from rich import box
from rich.console import Console as RichConsole
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TimeElapsedColumn,
    TimeRemainingColumn,
)
from rich.table import Table

#: A file or a pipe has no edge to wrap at.
UNBOUNDED_WIDTH = 400
#: How often a file or a pipe, which cannot show a bar, gets a line of progress.
PROGRESS_SECONDS = 20.0


class Console:
    def __init__(self) -> None:
        # In a notebook without ipywidgets, rich would warn at every step of the bar.
        jupyter = None if find_spec("ipywidgets") else False
        self._rich = RichConsole(markup=False, highlight=False, emoji=False, force_jupyter=jupyter)
        self._is_live = self._rich.is_terminal or self._rich.is_jupyter
        if not self._is_live:
            self._rich.width = UNBOUNDED_WIDTH
        self._noticed = {""}

    def say(self, text: str) -> None:
        self._rich.print(self._printable(text), soft_wrap=True)

    def notice(self, text: str) -> None:
        """Say it once, however many runs give cause."""
        if text not in self._noticed:
            self._noticed.add(text)
            self.say(text)

    def failure(self, text: str) -> None:
        if self._is_live:
            self._rich.print(self._printable(f"FAILED {text}"), style="red", soft_wrap=True)
        else:
            print(f"FAILED {text}", file=sys.stderr, flush=True)

    def table(self, header: Sequence[str], rows: Sequence[Sequence[str]], numbers: int) -> None:
        """The last `numbers` columns are aligned to the right."""
        table = Table(box=box.SIMPLE_HEAD)
        for position, name in enumerate(header):
            is_number = position >= len(header) - numbers
            table.add_column(
                self._printable(name), justify="right" if is_number else "left", overflow="fold"
            )
        for row in rows:
            table.add_row(*map(self._printable, row))
        self._rich.print(table)

    @contextmanager
    def progress(self, total: int, unit: str = "runs") -> Iterator[Callable[[int], None]]:
        """A bar, and the function that moves it on."""
        columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TimeRemainingColumn())
        with Progress(unit, *columns, console=self._rich, refresh_per_second=4) as bar:
            task = bar.add_task("", total=total)
            with self._now_and_then(lambda: f"{bar.tasks[0].completed:,} of {total:,} {unit}"):
                yield lambda count: bar.advance(task, count)

    @contextmanager
    def working(self, what: str) -> Iterator[None]:
        """Show that a step of unknown length, such as "Learning", is still under way."""
        columns = (what, BarColumn(), TimeElapsedColumn())
        hidden = not self._is_live
        bar = Progress(
            *columns, console=self._rich, refresh_per_second=4, transient=True, disable=hidden
        )
        bar.add_task("", total=None)
        with bar, self._now_and_then(lambda: what):
            yield

    @contextmanager
    def _now_and_then(self, state: Callable[[], str]) -> Iterator[None]:
        start, done = time.monotonic(), threading.Event()

        def report() -> None:
            while not self._is_live and not done.wait(PROGRESS_SECONDS):
                self.say(f"{state()}: {timedelta(seconds=round(time.monotonic() - start))} so far")

        threading.Thread(target=report, daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def _printable(self, text: str) -> str:
        """A letter that the output's encoding lacks is written as its escape."""
        encoding = self._rich.encoding
        return text.encode(encoding, "backslashreplace").decode(encoding)
