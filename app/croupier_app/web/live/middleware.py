"""What every request and every answer must pass."""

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


def guarded(app: ASGIApp) -> ASGIApp:
    """Adds the headers that an answer has not set, and refuses what other sites' pages post."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                public = scope["path"].startswith("/static/")
                headers.setdefault("Cache-Control", "no-cache" if public else "no-store")
            await send(message)

        answer = app
        if scope["method"] not in ("GET", "HEAD") and _from_elsewhere(Headers(scope=scope)):
            answer = PlainTextResponse("Forms are taken from this site's own pages only.", 403)
        await answer(scope, receive, send_with_headers)

    return serve


def _from_elsewhere(headers: Headers) -> bool:
    """Browsers send at least one of these headers with a POST, and other clients neither."""
    if site := headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    try:
        return "Origin" in headers and urlsplit(headers["Origin"]).netloc != headers.get("Host")
    except ValueError:
        return True
