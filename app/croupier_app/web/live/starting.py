"""Shows a host's progress while it starts, which can take minutes if it must build baselines."""

import socket
import threading
from collections.abc import Callable
from typing import Self

import uvicorn
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response
from starlette.types import Receive, Scope, Send

from croupier_app.web.live.middleware import guarded
from croupier_app.web.rendering import STATIC, render

_QUIET_SECONDS = 1.5
_RETRY = {"Retry-After": "3"}


class Starting:
    """A context manager around the host's start. Call `step` before each step. If the start is
    slow, the steps are passed to `note` and shown to visitors, whose requests would just hang."""

    def __init__(self, listening: socket.socket, note: Callable[[str], None]) -> None:
        self._socket, self._note, self._step = listening, note, "starting"
        self._slow, self._over = False, threading.Event()
        self._thread = threading.Thread(target=self._serve, name="Starting", daemon=True)
        config = uvicorn.Config(
            guarded(self._answer),
            log_level="warning",
            server_header=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=1,
        )
        self._server = uvicorn.Server(config)

    def step(self, doing: str) -> None:
        """`doing` is public, and completes "The host is ..."."""
        self._step = doing
        if self._slow:
            self._note(f"The host is {doing}.")

    def _serve(self) -> None:
        if not self._over.wait(_QUIET_SECONDS):
            self._slow = True
            self.step(self._step)
            self._server.run([self._socket.dup()])  # Uvicorn closes the socket that it is given.

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        problem, sent = f"The host is {self._step}.", scope["method"] == "POST"
        answer: Response = JSONResponse({"ok": False, "error": problem}, 503, _RETRY)
        if scope["path"] == "/static/site.css":
            answer = FileResponse(STATIC / "site.css")
        elif not scope["path"].startswith(("/api/", "/health")):
            answer = HTMLResponse(render("starting", problem=problem, sent=sent), 503, _RETRY)
        await answer(scope, receive, send)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._server.should_exit = True
        self._thread.join()
