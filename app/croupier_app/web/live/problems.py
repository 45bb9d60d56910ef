"""Turns an error into an answer: JSON on the routes that give JSON, and a page on the others."""

import logging
from collections.abc import Callable, Mapping
from http import HTTPStatus

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from croupier.errors import CroupierError, InputError
from croupier.text import printable
from croupier_app.web.live.access import SignInFirstError
from croupier_app.web.live.context import Context
from croupier_app.web.live.returning import form_page, to_sign_in
from croupier_tournaments.competition.errors import NotAllowedError, TooLargeError, TooOftenError

_STATUS = {NotAllowedError: 403, TooLargeError: 413, TooOftenError: 429}
_FAILED = "The host has failed to do that. Try again, or tell the organiser."

Handler = Callable[[Request, Exception], Response]


def status_of(error: InputError) -> int:
    return _STATUS.get(type(error), 400)


def handlers(context: Context) -> dict[type[Exception], Handler]:
    def answer(request: Request, error: Exception) -> Response:
        status, problem = 500, _FAILED
        headers: Mapping[str, str] = {}
        if isinstance(error, HTTPException):
            status, problem, headers = error.status_code, error.detail, error.headers or {}
        elif isinstance(error, InputError):
            status, problem = status_of(error), str(error)
            headers = (
                {"Retry-After": str(error.seconds)} if isinstance(error, TooOftenError) else {}
            )
        elif isinstance(error, CroupierError):  # Only logged, as it may name the host's files.
            logging.getLogger(__name__).warning("%s", printable(str(error)))
            status = 503
        path = request.scope["path"]
        if path.startswith(("/api/", "/health")) or path.endswith(".json"):
            return JSONResponse({"error": problem}, status, headers)
        title, back = HTTPStatus(status).phrase, form_page(request)
        page = context.page("problem", status, title=title, problem=problem, back=back)
        page.headers.update(headers)
        return page

    return {
        SignInFirstError: lambda request, _: to_sign_in(request),
        ClientDisconnect: lambda *_: Response(status_code=400),
        HTTPException: answer,
        CroupierError: answer,
        Exception: answer,
    }
