"""Puts a competition's site together."""

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from croupier_app.web.live.api import Api
from croupier_app.web.live.bouts import BoutPages
from croupier_app.web.live.context import Context
from croupier_app.web.live.controls import Controls
from croupier_app.web.live.copies import CopiesPages
from croupier_app.web.live.guide import GuidePages
from croupier_app.web.live.leaderboard import Board
from croupier_app.web.live.middleware import guarded
from croupier_app.web.live.organiser import OrganiserPages
from croupier_app.web.live.problems import handlers
from croupier_app.web.live.roster import RosterPages
from croupier_app.web.live.sign_in import Entrance
from croupier_app.web.live.team import TeamPages
from croupier_app.web.rendering import STATIC
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.threads.supervisor import Supervisor


def site(competition: Competition, supervisor: Supervisor) -> ASGIApp:
    context = Context(competition, supervisor)
    ladder, final = Board(context, "ladder"), Board(context, "final")

    async def home(request: Request) -> Response:
        board = final if competition.frozen else ladder
        return await board.standings(request)

    parts = (
        ladder,
        final,
        Entrance(context),
        TeamPages(context, ladder, final),
        BoutPages(context),
        OrganiserPages(context, ladder),
        Controls(context),
        RosterPages(context),
        CopiesPages(context),
        GuidePages(context),
        Api(context),
    )
    routes = [
        Route("/", home),
        Route("/announcements", lambda _: context.page("announcements")),
        *(route for part in parts for route in part.routes()),
        Mount("/static", StaticFiles(directory=STATIC)),
    ]
    return guarded(Starlette(routes=routes, exception_handlers=handlers(context)))
