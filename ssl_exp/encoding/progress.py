"""The progress of a download or a long embedding: on standard error, and to a listener."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from tqdm import tqdm

#: Takes what is being done, how much of it is done, and how much there is.
Listener = Callable[[str, int, int], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def reported_to(listener: Listener) -> Iterator[None]:
    """Tell `listener` of the work that this thread starts in the block. Any thread may call it."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


class Bar(tqdm):
    """Silent for a few texts that take under a second. A log gets an update every ten seconds."""

    def __init__(self, **options: Any) -> None:
        self._listener = None if options.get("disable") else _listener.get()
        interval = 0.2 if sys.stderr.isatty() else 10
        delay = 1 if (options.get("total") or 0) < 200 else 0
        super().__init__(**options, delay=delay, mininterval=interval, maxinterval=60)
        self.update(0)

    def update(self, n: float | None = 1) -> None:
        super().update(n)
        if self._listener and self.total:
            self._listener(self.desc, int(self.n), int(self.total))


class DownloadBar(Bar):
    """The hub's client may add a second bar, for bytes written, below that of bytes received."""

    def __init__(self, **options: Any) -> None:
        own = {"desc": "Downloading the text model", "disable": bool(options.get("position"))}
        super().__init__(**options | own)


# tqdm's own lock is shared between processes, and starts one more to track it.
Bar.set_lock(threading.RLock())
