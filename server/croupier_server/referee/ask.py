"""Asks one process of a bot for its move in given positions, outside any match."""

import asyncio
import atexit
import sys
from collections.abc import Sequence
from contextlib import AsyncExitStack
from functools import cached_property
from typing import Any, Self

from croupier.dice import Deal
from croupier.errors import CroupierError, InputError
from croupier.moves import Move
from croupier.state import Outcome, State
from croupier_server import blocking
from croupier_server.games import packing
from croupier_server.games.live_games import LiveGame, LiveGames
from croupier_server.games.offence import MAX_FAILURE, Answer, Offence
from croupier_server.games.seams import Fixture, SentMoves
from croupier_server.log import Log
from croupier_server.program import Program
from croupier_server.referee.launched_lane import LaunchedLane
from croupier_server.referee.referee import Referee
from croupier_server.terms import Terms


class NoStartError(CroupierError):
    def __init__(self, name: str, offence: Offence, log: str) -> None:
        super().__init__(f'"{name}" {offence.message}\n{log}'.rstrip())
        self.offence = Offence(offence.kind, f"{offence.message}\n{log[-MAX_FAILURE:]}".rstrip())


class Consultant:
    """A running bot as a blocking function from a position to a move. Use as `with`.

    To the bot, the positions are one game of that deal until `tell` ends it. It is held to its
    clock and its limits as in a match, also between questions, but it is never restarted. With
    `debug` its time is not charged, and its output goes to stderr.
    """

    def __init__(self, program: Program, terms: Terms, deal: Deal, debug: bool = False) -> None:
        if program.remote:
            raise InputError(f'"{program.name}" dials in by itself: give its command or folder')
        self._program, self._terms, self._debug = program, terms, debug
        self._questions = _Questions(terms, deal, free=debug)
        self._stack, self._log = AsyncExitStack(), Log()

    @property
    def note(self) -> str:
        """What the bot noted with its latest answer."""
        return self._questions.game.notes.get(0, "")

    def __enter__(self) -> Self:
        # A generator that holds one may be closed only at the very end, when no thread runs.
        atexit.register(self.__exit__)
        self._open = True
        try:
            blocking.run(self._start())
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        atexit.unregister(self.__exit__)
        if self._open:
            self._open = False
            blocking.run(self._stack.aclose())

    def ask(self, state: State) -> Answer:
        """A legal move for the state's throw, or what the bot did wrong."""
        return blocking.run(self._ask(state))

    def tell(self, outcome: Outcome) -> None:
        blocking.run(self._tell(outcome))

    async def _start(self) -> None:
        self._stack.callback(self._relay_log)
        referee = await self._stack.enter_async_context(Referee(debugging=self._debug))
        lane = referee.launched(self._program, self._terms, self._questions, _OneLife)
        assert isinstance(lane, _OneLife)
        self._lane, self._log = lane, lane.log
        lane.seat([self._questions.game.id])
        if offence := await lane.started():
            raise NoStartError(lane.name, offence, lane.log.take().text())

    async def _ask(self, state: State) -> Answer:
        reply, ended = self._questions.put(state), self._lane.ended
        self._lane.offer([self._questions.game.id])
        events: list[asyncio.Future[Any]] = [reply, ended]
        await asyncio.wait(events, return_when="FIRST_COMPLETED")
        self._relay_log()
        return (reply if reply.done() else ended).result()

    async def _tell(self, outcome: Outcome) -> None:
        id = self._questions.game.id
        self._lane.finish([id], packing.result_entries(id, *outcome)[:1])
        self._questions.begin(id + 1)
        self._lane.seat([id + 1])

    def _relay_log(self) -> None:
        """A container's output, unlike a process's, does not reach the terminal by itself."""
        if self._debug and (text := self._log.take().text()):
            print(text, end="", file=sys.stderr, flush=True)


class _AskedGame(LiveGame):
    """A game whose position is set from outside. A move is checked and kept, but not made."""

    answer: Answer

    def play(self, move: Move) -> None:
        self.state.copy().apply(move)
        self.answer = Move(*move)


class _Questions(LiveGames):
    """An engine that judges an answer as `LiveGames` does, and then hands it to the asker."""

    def __init__(self, terms: Terms, deal: Deal, free: bool) -> None:
        super().__init__(terms)
        self._fixture, self._free = Fixture(deal, b"", "", 0, (), lambda _: None), free
        self.begin(1)

    def begin(self, id: int) -> None:
        self.game = self._games[id] = _AskedGame(self._terms, self._fixture, id)

    def put(self, state: State) -> "asyncio.Future[Answer]":
        self.game.state, self.game.notes, self.game.packed_round = state, {}, 0
        self._reply: asyncio.Future[Answer] = asyncio.Future()
        return self._reply

    def play(self, moves: SentMoves, seconds: float) -> None:
        super().play(moves, 0.0 if self._free else seconds)

    def _fault(self, game: LiveGame, offence: Offence) -> None:
        self.game.answer = offence

    def _advance(self, game: LiveGame) -> None:
        self._reply.set_result(self.game.answer)


class _OneLife(LaunchedLane):
    """A lane that starts no second process."""

    @cached_property
    def ended(self) -> "asyncio.Future[Offence]":
        """Resolves to the process's offence when it fails, or raises the machine's error."""
        return asyncio.Future()

    def recover(self, unanswered: Sequence[int], offence: Offence, mid_turn: bool) -> bool:
        self.out = offence
        self.ended.set_result(offence)
        return True

    def abort(self, error: BaseException) -> None:
        if not self.ended.done():
            self.ended.set_exception(error)
            self.ended.exception()  # If nothing asks again, asyncio need not warn of it.
