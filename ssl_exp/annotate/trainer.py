"""The process that learns. In a thread, a refit would hold up the page through the GIL."""

import os
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from loky.backend import get_context

from ssl_exp.encoding.progress import Listener, reported_to
from ssl_exp.errors import InputError, first_line
from ssl_exp.labeling.answers import Answer
from ssl_exp.labeling.progress import Progress
from ssl_exp.labeling.session import Session

NICENESS = 10


class Snapshot(NamedTuple):
    """What the trainer's own session needs to equal the page's."""

    answers: list[Answer]
    progress: Progress


class TrainingFailed(Exception):
    """Its message is for the person."""


class Trainer:
    """Runs functions of a session in another process, which starts at the first call.

    `open_session` makes that session there. `listener` hears of downloads and of embedding.
    """

    def __init__(self, open_session: Callable[[], Session], listener: Listener) -> None:
        self._open_session, self._listener = open_session, listener
        self._process: Any = None

    def call(self, function: Callable[..., Any], snapshot: Snapshot, *arguments: Any) -> Any:
        try:
            if self._process is None:
                self._start()
            self._pipe.send((function, snapshot, arguments))
            while (message := self._pipe.recv())[0] == "progress":
                self._listener(*message[1])
        except (EOFError, OSError) as error:
            self.stop()
            raise TrainingFailed(
                "The process that learns has ended; memory may be short."
            ) from error
        if message[0] == "error":
            raise TrainingFailed(message[1])
        return message[1]

    def stop(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            process.terminate()
            process.join()

    def _start(self) -> None:
        # Unlike the standard library's, loky's processes do not run the caller's script again.
        context = get_context("loky")
        self._pipe, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs,))
        process.start()
        self._process = process
        theirs.close()
        self._pipe.send(self._open_session)


def _serve(pipe: Connection) -> None:
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    sending, session = threading.Lock(), None

    def send(kind: str, content: Any) -> None:
        with sending:
            pipe.send((kind, content))

    with suppress(EOFError, ConnectionError), reported_to(lambda *step: send("progress", step)):
        open_session = pipe.recv()
        while True:
            function, snapshot, arguments = pipe.recv()
            try:
                session = session or open_session()
                _catch_up(session, snapshot)
                reply = "result", function(session, *arguments)
            except InputError as error:
                reply = "error", str(error)
            except Exception as error:
                traceback.print_exc()
                reply = "error", f"{type(error).__name__}: {first_line(error)}"
            send(*reply)


def _catch_up(session: Session, snapshot: Snapshot) -> None:
    for answer in session.answers:
        session.answers.remove(answer.row)
    session.answers.add(snapshot.answers, replace=True)
    session.progress = snapshot.progress
