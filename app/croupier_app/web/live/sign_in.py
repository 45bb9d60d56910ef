"""The routes for signing in, up and out, and the page of rules."""

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from croupier.errors import InputError
from croupier_app.web.live.access import (
    Route,
    Who,
    address,
    cookie_name,
    find_session,
    session_of,
    set_cookie,
)
from croupier_app.web.live.bodies import Form, read_form
from croupier_app.web.live.context import (
    Context,
    go_to,
    site_url,
)
from croupier_app.web.live.problems import status_of
from croupier_app.web.live.returning import from_sign_in
from croupier_tournaments.competition.accounts.actors import Actor, Role
from croupier_tournaments.competition.accounts.teams import new_secret

_NONCE_DIGITS = 32
_CALLBACK = "/sign-in/callback"
_NO_PROVIDER = "This site has no sign-in through a school."
_ATTEMPT, _ATTEMPT_SECONDS = "croupier-attempt", 900


class Entrance:
    def __init__(self, context: Context) -> None:
        self._context, self._competition = context, context.competition
        self._provider = None
        if settings := self._competition.file.provider:
            from croupier_app.web.live.provider import Provider  # Authlib is slow to load.

            self._provider = Provider(settings)

    def routes(self) -> list[Route]:
        return [
            Route("/rules", lambda _: self._context.page("rules"), Who.ANYONE),
            Route("/sign-in", self._door, Who.ANYONE, methods=["GET", "POST"]),
            Route("/sign-up", self._door, Who.ANYONE, methods=["GET", "POST"]),
            Route("/sign-in/provider", self._to_provider, Who.ANYONE),
            Route(_CALLBACK, self._from_provider, Who.ANYONE),
            Route("/sign-out", self._sign_out, Who.SIGNED_IN, methods=["POST"]),
        ]

    async def _door(self, request: Request) -> Response:
        if request.method != "POST":
            return self._page(request)
        form = await read_form(request)
        enter = self._sign_up if request.scope["path"] == "/sign-up" else self._sign_in
        try:
            return await run_in_threadpool(enter, request, form)
        except InputError as error:
            return self._page(request, error, form)

    def _page(
        self, request: Request, error: InputError | None = None, form: Form | None = None
    ) -> Response:
        return self._context.page(
            "sign_in",
            status_of(error) if error else 200,
            problem=error or "",
            name=form["name"] if form else "",
            members=form["members"] if form else "",
            unsent="unsent" in request.query_params,
            choose=request.scope["path"] == _CALLBACK,
        )

    def _to_provider(self, request: Request) -> Response:
        if not self._provider:
            raise HTTPException(404, _NO_PROVIDER)
        attempt, back = new_secret(), site_url(request) + _CALLBACK
        try:
            there = self._provider.address(attempt, back, "choose" in request.query_params)
        except InputError as error:
            return self._page(request, error)
        return set_cookie(request, go_to(there), attempt, _ATTEMPT, _ATTEMPT_SECONDS)

    def _from_provider(self, request: Request) -> Response:
        if not self._provider:
            raise HTTPException(404, _NO_PROVIDER)
        attempt = request.cookies.get(cookie_name(request, _ATTEMPT), "")
        back = site_url(request) + _CALLBACK
        try:
            account = self._provider.account(attempt, back, request.query_params)
            actor = self._competition.credentials.member_with(account)
            response = self._context.sign_in(request, actor, from_sign_in(request, actor))
        except InputError as error:
            response = self._page(request, error)
        return set_cookie(request, response, "", _ATTEMPT)

    def _sign_in(self, request: Request, form: Form) -> Response:
        actor = self._competition.identify(form["secret"], address(request))
        return self._context.sign_in(request, actor, from_sign_in(request, actor))

    def _sign_up(self, request: Request, form: Form) -> Response:
        nonce = form["token"] if len(form["token"]) >= _NONCE_DIGITS else None
        secret = self._competition.sign_up(
            form["name"], form["invite_code"], address(request), nonce, form["members"]
        )
        team = self._competition.teams.whose(secret)
        page = self._context.page("secret", team=team, secret=secret, back="/team")
        if (session := find_session(request)) and session.team_id == team.id:
            return page  # A student who is a member of the new team keeps their own session.
        return self._context.sign_in(request, Actor(Role.STUDENT, team), page)

    async def _sign_out(self, request: Request) -> Response:
        session = session_of(request)
        await self._context.form_of(session, request)
        await run_in_threadpool(self._competition.sessions.end, session)
        return set_cookie(request, go_to("/sign-in"), "")
