"""The routes to the games of a trial, a milestone or a challenge, for its team and the staff."""

import re
from dataclasses import replace
from math import ceil
from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from croupier.errors import InputError
from croupier.record import game_id
from croupier_app.web.chances import add_chances
from croupier_app.web.frames import replay_of
from croupier_app.web.links import Links
from croupier_app.web.live.access import (
    Route,
    Who,
    address,
    session_of,
)
from croupier_app.web.live.context import Context, go_to, id_in, streamed_lines
from croupier_app.web.live.finder import one_of, page_number
from croupier_app.web.rendering import render
from croupier_tournaments.competition import team_data
from croupier_tournaments.competition.accounts.sessions import Session
from croupier_tournaments.competition.accounts.throttle import Throttle
from croupier_tournaments.competition.bouts import OWN_BOT, Bout
from croupier_tournaments.competition.errors import NotAllowedError
from croupier_tournaments.competition.finder import EVERY_VERSION, PAGE, RESULTS, Search, find
from croupier_tournaments.competition.milestones import dice_hidden
from croupier_tournaments.results.export import export
from croupier_tournaments.results.fault_reports import faults_in
from croupier_tournaments.store import Tournament


class BoutPages:
    def __init__(self, context: Context) -> None:
        self._context, self._competition = context, context.competition
        self._downloads = Throttle(
            100, 60, "downloads of trials', milestones' and challenges' games"
        )

    def routes(self) -> list[Route]:
        return [
            Route("/bouts/{id}/", self._upload, Who.TEAM_OR_STAFF),
            Route("/bouts/{id}/replays", self._list, Who.TEAM_OR_STAFF),
            Route("/bouts/{id}/games/{game}", self._game, Who.TEAM_OR_STAFF),
            Route("/bouts/{id}/games.jsonl", self._download, Who.TEAM_OR_STAFF),
        ]

    def _upload(self, request: Request) -> Response:
        return go_to(f"/uploads/{self._find(request)[1].upload_id}")

    def _list(self, request: Request) -> Response:
        (session, bout), competition = self._find(request), self._competition
        store, query = competition.store, request.query_params
        hidden, shown = dice_hidden(competition, bout), {}
        if bout.tournament_id and not (hidden and session.team):
            tournament = store.tournament_by_id(bout.tournament_id)
            entries, page = store.entries(tournament), page_number(query)
            filters = {
                "result": one_of("result", query.get("result", ""), RESULTS),
                "fault": one_of("fault", query.get("fault", ""), ["any"]),
            }
            search = Search(OWN_BOT, version=EVERY_VERSION, **filters)
            own = next(entry for entry in entries if entry.name == OWN_BOT)
            shown = {
                "tournament": tournament,
                "search": search,
                "found": (found := find(store, tournament, entries, search, page)),
                "page": page,
                "pages": ceil(found.total / PAGE),
                "query": urlencode(filters),
                "showing": team_data.showing(store, f"bouts/{bout.id}", tournament, own),
            }
        return self._page("bout", bout, session=session, hidden=hidden, **shown)

    def _game(self, request: Request) -> Response:
        (bout, tournament), id = self._find_games(request), request.path_params["game"]
        whole_id = id if re.fullmatch(r"[0-9a-f]{16}-[0-4]", id) else ""
        try:
            record = self._competition.store.game(whole_id, tournament)
        except InputError:
            raise HTTPException(404, "There is no such game.") from None
        own = [record.seats[:].index(OWN_BOT)]
        replay = replay_of(record, noted_seats=own)
        if self._competition.ladder.luck:
            add_chances(replay["frames"], record, self._competition.file.reviews)
        shown = {"heading": bout.upload_title, "record": record, "faults": faults_in(record, own)}
        return self._page("game", bout, replay=replay, staged=False, ranked=(), **shown)

    def _download(self, request: Request) -> Response:
        """Once the dice are no longer hidden, each line has the secret that verifies its game."""
        bout, tournament = self._find_games(request)
        self._downloads.count(address(request))
        tournament = replace(tournament, revealed=not dice_hidden(self._competition, bout))
        lines = export(self._competition.store, tournament, uncounted=True)
        return streamed_lines(lines, f"bout-{bout.id}.jsonl")

    def _page(self, template: str, bout: Bout, **more: object) -> Response:
        around = self._context.surroundings() | {"links": Links(board=f"bouts/{bout.id}/")}
        return HTMLResponse(render(template, **around, bout=bout, game_id=game_id, **more))

    def _find(self, request: Request) -> tuple[Session, Bout]:
        """Another team's bout looks the same as one that does not exist."""
        session, bout = session_of(request), self._competition.bouts.get(id_in(request))
        if not bout or (session.team and session.team.id != bout.team_id):
            raise HTTPException(404, "You have no such trial, milestone or challenge.")
        return session, bout

    def _find_games(self, request: Request) -> tuple[Bout, Tournament]:
        session, bout = self._find(request)
        if session.team and dice_hidden(self._competition, bout):
            raise NotAllowedError("These games are hidden while their dice may still be played.")
        if not bout.tournament_id:
            raise HTTPException(404, "No game of it is stored.")
        return bout, self._competition.store.tournament_by_id(bout.tournament_id)
