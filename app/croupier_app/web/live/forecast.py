"""The organiser's forecast of the final."""

from markupsafe import Markup
from starlette.concurrency import run_in_threadpool

from croupier_app.web.live.leaderboard import Board
from croupier_app.web.rendering import render
from croupier_app.web.results import ResultPages
from croupier_tournaments.competition.accounts.teams import is_team
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.field import baseline_programs
from croupier_tournaments.competition.forecast import FEWEST_GAMES, forecast


async def forecast_card(competition: Competition, ladder: Board) -> Markup:
    """The forecast's HTML for the organiser's page. It is empty once the final has begun."""

    def make(pages: ResultPages) -> bytes:
        table, adjusted = pages.published.standings, competition.final.rank_by == "adjusted"
        names = {*filter(is_team, table.rated), *baseline_programs(competition, "final")}
        return render(
            "forecast",
            live=competition,
            forecast=forecast(
                table, names, competition.final_schedule, adjusted, competition.cores
            ),
            fewest_games=FEWEST_GAMES,
        )

    if competition.frozen:
        return Markup()
    page = await run_in_threadpool((await ladder.cache.current()).make, "forecast", make)
    return Markup(page.plain.decode())
