"""Middleware for every route: security headers, and the refusal of cross-site forms."""

import asyncio
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from croupier_app.web.rendering import policy

_HEADERS = {
    "Content-Security-Policy": f"{policy()}; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
_DRAIN_BYTES, _DRAIN_SECONDS = 256 << 20, 120


def guarded(app: ASGIApp) -> ASGIApp:
    """Adds default security and cache headers to responses, and refuses cross-site posts."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        body = _Body(scope, receive)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                await body.drain()
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                public = scope["path"].startswith("/static/")
                headers.setdefault("Cache-Control", "no-cache" if public else "no-store")
            await send(message)

        answer = app
        if scope["method"] not in ("GET", "HEAD") and _from_elsewhere(Headers(scope=scope)):
            answer = PlainTextResponse("Forms are taken from this site's own pages only.", 403)
        await answer(scope, body.receive, send_with_headers)

    return serve


class _Body:
    """A request's body, which can be read to its end before a refusal is sent. Otherwise a client
    that is still sending would get a reset connection in place of the answer."""

    def __init__(self, scope: Scope, receive: Receive) -> None:
        headers, self._receive = Headers(scope=scope), receive
        self._coming = scope["method"] == "POST" and "Expect" not in headers
        self._room = _DRAIN_BYTES if int(headers.get("Content-Length", 0)) <= _DRAIN_BYTES else 0

    async def receive(self) -> Message:
        message = await self._receive()
        self._coming = message.get("more_body", False)
        self._room -= len(message.get("body", b""))
        return message

    async def drain(self) -> None:
        """Reads and discards the rest of the body, up to a limit of size and of time."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_DRAIN_SECONDS):
                while self._coming and self._room > 0:
                    await self.receive()


def _from_elsewhere(headers: Headers) -> bool:
    """Whether another site's page made the request. With a POST, browsers send Sec-Fetch-Site or
    Origin. Other clients send neither, and are let through."""
    if site := headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    try:
        return "Origin" in headers and urlsplit(headers["Origin"]).netloc != headers.get("Host")
    except ValueError:
        return True
