"""The page's files and its two calls, served on loopback."""

import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

import uvicorn
from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from pydantic import BaseModel, Field

from ssl_exp.annotate.desk import Desk, Tab, View
from ssl_exp.annotate.guard import HOST, Guard
from ssl_exp.annotate.refits import Refits
from ssl_exp.arrays import UNLABELED
from ssl_exp.errors import InputError
from ssl_exp.labeling.folder import REPORT

PAGE = Path(__file__).parent / "page"
#: Not left to `mimetypes`, which on Windows may call a script plain text.
MEDIA_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
MEDIA_TYPES |= {"svg": "image/svg+xml"}
#: The report has its styles inside. It is a file that others may have written, so it runs nothing.
REPORT_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"

Name = Annotated[str, Field(min_length=1, max_length=64)]
Text = Annotated[str, Field(max_length=2_000)]


class Look(BaseModel):
    """A tab asks what to show. `opened` and `search` are those of the view "answers"."""

    tab: Name
    view: View = "label"
    opened: int | None = None
    search: Text = ""


class Action(Look):
    """An action that is sent again with the same `id` is not done again."""

    id: Name
    do: Literal["answer", "skip", "undo", "bring_back", "write"]
    row: int = -1
    label: Text = ""
    new_class: bool = False


def page_app(desk: Desk, refits: Refits) -> FastAPI:
    app, session = FastAPI(openapi_url=None), desk.ledger.session
    files = {path.name: path.read_bytes() for path in PAGE.iterdir()}
    codes = session.file.table.codes
    table = {
        "name": session.name,
        "target": session.file.target,
        "n_rows": len(codes),
        "n_given": int((codes != UNLABELED).sum()),
        "has_classes": len(session.file.table.classes) > 1,
    }

    def screen(tab: Tab, view: View, opened: int | None, search: str) -> dict[str, Any]:
        card = desk.card(tab, view, opened)
        return {
            "table": table,
            "view": view,
            "card": card,
            "next_card": desk.next_card(tab, view),
            "past": desk.past_answers(search) if view == "answers" and not card else None,
            "can_undo": bool(tab.steps),
            "model": refits.status(),
            **desk.tally(),
        }

    def perform(tab: Tab, action: Action) -> dict[str, Any]:
        if action.do == "answer":
            label = " ".join(action.label.split()) if action.new_class else action.label
            desk.answer(tab, action.view, action.row, label, action.new_class)
            return {"row": action.row, "label": tab.steps[-1].after.answers[-1].label}
        if action.do == "undo":
            step = desk.undo(tab)
            return {"row": step.before.row, "view": step.view}
        if action.do == "skip":
            desk.skip(tab, action.view, action.row)
        elif action.do == "bring_back":
            desk.bring_back_skipped(action.view)
        return {"row": action.row}

    @app.post("/look")
    def look(asked: Look) -> Response:
        with desk.lock:
            return JSONResponse(screen(desk.tab(asked.tab), asked.view, asked.opened, asked.search))

    @app.post("/act")
    def act(action: Action) -> Response:
        with desk.lock:
            tab = desk.tab(action.tab)
            if action.id != tab.last_action:
                try:
                    tab.last_outcome = perform(tab, action)
                except InputError as error:
                    tab.last_outcome = {"refused": str(error)}
                tab.last_action = action.id
                refits.notify(write=action.do == "write")
            outcome = tab.last_outcome
            shown = screen(tab, outcome.get("view", action.view), action.opened, action.search)
            return JSONResponse(shown | {"outcome": outcome})

    @app.get(f"/{REPORT}")
    def report() -> Response:
        if not (path := desk.ledger.folder.path / REPORT).is_file():
            raise HTTPException(404)
        return HTMLResponse(path.read_bytes(), headers={"content-security-policy": REPORT_POLICY})

    @app.get("/{name:path}")
    def page_file(name: str) -> Response:
        if (name := name or "index.html") not in files:
            raise HTTPException(404)
        return Response(files[name], media_type=MEDIA_TYPES[name.rpartition(".")[2]])

    @app.exception_handler(RequestValidationError)
    def refuse(_: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        return PlainTextResponse(f"{first['loc'][-1]}: {first['msg']}", 422)

    return app


def listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((HOST, port or 0))
    except (OSError, OverflowError) as error:
        raise InputError(f"Port {port} is not free. Choose another with port=<number>.") from error


@contextmanager
def serving(app: FastAPI, listener: socket.socket) -> Iterator[str]:
    """The link to the page. It is served by a thread, so that a notebook's own loop is no bar."""
    key, port = secrets.token_urlsafe(24), listener.getsockname()[1]
    options: dict[str, Any] = {"http": "h11", "ws": "none", "lifespan": "off", "loop": "asyncio"}
    options |= {"log_config": None, "log_level": "error", "timeout_graceful_shutdown": 2}
    server = uvicorn.Server(uvicorn.Config(Guard(app, key, port), proxy_headers=False, **options))
    # Else an answer's headers and body, sent apart, wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield f"http://{HOST}:{port}/{key}/"
    finally:
        server.should_exit = True
        thread.join()
