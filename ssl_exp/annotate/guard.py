"""What keeps other users of the machine, and other sites in the browser, away from the page."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = "127.0.0.1"
MOST_BYTES = 16_384
SAFE_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "cross-origin-resource-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}


class Guard:
    """Lets a request through to `app` if its path starts with `key` and it comes from the page.

    The key is no cookie, because a browser would send that to every port of the host.
    """

    def __init__(self, app: ASGIApp, key: str, port: int) -> None:
        self._app, self._key = app, key
        suffix = "" if port == 80 else f":{port}"
        self._hosts = {HOST + suffix, "localhost" + suffix}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                for header in SAFE_HEADERS.items():
                    MutableHeaders(scope=message).setdefault(*header)
            await send(message)

        app = self._refusal(scope["path"], Headers(scope=scope)) or self._app
        await app({**scope, "root_path": f"/{self._key}"}, receive, send_safely)

    def _refusal(self, path: str, headers: Headers) -> PlainTextResponse | None:
        host = headers.get("host")
        if host not in self._hosts or headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("This page answers only at its own address.", 403)
        key = path.removeprefix("/").partition("/")[0]
        if not secrets.compare_digest(key.encode(errors="replace"), self._key.encode()):
            return PlainTextResponse("Open the whole link that the command printed last.", 403)
        if "transfer-encoding" in headers:
            return PlainTextResponse("A request must state its length.", 411)
        if int(headers.get("content-length", 0)) > MOST_BYTES:
            return PlainTextResponse(f"A request may have {MOST_BYTES:,} bytes.", 413)
        return None
