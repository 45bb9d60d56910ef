"""The routes to every season's results, and the organiser's routes that start a new season."""

import time
from functools import lru_cache, partial

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from croupier.errors import InputError
from croupier.rules import MAX_ROUNDS, MAX_SEATS, MIN_SEATS, RULE_SETS
from croupier_app.web.live.access import Route, Who, session_of
from croupier_app.web.live.bodies import Form
from croupier_app.web.live.context import Context, go_to, id_in, saved_as
from croupier_app.web.live.controls import deadline_in
from croupier_app.web.live.leaderboard import Board, PastBoard
from croupier_app.web.rendering import for_spreadsheets
from croupier_tournaments.competition.in_force import for_open_season
from croupier_tournaments.competition.next_season import (
    MAX_CHAMPIONS,
    NextSeason,
    obstacle,
    start_season,
)
from croupier_tournaments.competition.seasons import PastSeason, past_grades

_BOARDS_IN_MEMORY = 40
_OPTIONS = {
    "pass_leftovers": "Pass the leftover dice (standard)",
    "neutral_dice": "Neutral dice (classic)",
}


class SeasonPages:
    def __init__(self, context: Context, ladder: Board, final: Board) -> None:
        self._context, self._competition = context, context.competition
        self._current = {"ladder": ladder, "final": final}
        self._past = lru_cache(_BOARDS_IN_MEMORY)(self._past_board)

    def routes(self) -> list[Route]:
        start = self._context.signed_form(self._start, back="/organiser/seasons")
        return [
            Route("/seasons/", self._list, Who.ANYONE),
            Route("/seasons/{id}/", self._season, Who.ANYONE),
            Route("/api/seasons", self._as_json, Who.ANYONE),
            *(
                Route(
                    f"/seasons/{{id}}/{part}/{path}", partial(self._board, part, path), Who.ANYONE
                )
                for part, board in self._current.items()
                for path in board.endpoints
            ),
            Route("/organiser/seasons", self._for_staff, Who.STAFF),
            Route("/organiser/seasons/{id}/grades.csv", self._grades, Who.STAFF),
            Route("/organiser/seasons/{id}/start", start, Who.ORGANISER, methods=["POST"]),
        ]

    def _past_board(self, part: str, number: int) -> PastBoard:
        return PastBoard(self._context, part, self._competition.past_seasons[number - 1])

    def _past_season(self, request: Request) -> PastSeason | None:
        """The season that the path names, or None if that is the current season."""
        number, past = id_in(request), self._competition.past_seasons
        if not 1 <= number <= len(past) + 1:
            raise HTTPException(404, "There is no such season.")
        return past[number - 1] if number <= len(past) else None

    async def _board(self, part: str, path: str, request: Request) -> Response:
        """Serves the current season too, so that its permanent URLs work before it has ended."""
        season = self._past_season(request)
        board = self._past(part, season.number) if season else self._current[part]
        return await board.endpoints[path](request)

    def _list(self, request: Request) -> Response:
        return self._context.page("seasons")

    def _season(self, request: Request) -> Response:
        season = self._past_season(request)
        return go_to(f"/seasons/{season.number}/final/" if season else "/")

    def _as_json(self, request: Request) -> Response:
        return JSONResponse({"seasons": [s.to_json() for s in self._competition.past_seasons]})

    def _for_staff(self, request: Request) -> Response:
        competition = self._competition
        closes = competition.written.closes
        return self._context.signed_page(
            request,
            "next_season",
            obstacle=obstacle(competition),
            offered=for_open_season(competition.written, competition.chosen, time.time()),
            deadline=closes if closes and closes.timestamp() > time.time() else None,
            rule_sets=RULE_SETS,
            seats=range(MIN_SEATS, MAX_SEATS + 1),
            most_rounds=MAX_ROUNDS,
            options=_OPTIONS,
            most_champions=MAX_CHAMPIONS,
        )

    def _grades(self, request: Request) -> Response:
        if not (season := self._past_season(request)):
            return go_to("/organiser/grades.csv")
        sheet = for_spreadsheets(past_grades(self._competition.store, season))
        return Response(sheet, 200, saved_as(f"grades-season-{season.number}.csv"), "text/csv")

    def _start(self, request: Request, form: Form) -> Response:
        if form["option"] not in ("", *_OPTIONS):
            raise InputError("There is no such option of the rules.")
        rules = {key: _number(form, key) for key in ("seats", "rounds")}
        wanted = NextSeason(
            id_in(request),
            {"rules": form["rules"], **rules, **{key: key == form["option"] for key in _OPTIONS}},
            deadline_in(form, self._competition),
            carry_versions=form["versions"] == "carry",
            champions=_number(form, "champions"),
        )
        if left_out := start_season(self._competition, wanted):
            notice = f"Season {wanted.number} has started."
            for number in left_out:
                notice += f" Season {number} has no champion among the baselines: no upload won it."
            self._competition.sessions.set_notice(session_of(request), notice)
        return go_to("/organiser")


def _number(form: Form, key: str) -> int:
    if not (form[key].strip().isdecimal() and len(form[key]) < 10):
        raise InputError(f"The {key} must be a whole number.")
    return int(form[key])
