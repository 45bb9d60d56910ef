"""The organiser's routes."""

from base64 import b64encode
from collections.abc import Awaitable, Callable, Iterator
from tempfile import TemporaryFile

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from croupier.errors import InputError
from croupier_app.web.live.bodies import Form
from croupier_app.web.live.context import Context, go_to, id_in, saved_as
from croupier_app.web.rendering import for_spreadsheets
from croupier_tournaments.competition.accounts.roster import (
    ENCODINGS,
    MAX_ROSTER,
    read_roster,
    secrets_csv,
)
from croupier_tournaments.competition.accounts.teams import Team
from croupier_tournaments.competition.team_data import write_all_code
from croupier_tournaments.submissions.pipeline import label_of

_Action = Callable[[Request, Form], Response | None]


class OrganiserPages:
    def __init__(self, context: Context) -> None:
        self._desk, self._competition = context, context.competition

    def routes(self) -> list[Route]:
        actions = {
            "pause": self._posted(self._pause),
            "roster": self._posted(self._roster, MAX_ROSTER),
            "teams/{id}/disqualify": self._posted(self._disqualify),
            "teams/{id}/secret": self._posted(self._reset_secret),
        }
        return [
            Route("/organiser", self._overview),
            Route("/organiser/code.zip", self._code),
            *(Route(f"/organiser/{path}", act, methods=["POST"]) for path, act in actions.items()),
        ]

    def _overview(self, request: Request) -> Response:
        context, uploads = self._desk, self._competition.uploads
        session = context.organiser(request)
        return context.page(
            "organiser",
            session=session,
            notice=context.take_notice(request, session),
            supervisor=context.supervisor,
            queue=uploads.waiting(),
            teams=self._competition.teams.all(),
            playing=uploads.playing(),
            latest=uploads.latest(),
            encodings=ENCODINGS,
            roster_size=MAX_ROSTER,
        )

    def _posted(
        self, action: _Action, file_size: int = 0
    ) -> Callable[[Request], Awaitable[Response]]:
        """Unless the action gives a page, the overview follows, with any refusal on it."""

        async def endpoint(request: Request) -> Response:
            session = await run_in_threadpool(self._desk.organiser, request)
            try:
                form = await self._desk.form_of(session, request, file_size)
                if page := await run_in_threadpool(action, request, form):
                    return page
            except InputError as error:
                await run_in_threadpool(self._competition.sessions.set_notice, session, str(error))
            return go_to("/organiser")

        return endpoint

    def _pause(self, request: Request, form: Form) -> None:
        self._competition.pause(form["paused"] == "yes")

    def _disqualify(self, request: Request, form: Form) -> None:
        self._competition.disqualify(self._team(request), form["disqualified"] == "yes")

    def _reset_secret(self, request: Request, form: Form) -> Response:
        secret = self._competition.teams.reset_secret(team := self._team(request))
        return self._desk.page("secret", team=team, secret=secret, back="/organiser")

    def _roster(self, request: Request, form: Form) -> Response:
        file = form.upload()
        try:
            roster = read_roster(file.data, form["encoding"] or None)
        except InputError as error:
            raise InputError(f"{label_of(file)}: {error}") from None
        secrets = self._competition.teams.create(each.name for each in roster)
        csv = b64encode(for_spreadsheets(secrets_csv(roster, secrets))).decode()
        return self._desk.page("roster", roster=roster, secrets=secrets, csv=csv)

    def _code(self, request: Request) -> Response:
        self._desk.organiser(request)

        def pieces() -> Iterator[bytes]:
            with TemporaryFile() as file:
                write_all_code(self._competition, file)
                file.seek(0)
                yield from iter(lambda: file.read(1 << 20), b"")

        return StreamingResponse(pieces(), 200, saved_as("code.zip"), "application/zip")

    def _team(self, request: Request) -> Team:
        if team := self._competition.teams.get(id_in(request)):
            return team
        raise HTTPException(404, "There is no such team.")
