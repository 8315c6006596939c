"""What a command shows in the terminal. Users' text is never read as markup."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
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


class Console:
    def __init__(self) -> None:
        # In a notebook without ipywidgets, rich would warn at every step of the bar.
        jupyter = None if find_spec("ipywidgets") else False
        self._rich = RichConsole(markup=False, highlight=False, emoji=False, force_jupyter=jupyter)
        if not self._rich.is_terminal and not self._rich.is_jupyter:
            self._rich.width = UNBOUNDED_WIDTH
        self._noticed = {""}

    def say(self, text: str) -> None:
        self._rich.print(text, soft_wrap=True)

    def notice(self, text: str) -> None:
        """Say it once, however many runs give cause."""
        if text not in self._noticed:
            self._noticed.add(text)
            self.say(text)

    def failure(self, text: str) -> None:
        if self._rich.is_terminal or self._rich.is_jupyter:
            self._rich.print(f"FAILED {text}", style="red", soft_wrap=True)
        else:
            print(f"FAILED {text}", file=sys.stderr, flush=True)

    def table(self, header: Sequence[str], rows: Sequence[Sequence[str]], numbers: int) -> None:
        """The last `numbers` columns are aligned to the right."""
        table = Table(box=box.SIMPLE_HEAD)
        for position, name in enumerate(header):
            is_number = position >= len(header) - numbers
            table.add_column(name, justify="right" if is_number else "left", overflow="fold")
        for row in rows:
            table.add_row(*row)
        self._rich.print(table)

    @contextmanager
    def progress(self, total: int) -> Iterator[Callable[[int], None]]:
        columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TimeRemainingColumn())
        with Progress("runs", *columns, console=self._rich, refresh_per_second=4) as bar:
            task = bar.add_task("", total=total)
            yield lambda count: bar.advance(task, count)
