"""The organiser's pages and downloads."""

from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryFile

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from croupier_app.web.live.access import (
    Route,
    Who,
    session_of,
)
from croupier_app.web.live.context import Context, saved_as
from croupier_app.web.live.forecast import forecast_card
from croupier_app.web.live.leaderboard import Board
from croupier_tournaments.competition.journal import MAX_ANNOUNCEMENT
from croupier_tournaments.competition.remote_bots import RemoteBots
from croupier_tournaments.competition.team_data import write_all_code


class OrganiserPages:
    def __init__(self, context: Context, ladder: Board) -> None:
        self._ladder = ladder
        self._context, self._competition = context, context.competition

    def routes(self) -> list[Route]:
        return [
            Route("/organiser", self._overview, Who.STAFF),
            Route("/organiser/audit", self._audit, Who.STAFF),
            Route("/organiser/code.zip", partial(self._code, "code.zip", False), Who.STAFF),
            Route("/organiser/moss.zip", partial(self._code, "moss.zip", True), Who.STAFF),
        ]

    async def _overview(self, request: Request) -> Response:
        forecast = await forecast_card(self._competition, self._ladder)
        return await run_in_threadpool(self._overview_page, request, forecast)

    def _overview_page(self, request: Request, forecast: str) -> Response:
        context, competition, uploads = self._context, self._competition, self._competition.uploads
        tournament = competition.final if competition.frozen else competition.ladder
        return context.signed_page(
            request,
            "organiser",
            supervisor=context.supervisor,
            queue=uploads.waiting(),
            teams=competition.teams.all(),
            locked=competition.teams.without_secret(),
            playing={upload.team: upload for upload in uploads.chosen()},
            remote=RemoteBots(competition).seated("final" if competition.frozen else "ladder"),
            latest=uploads.latest(),
            entries={e.name: e for e in competition.store.entries(tournament) if e.current},
            forecast=forecast,
            announcement_size=MAX_ANNOUNCEMENT,
        )

    def _audit(self, request: Request) -> Response:
        session = session_of(request)
        return self._context.page("audit", session=session, trail=self._competition.journal.trail())

    def _code(self, filename: str, unpacked: bool, request: Request) -> Response:

        def pieces() -> Iterator[bytes]:
            with TemporaryFile() as file:
                write_all_code(self._competition, file, unpacked)
                file.seek(0)
                yield from iter(lambda: file.read(1 << 20), b"")

        return StreamingResponse(pieces(), 200, saved_as(filename), "application/zip")
