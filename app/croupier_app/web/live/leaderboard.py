"""The routes to the results of the ladder, or of the final."""

import re
from collections.abc import Awaitable, Callable
from itertools import islice

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from croupier.errors import InputError
from croupier.record import to_json
from croupier_app.web.links import slug
from croupier_app.web.live.context import Context, address, saved_as
from croupier_app.web.live.snapshots import Maker, Snapshot, Snapshots
from croupier_app.web.results import ResultPages, as_json
from croupier_tournaments.competition.accounts.throttle import Throttle
from croupier_tournaments.competition.errors import NotAllowedError
from croupier_tournaments.results.export import export
from croupier_tournaments.results.public import PublicResults
from croupier_tournaments.store import Tournament

HTML, JSON, CSV = "text/html", "application/json", "text/csv"
_REPLAYS, _REPLAYS_OF_A_BOT = 60, 30
_LINES_AT_ONCE = 20


class Board:
    def __init__(self, context: Context, part: str) -> None:
        self._desk, self._part, competition = context, part, context.competition
        self._exports = Throttle(10, 60, "downloads of all games")
        self.snapshots = Snapshots(
            self._take,
            lambda: competition.result_changes,
            lambda: (competition.phase, competition.paused),
        )
        self.standings = self._cached("index", ResultPages.standings)

    def routes(self) -> list[Route]:
        routes = {
            "": self.standings,
            "standings.json": self._cached("json", ResultPages.standings_json, JSON),
            "standings.csv": self._cached("csv", ResultPages.standings_csv, CSV),
            "head-to-head": self._cached("head-to-head", ResultPages.head_to_head),
            "replays": self._cached("replays", lambda p: p.replays(p.published.sample(_REPLAYS))),
            "dice": self._cached("dice", ResultPages.dice),
            "bots/{file}": self._bot,
            "games/{file}": self._game,
            "games.jsonl": self._export,
        }
        return [Route(f"/{self._part}/{path}", endpoint) for path, endpoint in routes.items()]

    @property
    def _tournament(self) -> Tournament:
        competition = self._desk.competition
        return competition.final if self._part == "final" else competition.ladder

    def _take(self) -> Snapshot:
        context = self._desk
        surroundings = context.surroundings(self._part) | {
            "heading": self._part.title(),
            "progress": context.supervisor.player.final_progress,
        }
        published = PublicResults(context.competition.store, self._tournament)
        snapshot = Snapshot(ResultPages(published, surroundings))
        snapshot.make("index", ResultPages.standings)
        return snapshot

    def _cached(
        self, key: str, maker: Maker, kind: str = HTML
    ) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            return await (await self.snapshots.current()).answer(request, key, maker, kind)

        return endpoint

    async def _bot(self, request: Request) -> Response:
        snapshot, file = await self.snapshots.current(), request.path_params["file"]
        published, wanted = snapshot.pages.published, file.removesuffix(".json")
        if (name := next((name for name in published.rows if slug(name) == wanted), None)) is None:
            raise HTTPException(404, "That bot is not in these standings.")

        def make(pages: ResultPages) -> bytes:
            if file != wanted:
                return as_json(published.profile(name).to_json())
            return pages.bot(name, published.sample(_REPLAYS_OF_A_BOT, name))

        return await snapshot.answer(request, file, make, HTML if file == wanted else JSON)

    async def _game(self, request: Request) -> Response:
        found = re.fullmatch(r"([0-9a-f]{16}-[0-4])(\.json)?", request.path_params["file"])
        store = self._desk.competition.store
        try:
            record = await run_in_threadpool(
                store.game, found[1] if found else "", self._tournament
            )
        except InputError:
            raise HTTPException(404, "There is no such game.") from None
        if found and found[2]:
            return JSONResponse(to_json(record))
        pages = (await self.snapshots.current()).pages
        return HTMLResponse(await run_in_threadpool(pages.game, record))

    def _export(self, request: Request) -> Response:
        session, tournament = self._desk.find_session(request), self._tournament
        if session is None or session.team:
            if not tournament.revealed:
                raise NotAllowedError("All games can be downloaded once the final is over.")
            self._exports.count(address(request))
        lines = export(self._desk.competition.store, tournament)
        pieces = iter(lambda: "".join(islice(lines, _LINES_AT_ONCE)), "")
        return StreamingResponse(pieces, 200, saved_as(f"{self._part}.jsonl"), "application/jsonl")
