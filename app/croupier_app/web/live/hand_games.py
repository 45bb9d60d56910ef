"""The routes at which a visitor plays a game by hand."""

import asyncio
import re
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from croupier.errors import InputError
from croupier.moves import Move
from croupier_app.terminal.words import placing
from croupier_app.web.chances import add_chances, costliest
from croupier_app.web.frames import frames_of, replay_of, table_of, turn_frame
from croupier_app.web.live.access import (
    Route,
    SignInFirstError,
    Who,
    address,
    cookie_name,
    find_session,
    set_cookie,
)
from croupier_app.web.live.bodies import Form, read_form
from croupier_app.web.live.context import Context, go_to
from croupier_app.web.live.problems import status_of
from croupier_server.program import HOUSE_BOTS
from croupier_tournaments.competition.accounts.sessions import Session
from croupier_tournaments.competition.accounts.throttle import network
from croupier_tournaments.competition.challenges import versions_of
from croupier_tournaments.competition.errors import NotAllowedError
from croupier_tournaments.competition.hand_games import IDLE_MINUTES, Ending, HandGame, SeatedBot
from croupier_tournaments.results.fault_reports import faults_in

_ID = "[0-9a-f]{32}"
_COOKIE, _REMEMBERED = "croupier-games", 5
_COSTLIEST = 5


class HandGamePages:
    def __init__(self, context: Context) -> None:
        self._context, self._competition = context, context.competition
        self._games = context.competition.hand_games
        # One game's bots move at a time. Other games wait on this lock in order, holding no thread.
        self._queue = asyncio.Lock()
        self._queued: set[str] = set()

    def routes(self) -> list[Route]:
        return [
            Route("/play", self._choice, Who.ANYONE),
            Route("/play", self._start, Who.ANYONE, ["POST"]),
            Route("/play/{id}", self._board, Who.ANYONE),
            Route("/play/{id}/move.json", self._move, Who.ANYONE, ["POST"]),
            Route("/play/{id}/wait.json", self._wait, Who.ANYONE, ["POST"]),
            Route("/play/{id}/leave", self._leave, Who.ANYONE, ["POST"]),
            Route("/play/{id}/replay", self._replay, Who.ANYONE),
        ]

    def _choice(self, request: Request, refusal: InputError | None = None) -> Response:
        session = find_session(request)
        found = map(self._games.get, _remembered(request))
        return self._context.page(
            "play",
            status_of(refusal) if refusal else 200,
            problem=refusal,
            session=session,
            rivals=self._rivals(session),
            games=[hand for hand in found if hand and _may_see(session, hand)],
            idle_minutes=IDLE_MINUTES,
        )

    async def _start(self, request: Request) -> Response:
        session = await run_in_threadpool(find_session, request)
        form = await (self._context.form_of(session, request) if session else read_form(request))
        try:
            id = await run_in_threadpool(self._begin, request, session, form)
        except InputError as error:
            return await run_in_threadpool(self._choice, request, error)
        ids = [*dict.fromkeys([id, *_remembered(request)])][:_REMEMBERED]
        return set_cookie(request, go_to(f"/play/{id}"), "-".join(ids), _COOKIE)

    def _begin(self, request: Request, session: Session | None, form: Form) -> str:
        """Returns the game's id, a hash of the form, so that a form sent twice starts one game."""
        if not re.search(f"{_ID}$", form["token"]):
            raise InputError("That form is out of date. Choose again.")
        offered = self._rivals(session)
        chosen = [value for name, value in sorted(form.fields.items()) if name.startswith("rival")]
        if not set(chosen).issubset(offered):
            raise InputError(
                "You can play the house bots, and your team's versions if you sign in."
            )
        rivals, id = [offered[each] for each in chosen], form.key[:32]
        team = session.team if session and any(rival.upload_id for rival in rivals) else None
        seat = _number(form, "seat") if form["seat"] else None
        file, visitor = self._competition.file, _visitor(request, session)
        self._games.start(file, id, visitor, rivals, seat, team.id if team else None)
        return id

    def _rivals(self, session: Session | None) -> dict[str, SeatedBot]:
        """The bots that the visitor may play against, keyed by their values in the form."""
        rivals = {name: SeatedBot(name, house=name) for name in HOUSE_BOTS}
        if session and session.team:
            for upload in versions_of(self._competition, session.team).values():
                rivals[str(upload.id)] = SeatedBot(upload.title, upload_id=upload.id)
        return rivals

    def _board(self, request: Request) -> Response:
        hand = self._find(request)
        return self._context.page("hand", hand=hand, replay=_view(hand), idle_minutes=IDLE_MINUTES)

    async def _move(self, request: Request) -> Response:
        form, hand = await read_form(request), await run_in_threadpool(self._find, request)
        move = Move(_number(form, "face"), _number(form, "count"), form["stop"] == "true")
        await run_in_threadpool(self._games.move, hand, _number(form, "number"), move)
        return await run_in_threadpool(self._news, request, form)

    async def _wait(self, request: Request) -> Response:
        """Lets the bots move. The page asks again for as long as it is still a bot's turn."""
        form, hand = await read_form(request), await run_in_threadpool(self._find, request)
        if hand.waits_for_a_bot and hand.id not in self._queued:
            self._queued.add(hand.id)
            try:
                async with self._queue:
                    await run_in_threadpool(self._context.supervisor.hand_games.advance, hand.id)
            finally:
                self._queued.remove(hand.id)
        return await run_in_threadpool(self._news, request, form)

    def _news(self, request: Request, form: Form) -> Response:
        """The game as it is stored now, without the frames that the page already has."""
        view = _view(self._find(request))
        had = _number(form, "frames") if form["frames"] else 0
        return JSONResponse(view | {"frames": view["frames"][had:]})

    def _leave(self, request: Request) -> Response:
        self._games.end([self._find(request).id], Ending.LEFT)
        return go_to("/play")

    def _replay(self, request: Request) -> Response:
        if (hand := self._find(request)).ending is not Ending.OVER:
            return go_to(f"/play/{hand.id}")
        record, seat, reviews = hand.game.record(), hand.game.seat, self._competition.file.reviews
        replay = replay_of(record, hand.teams_seats)
        if reviews or self._competition.ladder.luck:
            add_chances(replay["frames"], record, advice=reviews)
        return self._context.page(
            "hand_replay",
            replay=replay | {"person": seat},
            ranked=(),
            costliest=costliest(replay["frames"], seat)[:_COSTLIEST] if reviews else None,
            faults=faults_in(record, hand.teams_seats),
            placing=placing,
        )

    def _find(self, request: Request) -> HandGame:
        id = request.path_params["id"]
        if not (hand := self._games.get(id) if re.fullmatch(_ID, id) else None):
            raise HTTPException(404, "There is no such game. Old games are not kept.")
        if not _may_see(session := find_session(request), hand):
            if not session and request.method == "GET":
                raise SignInFirstError
            raise NotAllowedError("A team's own bot plays in this game. Sign in as that team.")
        return hand


def _view(hand: HandGame) -> dict[str, Any]:
    """The game's data for the browser. It must reveal nothing of future throws or cards."""
    game = hand.game
    if game.state.over:
        view = replay_of(game.record(), hand.teams_seats)
    else:
        frames = frames_of(game.steps, game.state.turn(), hand.teams_seats)
        view = table_of(game.rules, game.names) | {"frames": frames}
    due = game.persons_turn and not hand.ending
    turn = turn_frame(game.state.turn(), len(game.steps) + 1) if due else None
    return view | {"person": game.seat, "turn": turn, "ending": hand.ending}


def _may_see(session: Session | None, hand: HandGame) -> bool:
    return not hand.team_id or bool(session and session.team and session.team.id == hand.team_id)


def _visitor(request: Request, session: Session | None) -> str:
    """The key under which a visitor's games count towards the limits. A member or a team that has
    signed in gets its own key, because a whole class may share one IP address."""
    if session and session.member:
        return f"member {session.member.id}"
    return f"team {session.team.id}" if session and session.team else network(address(request))


def _remembered(request: Request) -> list[str]:
    """The ids of the latest games that this browser started, from its cookie."""
    return re.findall(_ID, request.cookies.get(cookie_name(request, _COOKIE), ""))[:_REMEMBERED]


def _number(form: Form, name: str) -> int:
    if not re.fullmatch("[0-9]{1,6}", form[name]):
        raise InputError(f'"{name}" must be a whole number.')
    return int(form[name])
