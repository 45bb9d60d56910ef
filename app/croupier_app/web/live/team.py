"""The routes to a team's page and its uploads, for the team and the staff."""

from collections.abc import Callable, Mapping
from math import inf

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from croupier.errors import InputError
from croupier_app.terminal.words import placing
from croupier_app.web.graph import graph_of
from croupier_app.web.live.access import (
    Route,
    Who,
    session_of,
)
from croupier_app.web.live.bodies import Form
from croupier_app.web.live.caching import Cache
from croupier_app.web.live.context import Context, Endpoint, go_to, id_in, saved_as
from croupier_app.web.live.leaderboard import Board
from croupier_tournaments.competition import milestones, team_data
from croupier_tournaments.competition.accounts.sessions import Session
from croupier_tournaments.competition.accounts.teams import Team
from croupier_tournaments.competition.errors import NotAllowedError
from croupier_tournaments.competition.history import read_history
from croupier_tournaments.competition.remote_bots import RemoteBots
from croupier_tournaments.competition.uploads import MAX_LABEL, Opponent, Received
from croupier_tournaments.competition.versions import Career, careers
from croupier_tournaments.results.public import PublicResults

_BASELINE = "baseline:"
"""Precedes a baseline's name in the form's `against`. Other values mean the playing version."""


class TeamPages:
    def __init__(self, context: Context, ladder: Board, final: Board) -> None:
        self._context, self._ladder, self._final = context, ladder, final
        self._competition = competition = context.competition
        self._careers = Cache(
            lambda: careers(competition.store, competition.ladder),
            lambda: competition.result_changes,
            lambda: competition.ladder.id,
            rest=80,
            stale_seconds=inf,  # Never wait for new ratings: the page refreshes itself.
        )

    def routes(self) -> list[Route]:
        return [
            Route("/team", self._own, Who.SIGNED_IN),
            Route("/organiser/teams/{id}", self._as_organiser, Who.STAFF),
            Route("/uploads", self._receive, Who.TEAM, methods=["POST"]),
            Route("/uploads/{id}", self._upload, Who.TEAM_OR_STAFF),
            Route("/uploads/{id}/code.zip", self._code, Who.TEAM_OR_STAFF),
            Route("/uploads/{id}/moves.csv", self._moves, Who.TEAM_OR_STAFF),
            Route("/uploads/{id}/review", self._review, Who.TEAM_OR_STAFF),
            Route("/uploads/{id}/label", self._posted(self._relabel), Who.TEAM, methods=["POST"]),
            Route(
                "/uploads/{id}/play",
                self._posted(self._choose),
                Who.TEAM_OR_STAFF,
                methods=["POST"],
            ),
        ]

    async def _own(self, request: Request) -> Response:
        session = session_of(request)
        if session.team is None:
            return go_to("/organiser" if session.staff else "/account")
        return await self._page(request, session, session.team)

    async def _as_organiser(self, request: Request) -> Response:
        session = session_of(request)
        team = await run_in_threadpool(self._context.team_in, request)
        return await self._page(request, session, team)

    async def _page(self, request: Request, session: Session, team: Team) -> Response:
        final = self._competition.final_played and self._sees_final(session)
        board = await (self._final if final else self._ladder).cache.current()
        figures = board.pages.published, await self._careers.current()
        part = "final" if final else "ladder"
        return await run_in_threadpool(self._render, request, team, part, *figures)

    def _render(
        self,
        request: Request,
        team: Team,
        part: str,
        results: PublicResults,
        every: Mapping[tuple[str, str], Career],
    ) -> Response:
        competition = self._competition
        uploads = competition.uploads.of(team)
        own = [career for (name, _), career in every.items() if name in team.names]
        own.sort(
            key=lambda career: (career.games > 0, career.entry.id)
        )  # Teams that an earlier release renamed have two entries for a version.
        history = read_history(competition.store, competition.ladder, [team.name])
        numbers = {
            each.submission.version: f"v{each.number}" for each in uploads if each.submission
        }
        return self._context.signed_page(
            request,
            "team",
            team=team,
            part=part,
            remote=team.name in RemoteBots(competition).seated("ladder"),
            results=results,
            graph=graph_of(history, competition.file.zone, numbers),
            careers={career.entry.version: career for career in own},
            entry=next((c.entry for c in own if c.entry.current), None),
            uploads=[each for each in uploads if not competition.past_season_of(each.id)],
            earlier=[each for each in uploads if competition.past_season_of(each.id)],
            playing=next(iter(competition.uploads.chosen(team)), None),
            trials={b.upload_id: b for b in competition.bouts.of(team) if not b.milestone},
            milestones=milestones.results_of(competition, team),
            queue=[upload.id for upload in competition.uploads.waiting()],
            building=competition.jobs.running["build"],
            label_size=MAX_LABEL,
        )

    def _sees_final(self, session: Session) -> bool:
        return session.staff or not self._competition.results_held

    async def _receive(self, request: Request) -> Response:
        context = self._context
        session = session_of(request)
        assert session.team
        async with context.noticing(session):
            with context.receiving(session.team):
                form = await context.form_of(session, request, self._competition.file.uploads.size)
                await run_in_threadpool(self._add, session, session.team, form)
        return go_to("/team")

    def _add(self, session: Session, team: Team, form: Form) -> None:
        against = self._opponent(team, form["against"]) if form["trial"] else None
        self._competition.uploads.add(
            team, form.upload(), label=form["label"], against=against, form=form.key, by=session
        )

    def _opponent(self, team: Team, against: str) -> Opponent:
        if against.startswith(_BASELINE):
            if (name := against.removeprefix(_BASELINE)) not in self._competition.baselines:
                raise InputError("There is no such baseline.")
            return Opponent(baseline=name)
        for playing in self._competition.uploads.chosen(team):
            return Opponent(opponent_id=playing.id)
        raise InputError("No version plays for the team yet, so a trial has none to compare with.")

    def _posted(self, action: Callable[[Session, Team, Received, Form], None]) -> Endpoint:
        """Handles a team's or the organiser's form about an upload, then shows the team's page."""

        async def endpoint(request: Request) -> Response:
            session, team, upload = await run_in_threadpool(self._find, request)
            async with self._context.noticing(session):
                form = await self._context.form_of(session, request)
                await run_in_threadpool(action, session, team, upload, form)
            return go_to("/team" if session.team else f"/organiser/teams/{team.id}")

        return endpoint

    def _relabel(self, session: Session, team: Team, upload: Received, form: Form) -> None:
        self._competition.uploads.relabel(upload, form["label"])

    def _choose(self, session: Session, team: Team, upload: Received, form: Form) -> None:
        self._competition.choose(team, upload, by_staff=session.staff)

    def _upload(self, request: Request) -> Response:
        session, team, upload = self._find(request)
        competition, submission, final = (
            self._competition,
            upload.submission,
            self._sees_final(session),
        )
        return self._context.page(
            "upload",
            session=session,
            upload=upload,
            showings=team_data.showings(competition, team, upload, final) if submission else [],
            bouts=[bout for bout in competition.bouts.of(team) if bout.upload_id == upload.id],
            dice_hidden=milestones.dice_hidden,
            building=competition.jobs.running["build"],
            label_size=MAX_LABEL,
        )

    def _review(self, request: Request) -> Response:
        _, team, upload = self._find(request)
        competition, reviews = self._competition, self._context.supervisor.reviews
        if not competition.file.reviews:
            raise NotAllowedError("The organiser has not allowed reviews of moves.")
        own = team_data.entries_of(competition, competition.ladder, team, upload.submission)
        review = reviews.review_of(own[-1]) if own else None
        return self._context.page("review", upload=upload, review=review, placing=placing)

    def _moves(self, request: Request) -> Response:
        _, team, upload = self._find(request)
        table = team_data.moves_csv(self._competition, team, upload.submission)
        return Response(table, 200, saved_as(f"v{upload.number}-moves.csv"), "text/csv")

    def _code(self, request: Request) -> Response:
        *_, upload = self._find(request)
        if not (code := upload.submission and team_data.code(self._competition, upload.submission)):
            raise HTTPException(404, "This upload has not been unpacked.")
        return Response(code, 200, saved_as(f"v{upload.number}.zip"), "application/zip")

    def _find(self, request: Request) -> tuple[Session, Team, Received]:
        """Another team's upload looks the same as one that does not exist."""
        session = session_of(request)
        upload = self._competition.uploads.get(id_in(request), session.team)
        if not (upload and (team := session.team or self._competition.teams.get(upload.team_id))):
            raise HTTPException(404, "You have no such upload.")
        return session, team, upload
