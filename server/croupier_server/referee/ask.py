"""Asks one process of a bot for its move in given positions, outside any match."""

import asyncio
import atexit
import shutil
import sys
from collections.abc import Sequence
from typing import Any, Self

from croupier.dice import Deal
from croupier.errors import CroupierError, InputError
from croupier.moves import Move, refusal
from croupier.state import Outcome, State
from croupier.v1.game_pb2 import FAULT_KIND_ILLEGAL_MOVE
from croupier_server import blocking
from croupier_server.games import packing
from croupier_server.games.live_games import LiveGame, LiveGames
from croupier_server.games.meter import TICK, RefereeTime
from croupier_server.games.offence import Answer, Offence
from croupier_server.games.seams import Fixture, SentMoves
from croupier_server.games.turnstile import Turnstile
from croupier_server.launchers.choice import launcher_for
from croupier_server.program import Program
from croupier_server.referee.launched_lane import LaunchedLane
from croupier_server.terms import Terms
from croupier_server.transport.listen import socket_folder


class Consultant:
    """A running bot as a blocking function from a position to a move. Use as `with`.

    To the bot, the positions are one game of that deal until `tell` ends it, and its bank is always
    full. It is never restarted. With `debug` it has no clock, and its output goes to stderr.
    """

    def __init__(self, program: Program, terms: Terms, deal: Deal, debug: bool = False) -> None:
        if program.remote:
            raise InputError(f'"{program.name}" dials in by itself: give its command or folder')
        self._program, self._terms, self._debug = program, terms, debug
        self._question = _Question(terms, deal)
        self._lane: _AskedLane | None = None

    @property
    def note(self) -> str:
        """What the bot noted with its latest answer."""
        return self._question.game.notes.get(0, "")

    def __enter__(self) -> Self:
        # A generator that holds one may be closed only at the very end, when no thread runs.
        atexit.register(self._close)
        try:
            blocking.run(self._start())
        except BaseException:
            self._close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def ask(self, state: State) -> Answer:
        """A legal move for the state's throw, or what the bot did wrong."""
        assert self._lane
        answer = blocking.run(self._ask(self._lane, state))
        if isinstance(answer, Move) and answer not in state.legal:
            reason = refusal(answer, state.roll, state.rules.name)
            return Offence(FAULT_KIND_ILLEGAL_MOVE, str(reason))
        return answer

    def tell(self, outcome: Outcome) -> None:
        async def tell(lane: _AskedLane) -> None:
            game = self._question.id
            lane.finish([game], packing.result_entries(game, *outcome)[:1])
            self._question.id += 1
            lane.seat([self._question.id])

        assert self._lane
        blocking.run(tell(self._lane))

    async def _start(self) -> None:
        self._lane = lane = _AskedLane(self._program, self._terms, self._question, self._debug)
        lane.seat([self._question.id])
        starting = asyncio.create_task(lane.started())
        try:
            await lane.until(starting)
            if offence := await starting:
                log = lane.log.take().text()
                raise CroupierError(f'"{lane.name}" {offence.message}\n{log}'.rstrip())
        finally:
            starting.cancel()

    async def _ask(self, lane: "_AskedLane", state: State) -> Answer:
        reply = self._question.put(state)
        if lane.link:
            lane.link.forgive()
        lane.offer([self._question.id])
        await lane.until(reply)
        lane.relay_log()
        return (reply if reply.done() else lane.ended).result()

    def _close(self) -> None:
        atexit.unregister(self._close)
        lane, self._lane = self._lane, None
        if lane:
            blocking.run(lane.close())


class _Question(LiveGames):
    """Stands for the lane's games: it hands the answer back in place of playing it."""

    def __init__(self, terms: Terms, deal: Deal) -> None:
        super().__init__(terms)
        self.id, self._fixture = 1, Fixture(deal, b"", "", 0, (), lambda _: None)

    def put(self, state: State) -> "asyncio.Future[Answer]":
        self.game = self._games[self.id] = LiveGame(self._terms, self._fixture, self.id)
        self.game.state = state
        self._reply: asyncio.Future[Answer] = asyncio.Future()
        return self._reply

    def play(self, moves: SentMoves, seconds: float) -> None:
        self._reply.set_result(Move(moves.faces[0], moves.counts[0], bool(moves.stops[0])))

    def forfeit(self, ids: Sequence[int], offence: Offence, seconds: float = 0.0) -> None:
        self._reply.set_result(offence)


class _AskedLane(LaunchedLane):
    def __init__(self, program: Program, terms: Terms, question: _Question, debug: bool) -> None:
        launcher = launcher_for(program, attached=debug)
        time, sockets = RefereeTime(), socket_folder()
        super().__init__(program, terms, question, launcher, time, Turnstile(), sockets)
        self.ended: asyncio.Future[Offence] = asyncio.get_running_loop().create_future()
        self._debug = debug

    async def until(self, done: "asyncio.Future[Any]") -> None:
        while not (done.done() or self.ended.done()):
            await asyncio.wait([done, self.ended], timeout=TICK, return_when="FIRST_COMPLETED")
            if not self._debug:
                self.tick()
        if self.ended.done():
            self.ended.result()  # raises if the machine failed

    def relay_log(self) -> None:
        """A container's output, unlike a process's, does not reach the terminal by itself."""
        if self._debug and (text := self.log.take().text()):
            print(text, end="", file=sys.stderr, flush=True)

    def recover(self, unanswered: Sequence[int], offence: Offence, mid_turn: bool) -> bool:
        self.out = offence  # so that no other process is started
        self.ended.set_result(offence)
        return True

    def abort(self, error: BaseException) -> None:
        if not self.ended.done():
            self.ended.set_exception(error)

    async def close(self) -> None:
        try:
            await super().close()
            await self._launcher.close()
        finally:
            shutil.rmtree(self._sockets, ignore_errors=True)
        self.relay_log()
