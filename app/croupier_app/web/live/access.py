"""Access control. Every route declares who may use it, which is checked before its endpoint."""

from collections.abc import Callable
from enum import Enum
from typing import Any

from starlette import routing
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from croupier_tournaments.competition.accounts.actors import Actor, Role
from croupier_tournaments.competition.accounts.sessions import SESSION_SECONDS, Session
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.errors import NotAllowedError
from croupier_tournaments.competition.journal import acting_as


class Who(Enum):
    """The values complete the sentence "This is for ... only"."""

    ANYONE = "anyone"
    SIGNED_IN = "those who have signed in"
    """This includes a student who has no team, so `session.team` may be None for a student."""
    TEAM = "teams"
    """A member of a team, or whoever signed in with the team's secret."""
    TEAM_OR_STAFF = "teams and the staff"
    """The endpoint must still check that what is asked for belongs to `session.team`."""
    STAFF = "the organiser and the assistants"
    ORGANISER = "the organiser"
    TEAM_BY_TOKEN = "teams' programs"
    """Like TEAM, but by a bearer token. Cookies are ignored, so no form token is needed."""

    def admits(self, actor: Actor) -> bool:
        match self:
            case Who.ANYONE | Who.SIGNED_IN:
                return True
            case Who.TEAM | Who.TEAM_BY_TOKEN:
                return actor.team is not None
            case Who.TEAM_OR_STAFF:
                return actor.team is not None or actor.staff
            case Who.STAFF:
                return actor.staff
            case Who.ORGANISER:
                return actor.organiser


class SignInFirstError(Exception):
    pass


class Route(routing.Route):
    """A route that only `who` may use. The endpoint gets the actor from `session_of`, or from
    `actor_of` with a bearer token. Entries that it adds to the audit trail name that actor."""

    def __init__(
        self, path: str, endpoint: Callable[..., Any], who: Who, methods: list[str] | None = None
    ) -> None:
        checks = [] if who is Who.ANYONE else [Middleware(_checked, who)]
        super().__init__(path, endpoint, methods=methods, middleware=checks)
        self.who = who

    def shows(self, path: str) -> bool:
        """Whether this route answers a GET of `path`."""
        return "GET" in (self.methods or ()) and bool(self.path_regex.match(path))


def _checked(endpoint: ASGIApp, /, who: Who) -> ASGIApp:
    async def check(scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        request.state.who = who
        request.state.actor = actor = await run_in_threadpool(_admit, request, who)
        with acting_as(actor.name):
            await endpoint(scope, receive, send)

    return check


async def admit_again(request: Request) -> None:
    """Call this once a file has arrived, since its sender may have left the team meanwhile."""
    now, before = await run_in_threadpool(_admit, request, request.state.who), actor_of(request)
    if now.team_id != before.team_id:
        raise NotAllowedError("You have been moved to another team, so nothing was sent.")


def _admit(request: Request, who: Who) -> Actor:
    actor = _bearer(request) if who is Who.TEAM_BY_TOKEN else find_session(request)
    if actor is None:
        raise SignInFirstError
    if not who.admits(actor):
        alone = actor.role is Role.STUDENT and who.name.startswith("TEAM")
        raise NotAllowedError(f"This is for {who.value} only.{' You are in no team.' * alone}")
    return actor


def _bearer(request: Request) -> Actor:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        problem = "Send your own secret or your team's as: Authorization: Bearer SECRET"
        raise HTTPException(401, problem, {"WWW-Authenticate": "Bearer"})
    return _competition(request).identify(secret, address(request))


def actor_of(request: Request) -> Actor:
    """Who made the request. Not available on a `Who.ANYONE` route."""
    actor: Actor = request.state.actor
    return actor


def session_of(request: Request) -> Session:
    """The request's session. Not available on a `Who.ANYONE` or `Who.TEAM_BY_TOKEN` route."""
    session = actor_of(request)
    assert isinstance(session, Session)
    return session


def find_session(request: Request) -> Session | None:
    """The visitor's session, if any, on any route. Reads the database, so call it in a thread."""
    token = request.cookies.get(cookie_name(request))
    return _competition(request).sessions.find(token) if token else None


def address(request: Request) -> str:
    """The visitor's IP address. Behind a trusted proxy, this is the forwarded address."""
    return request.client.host if request.client else ""


def set_cookie(
    request: Request,
    response: Response,
    value: str,
    name: str = "croupier",
    seconds: int = SESSION_SECONDS,
) -> Response:
    """Sets the session cookie, unless `name` names another. An empty value removes the cookie."""
    secure = request.scope["scheme"] == "https"
    response.set_cookie(
        cookie_name(request, name), value, seconds if value else 0, secure=secure, httponly=True
    )
    return response


def cookie_name(request: Request, name: str = "croupier") -> str:
    """Over HTTPS, the __Host- prefix stops other sites of the domain from setting the cookie."""
    return f"__Host-{name}" if request.scope["scheme"] == "https" else name


def _competition(request: Request) -> Competition:
    competition: Competition = request.app.state.competition
    return competition
