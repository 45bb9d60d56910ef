"""The routes to what is a team's own."""

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from croupier.errors import InputError
from croupier_app.web.live.bodies import FIELDS_SIZE, declared_size
from croupier_app.web.live.context import Context, go_to, id_in, saved_as
from croupier_tournaments.competition import team_data
from croupier_tournaments.competition.accounts.sessions import Session
from croupier_tournaments.competition.accounts.teams import Team
from croupier_tournaments.competition.errors import NotAllowedError
from croupier_tournaments.competition.uploads import Received


class TeamPages:
    def __init__(self, context: Context) -> None:
        self._desk, self._competition = context, context.competition

    def routes(self) -> list[Route]:
        return [
            Route("/team", self._own),
            Route("/organiser/teams/{id}", self._as_organiser),
            Route("/uploads", self._receive, methods=["POST"]),
            Route("/uploads/{id}", self._upload),
            Route("/uploads/{id}/code.zip", self._code),
        ]

    def _own(self, request: Request) -> Response:
        session = self._desk.session(request)
        return self._page(request, session, session.team) if session.team else go_to("/organiser")

    def _as_organiser(self, request: Request) -> Response:
        session = self._desk.organiser(request)
        if (team := self._competition.teams.get(id_in(request))) is None:
            raise HTTPException(404, "There is no such team.")
        return self._page(request, session, team)

    def _page(self, request: Request, session: Session, team: Team) -> Response:
        uploads = self._competition.uploads
        return self._desk.page(
            "team",
            session=session,
            team=team,
            notice=self._desk.take_notice(request, session),
            uploads=uploads.of(team),
            queue=[upload.id for upload in uploads.waiting()],
            building=self._desk.supervisor.workshop.in_hand,
        )

    async def _receive(self, request: Request) -> Response:
        context, competition = self._desk, self._competition
        session = await run_in_threadpool(context.session, request)
        if session.team is None:
            raise NotAllowedError("Only a team can upload.")
        try:
            async with context.receiving(session.team, declared_size(request) - FIELDS_SIZE):
                form = await context.form_of(session, request, competition.file.uploads.size)
                await run_in_threadpool(competition.uploads.add, session.team, form.upload())
        except InputError as error:
            await run_in_threadpool(competition.sessions.set_notice, session, str(error))
        return go_to("/team")

    def _upload(self, request: Request) -> Response:
        session, upload = self._find(request)
        submission = upload.submission
        return self._desk.page(
            "upload",
            session=session,
            upload=upload,
            showings=team_data.showings(self._competition, submission) if submission else [],
            building=self._desk.supervisor.workshop.in_hand,
        )

    def _code(self, request: Request) -> Response:
        _, upload = self._find(request)
        if not (code := upload.submission and team_data.code(self._competition, upload.submission)):
            raise HTTPException(404, "This upload has not been unpacked.")
        return Response(code, 200, saved_as(f"upload-{upload.id}.zip"), "application/zip")

    def _find(self, request: Request) -> tuple[Session, Received]:
        """Another team's upload looks the same as one that does not exist."""
        session = self._desk.session(request)
        if (upload := self._competition.uploads.get(id_in(request), session.team)) is None:
            raise HTTPException(404, "You have no such upload.")
        return session, upload
