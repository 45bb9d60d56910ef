"""The routes to the results of a ladder or a final, of this season or of a past one."""

import re
import time
from abc import ABC, abstractmethod
from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from croupier.errors import InputError
from croupier.record import to_json
from croupier.v1.match_pb2 import GameRecord
from croupier_app.web.graph import Graph, graph_of
from croupier_app.web.links import Links, slug
from croupier_app.web.live.access import Route, Who, address, find_session
from croupier_app.web.live.caching import Cache, Maker, RenderedPages
from croupier_app.web.live.context import Context, Endpoint, site_url, streamed_lines
from croupier_app.web.live.finder import finder_page
from croupier_app.web.rendering import render
from croupier_app.web.results import ResultPages, as_json
from croupier_tournaments.competition.accounts.sessions import Session
from croupier_tournaments.competition.accounts.teams import is_team
from croupier_tournaments.competition.competition import Phase
from croupier_tournaments.competition.errors import NotAllowedError
from croupier_tournaments.competition.history import read_history
from croupier_tournaments.competition.seasons import PastSeason
from croupier_tournaments.results.export import export
from croupier_tournaments.results.fault_reports import faults_in
from croupier_tournaments.results.podium import podium
from croupier_tournaments.results.public import PublicResults
from croupier_tournaments.results.saved import SAMPLE, SAMPLE_OF_A_BOT, SavedResults
from croupier_tournaments.store import Tournament
from croupier_tournaments.store.games import under_present_names

HTML, JSON, CSV = "text/html", "application/json", "text/csv"
_LEADERS = 10


class _Results(ABC):
    """The pages of one tournament. `endpoints` is keyed by path within the tournament's folder."""

    cache: Cache[RenderedPages]

    def __init__(self, context: Context, part: str) -> None:
        self._context, self._part = context, part
        self._pages = {
            "": self._cached("index", ResultPages.standings),
            "head-to-head": self._cached("head-to-head", ResultPages.head_to_head),
            "replays": self._cached("replays", _replays),
            "dice": self._dice,
        }
        if part == "final":
            self._pages["podium"] = self._cached("podium", podium_page)
        else:
            self._pages["history"] = self._cached("history", self._history)
        self.endpoints: dict[str, Endpoint] = self._pages | {
            "standings.json": self._cached("json", ResultPages.standings_json, JSON),
            "standings.csv": self._cached("csv", ResultPages.standings_csv, CSV),
            "bots/{file}": self._bot,
            "games": self._finder,
            "games/{file}": self._game,
            "games.jsonl": self._export,
        }

    @property
    @abstractmethod
    def _tournament(self) -> Tournament: ...

    @abstractmethod
    def _surroundings(self) -> dict[str, object]: ...

    def _moved_bot(self, file: str) -> str | None:
        """The URL to redirect to, if the bot was renamed or played only in a past season."""
        return None

    def _moved_game(self, file: str) -> str | None:
        return None

    def _cached(self, key: str, maker: Maker, kind: str = HTML) -> Endpoint:
        async def endpoint(request: Request) -> Response:
            return await (await self.cache.current()).answer(request, key, maker, kind)

        return endpoint

    async def _bot(self, request: Request) -> Response:
        rendered, file = await self.cache.current(), request.path_params["file"]
        published, wanted = rendered.pages.published, file.removesuffix(".json")
        if (name := next((name for name in published.rows if slug(name) == wanted), None)) is None:
            if moved := await run_in_threadpool(self._moved_bot, file):
                return RedirectResponse(moved)
            raise HTTPException(404, "That bot is not in these standings.")

        def make(pages: ResultPages) -> bytes:
            if file != wanted:
                return as_json(published.profiles(name)[0].to_json())
            games, titles = published.sample(SAMPLE_OF_A_BOT, name), self._titles(None, name)
            return pages.bot(name, games, self._graph(pages, [name], titles), titles)

        kind = HTML if file == wanted else JSON
        return await rendered.answer(request, f"bots/{file}", make, kind)

    def _history(self, pages: ResultPages) -> bytes:
        rows = pages.published.standings.rows
        leaders = [row.name for row in rows if is_team(row.name) and row.games and not row.out]
        return pages.history(self._graph(pages, leaders[:_LEADERS], {}))

    def _graph(self, pages: ResultPages, names: list[str], titles: dict[str, str]) -> Graph | None:
        history = read_history(pages.published.store, pages.published.tournament, names)
        return graph_of(history, self._context.competition.file.zone, titles)

    async def _dice(self, request: Request) -> Response:
        pages = (await self.cache.current()).pages
        return HTMLResponse(await run_in_threadpool(pages.dice, site_url(request)))

    async def _finder(self, request: Request) -> Response:
        return await run_in_threadpool(self._finder_page, request)

    def _finder_page(self, request: Request) -> Response:
        where = self._context.competition.store, self._tournament, self._surroundings()
        titles_of = partial(self._titles, find_session(request))
        return finder_page(*where, request.query_params, titles_of)

    def _titles(self, session: Session | None, bot: str) -> dict[str, str]:
        """The title of each of the bot's versions. A version's number is public, but its label is
        shown only to its team and the staff."""
        competition = self._context.competition
        for team in competition.teams.known_as(bot):
            return competition.uploads.titles(team, labelled=_may_read(session, bot))
        return {}

    def _record(self, file: str, tournament: Tournament) -> GameRecord | None:
        found = re.fullmatch(r"([0-9a-f]{16}-[0-4])(\.json)?", file)
        try:
            return self._context.competition.store.game(found[1] if found else "", tournament)
        except InputError:
            return None

    async def _game(self, request: Request) -> Response:
        file = request.path_params["file"]
        if not (record := await run_in_threadpool(self._record, file, self._tournament)):
            if moved := await run_in_threadpool(self._moved_game, file):
                return RedirectResponse(moved)
            raise HTTPException(404, "There is no such game, or its replay has been dropped.")
        if file.endswith(".json"):
            return JSONResponse(to_json(record))
        pages = (await self.cache.current()).pages
        return HTMLResponse(await run_in_threadpool(self._game_page, request, pages, record))

    def _game_page(self, request: Request, pages: ResultPages, record: GameRecord) -> bytes:
        session = find_session(request)
        names = session.team.names if session and session.team else []
        own = {seat for seat, name in enumerate(record.seats) if name in names}
        readable = [seat for seat, name in enumerate(record.seats) if _may_read(session, name)]
        advice, faults = self._context.competition.file.reviews, faults_in(record, readable)
        [shown] = under_present_names([record], pages.published.renamed)
        return pages.game(shown, own, advice, faults)

    async def _export(self, request: Request) -> Response:
        session = await run_in_threadpool(find_session, request)
        tournament, competition = self._tournament, self._context.competition
        if not (session and session.staff):
            if not tournament.revealed:
                last = f"/seasons/{competition.season - 1}/{self._part}/games.jsonl"
                earlier = f" Last season's are at {last}." * (competition.season > 1)
                raise NotAllowedError(
                    f"All games can be downloaded once the final is over.{earlier}"
                )
            self._context.exports[self._part].count(address(request))
        return streamed_lines(export(competition.store, tournament), f"{self._part}.jsonl")


class PastBoard(_Results):
    """A past season's ladder or final, from the results that were saved when it ended."""

    def __init__(self, context: Context, part: str, season: PastSeason) -> None:
        self._season = season
        self.cache = Cache(self._take, lambda: None, lambda: None)
        super().__init__(context, part)

    @property
    def _tournament(self) -> Tournament:
        return self._season.final if self._part == "final" else self._season.ladder

    def _surroundings(self) -> dict[str, object]:
        links = Links(board=(folder := f"seasons/{self._season.number}/{self._part}/"))
        return self._context.surroundings() | {
            "links": links,
            "lasting": f"/{folder}",
            "past": self._season,
            "part": self._part,
            "section": "/seasons/",
            "heading": f"Season {self._season.number} {self._part}",
        }

    def _take(self) -> RenderedPages:
        saved = SavedResults(self._context.competition.store, self._tournament)
        pages = ResultPages(saved, self._surroundings(), saved.podium)
        return RenderedPages(pages, keeps_bots=False)


class Board(_Results):
    """The current season's ladder or final."""

    def __init__(self, context: Context, part: str) -> None:
        super().__init__(context, part)
        self._asked: set[str] = set()  # The keys of the pages requested since the last renewal.
        self.cache = Cache(self._take, self._results, self._state)
        if part == "final":
            self.endpoints = {
                path: partial(self._unless_held, endpoint, path in self._pages)
                for path, endpoint in self.endpoints.items()
            }
        self.standings = self.endpoints[""]

    def routes(self) -> list[Route]:
        return [
            Route(f"/{self._part}/{path}", endpoint, Who.ANYONE)
            for path, endpoint in self.endpoints.items()
        ]

    async def _unless_held(self, endpoint: Endpoint, page: bool, request: Request) -> Response:
        """Keeps a final's held results from all but the staff. For anyone else, a `page` is
        replaced by one that waits for the results, and any other route is refused."""
        context = self._context
        if not context.competition.results_held:
            return await endpoint(request)
        session = await run_in_threadpool(find_session, request)
        if session and session.staff:
            response = await endpoint(request)
            response.headers["Cache-Control"] = "no-store"
            return response
        if not page:
            raise NotAllowedError("The final's results are not published yet.")
        progress = context.supervisor.games.final_progress
        return await run_in_threadpool(context.page, "held", progress=progress)

    def _results(self) -> object:
        """A value that changes with the results. Between the deadline and the final it changes each
        second, because the banner's reason for the wait depends on the time."""
        competition = self._context.competition
        return competition.result_changes, competition.phase is Phase.CLOSING and int(time.time())

    def _state(self) -> object:
        competition = self._context.competition
        news = competition.journal.announcements
        return (
            self._tournament.id,
            competition.phase,
            competition.paused,
            competition.cluster_lost,
            competition.online,
            competition.cores,
            competition.closes,
            competition.final_played,
            news,
        )

    @property
    def _tournament(self) -> Tournament:
        competition = self._context.competition
        return competition.final if self._part == "final" else competition.ladder

    def _surroundings(self) -> dict[str, object]:
        context = self._context
        return context.surroundings(self._part) | {
            "lasting": f"/seasons/{context.competition.season}/{self._part}/",
            "part": self._part,
            "heading": self._part.title(),
            "progress": context.supervisor.games.final_progress,
        }

    def _take(self) -> RenderedPages:
        surroundings = self._surroundings()
        published = PublicResults(self._context.competition.store, self._tournament)
        # Only teams get a place, not baselines or house bots.
        places = podium(published.standings, is_team) if self._part == "final" else None
        rendered = RenderedPages(ResultPages(published, surroundings, places))
        rendered.make("index", ResultPages.standings)
        rendered.make("replays", _replays)  # This loads the matches for the bots' pages too.
        # Slow pages that were requested lately are likely to be again, so render them in advance.
        slow = {"head-to-head": ResultPages.head_to_head, "json": ResultPages.standings_json}
        for key in self._asked.intersection(slow):
            rendered.make(key, slow[key])
        self._asked = rendered.asked
        return rendered

    def _earlier(self) -> list[tuple[Links, Tournament]]:
        """Each past season's ladder or final, whichever this board is, the latest first. Links
        that were made during a past season are redirected to that season's pages."""
        return [
            (Links(board=f"seasons/{season.number}/{self._part}/"), getattr(season, self._part))
            for season in reversed(self._context.competition.past_seasons)
        ]

    def _moved_bot(self, file: str) -> str | None:
        store, wanted = self._context.competition.store, file.removesuffix(".json")
        for entry in store.entries(self._tournament):
            if slug(entry.name) != wanted and wanted in map(slug, entry.former_names):
                return f"/{self._part}/bots/{file.replace(wanted, slug(entry.name))}"
        for links, tournament in self._earlier():
            if any(e.current and slug(e.name) == wanted for e in store.entries(tournament)):
                return links.file(f"bots/{file}")
        return None

    def _moved_game(self, file: str) -> str | None:
        found = (links for links, tournament in self._earlier() if self._record(file, tournament))
        return next((links.game(file) for links in found), None)


def _may_read(session: Session | None, bot: str) -> bool:
    """Whether the session may see the bot's labels and faults. Nobody may see a baseline's."""
    if session and session.staff:
        return is_team(bot)
    return bool(session and session.team and bot in session.team.names)


def _replays(pages: ResultPages) -> bytes:
    return pages.replays(pages.published.sample(SAMPLE))


def podium_page(pages: ResultPages) -> bytes:
    table = pages.published.standings
    shown = {"podium": pages.podium, "ranked_by": table.ranked_by, "cycles": table.cycles[:1]}
    return render("podium", **pages.surroundings, **shown)
