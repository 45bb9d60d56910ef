"""What the site's routes share: the competition, the handling of forms, and the frame of a page."""

import hmac
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from itertools import islice

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response, StreamingResponse

from croupier.errors import InputError
from croupier_app.web.links import Links
from croupier_app.web.live.access import admit_again, find_session, session_of, set_cookie
from croupier_app.web.live.bodies import Form, read_form
from croupier_app.web.rendering import render
from croupier_tournaments.competition.accounts.actors import Actor
from croupier_tournaments.competition.accounts.sessions import Session
from croupier_tournaments.competition.accounts.teams import Team
from croupier_tournaments.competition.accounts.throttle import Throttle
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.errors import TooOftenError
from croupier_tournaments.competition.threads.supervisor import Supervisor
from croupier_tournaments.competition.uploads import MAX_WAITING

_MAX_ID = 1 << 31

Action = Callable[[Request, Form], Response | None]
Endpoint = Callable[[Request], Awaitable[Response]]


class Context:
    def __init__(self, competition: Competition, supervisor: Supervisor) -> None:
        self.competition, self.supervisor = competition, supervisor
        self._sending: Counter[int] = Counter()
        self.exports = {
            part: Throttle(10, 60, "downloads of all games") for part in ("ladder", "final")
        }
        """The rate limits on games.jsonl. Each counts the downloads of all seasons together."""

    def surroundings(self, board: str = "") -> dict[str, object]:
        """Every page's template variables. No visitor affects them, so pages can be cached."""
        links = Links(board=f"{board}/" if board else "")
        return {"links": links, "live": self.competition, "policy": None}

    def page(self, template: str, status: int = 200, **context: object) -> Response:
        return HTMLResponse(render(template, **self.surroundings(), **context), status)

    def signed_page(self, request: Request, template: str, **context: object) -> Response:
        """A page that gets the reader's `session`, and shows its `notice`. The notice is then
        cleared, unless the page is only refreshing itself."""
        session = session_of(request)
        if session.notice and "live" not in request.query_params:
            self.competition.sessions.set_notice(session, "")
        return self.page(template, 200, session=session, notice=session.notice, **context)

    def sign_in(self, request: Request, actor: Actor, response: Response) -> Response:
        if old := find_session(request):
            self.competition.sessions.end(old)
        return set_cookie(request, response, self.competition.sessions.begin(actor).token)

    async def form_of(self, session: Session, request: Request, file_size: int = 0) -> Form:
        """Reads a form and checks its CSRF token, which is the session's form token followed by a
        nonce that is new in each page served."""
        form = await read_form(request, file_size)
        wanted = session.form_token.encode()
        if not hmac.compare_digest(form["token"].encode(errors="replace")[: len(wanted)], wanted):
            problem = "That form was out of date, so nothing was sent. Load its page again."
            raise HTTPException(403, problem)
        if form.file:
            await admit_again(request)
        return form

    def signed_form(self, action: Action, file_size: int = 0, back: str = "/organiser") -> Endpoint:
        """Handles a form that needs a session. Unless the action returns a page, the browser goes
        to `back`, which shows any refusal. `back` may hold the route's {id}."""

        async def endpoint(request: Request) -> Response:
            session = session_of(request)
            after = back.format(id=id_in(request)) if "{id}" in back else back
            async with self.noticing(session):
                form = await self.form_of(session, request, file_size)
                if page := await run_in_threadpool(action, request, form):
                    return page
            return go_to(after)

        return endpoint

    @asynccontextmanager
    async def noticing(self, session: Session) -> AsyncIterator[None]:
        """Catches an InputError, and keeps its message as a notice for the session's next page."""
        try:
            yield
        except InputError as error:
            await run_in_threadpool(self.competition.sessions.set_notice, session, str(error))

    def team_in(self, request: Request) -> Team:
        if team := self.competition.teams.get(id_in(request)):
            return team
        raise HTTPException(404, "There is no such team.")

    def own_team_in(self, request: Request) -> Team:
        """The team in the path, if the actor belongs to it or to the staff. Others get a 404."""
        session, team = session_of(request), self.team_in(request)
        if session.staff or session.team_id == team.id:
            return team
        raise HTTPException(404, "There is no such team.")

    @contextmanager
    def receiving(self, team: Team) -> Iterator[None]:
        """Limits how many uploads a team sends at once, to bound the memory that they take."""
        if self._sending[team.id] >= MAX_WAITING:
            raise TooOftenError(f"The limit is {MAX_WAITING} uploads being sent at once", 60)
        self._sending[team.id] += 1
        try:
            yield
        finally:
            self._sending[team.id] -= 1


def site_url(request: Request) -> str:
    return str(request.base_url).rstrip("/")


def id_in(request: Request) -> int:
    return number_in(request.path_params["id"], HTTPException(404))


def number_in(written: str, refusal: Exception | None = None) -> int:
    """An id or a count, from a path or a form."""
    if not (written.isdecimal() and len(written) < 12 and int(written) < _MAX_ID):
        raise refusal or InputError("That form is incomplete. Load its page again.")
    return int(written)


def go_to(path: str) -> Response:
    return RedirectResponse(path, 303)


def saved_as(filename: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{filename}"'}


def streamed_lines(lines: Iterator[str], filename: str) -> Response:
    """A download of JSON Lines. Lines are sent in chunks, as each chunk costs a thread switch."""
    pieces = iter(lambda: "".join(islice(lines, 20)), "")
    return StreamingResponse(pieces, 200, saved_as(filename), "application/jsonl")
