"""Put the API and the page together, and serve them on loopback."""

import asyncio
import contextlib
import importlib.metadata
import mimetypes
import os
import secrets
import socket
import tempfile
import threading
import webbrowser
from pathlib import Path
from types import FrameType
from typing import Self

import uvicorn
from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from lookalike.clearing.review import OutdatedError
from lookalike.errors import LookalikeError, StoreError, UsageError
from lookalike.text import readable
from lookalike.web.guard import Guard
from lookalike.web.preparation import Preparation
from lookalike.web.routes import duplicates, pictures, review, search, status
from lookalike.web.state import ServerState

_STATIC = Path(__file__).with_name("static")
_USUAL_PORT = 8750
_LAUNCH_SECONDS = 120


def create_app(state: ServerState, token: str) -> Guard:
    version = importlib.metadata.version("lookalike")
    # FastAPI's own documentation pages load scripts from the network, and its telemetry obeys the environment.
    app = FastAPI(
        title="Lookalike", version=version, openapi_url="/api/openapi.json", docs_url=None, redoc_url=None,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )  # fmt: skip
    app.state.lookalike = state
    app.state.preparation, app.state.queues = Preparation(state), {}
    for routes in (status, pictures, search, duplicates, review):
        # The guard checks the token; this only puts it into the OpenAPI description.
        app.include_router(routes.router, prefix="/api", dependencies=[Depends(HTTPBearer(auto_error=False))])
    mimetypes.add_type("text/javascript", ".js")  # the Windows registry may say otherwise
    app.mount(f"/page/{token}", StaticFiles(directory=_STATIC))

    @app.get("/", include_in_schema=False)
    def page() -> HTMLResponse:
        return HTMLResponse((_STATIC / "index.html").read_text("utf-8").replace("{token}", token))

    @app.exception_handler(LookalikeError)
    def refused(_: Request, error: LookalikeError) -> JSONResponse:
        code = 503 if isinstance(error, StoreError) else 409 if isinstance(error, OutdatedError) else 400
        return JSONResponse({"detail": readable(error)}, code)

    @app.exception_handler(RequestValidationError)
    def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        problems = (f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}" for problem in error.errors())
        return JSONResponse({"detail": "; ".join(problems)}, 422)

    return Guard(app, token)


class Server(uvicorn.Server):
    def __init__(self, state: ServerState, port: int | None = None) -> None:
        self._state = state
        self._socket = _listen(port)
        self._at_exit = contextlib.ExitStack()
        self.token = secrets.token_urlsafe(24)
        self.address = f"http://127.0.0.1:{self._socket.getsockname()[1]}"
        self.link = f"{self.address}/?token={self.token}"
        app = create_app(state, self.token)
        super().__init__(uvicorn.Config(app, log_level="error", lifespan="off", ws="none", timeout_graceful_shutdown=3))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()
        self._at_exit.close()

    def open_browser(self) -> None:
        """By way of a private file, since any user can read a browser's command line."""
        # A browser from a snap can read only what is in the home folder, and not hidden.
        place = Path.home() if Path("/snap/bin").is_dir() and os.access(Path.home(), os.W_OK) else None
        page = Path(
            self._at_exit.enter_context(tempfile.TemporaryDirectory(prefix="lookalike-", dir=place)), "open.html"
        )
        (removal := threading.Timer(_LAUNCH_SECONDS, self._at_exit.close)).daemon = True
        removal.start()
        page.write_text(f'<meta http-equiv="refresh" content="0; url={self.link}">')
        threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()

    def run_until_stopped(self) -> None:
        with contextlib.suppress(KeyboardInterrupt):
            asyncio.run(self.serve([self._socket]))

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._state.stop()
        super().handle_exit(sig, frame)


def _listen(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", _USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        raise UsageError(f"cannot listen on port {port}: {error.strerror}; choose another --port") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else each answer waits 40 ms for an ACK
    return listener
