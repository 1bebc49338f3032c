"""Keep out other users of this machine, and other web sites."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_UPLOAD_BYTES = 100_000_000
TOO_LARGE = f"an upload may have at most {MAX_UPLOAD_BYTES // 10**6} MB"
_LOOPBACK_NAMES = {"127.0.0.1", "localhost", "[::1]"}
_OLD_LINK = """<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark"><title>Lookalike</title><h1>This link is out of date</h1>
<p>Lookalike makes a new link each time it starts. Open the one that it printed last. Your decisions are kept.</p>"""
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """There is no cookie, because a browser would send it to every other port of this machine too."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", "no-store")
            await send(message)

        refusal = self._refusal(Request(scope))
        app = JSONResponse({"detail": refusal[1]}, refusal[0]) if refusal else self._app
        if refusal and refusal[0] == 401 and scope["path"] == "/":
            app = HTMLResponse(_OLD_LINK, 401)
        await app(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> tuple[int, str] | None:
        headers = request.headers
        host = headers.get("host", "").lower()
        name, _, port = host.rpartition(":")
        if (name if port.isdigit() else host) not in _LOOPBACK_NAMES:
            return 403, "this server answers only to 127.0.0.1 and localhost"
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return 403, "requests from other sites are refused"
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        offered = [
            bearer if scheme.lower() == "bearer" else "",
            request.query_params.get("token", ""),
            request.scope["path"].removeprefix("/page/").partition("/")[0],  # a module's imports carry no query
        ]
        if not any(secrets.compare_digest(one.encode(), self._token) for one in offered):
            return 401, "use the link that lookalike serve printed, or send its token as 'Authorization: Bearer'"
        return (413, TOO_LARGE) if int(headers.get("content-length", 0)) > MAX_UPLOAD_BYTES else None
