"""Games in which one process of a bot plays every seat, stopped at its first fault."""

import asyncio
from dataclasses import dataclass
from itertools import count
from time import monotonic
from typing import NamedTuple

from croupier.dice import Deal, keyed
from croupier.turn import Turn
from croupier_server.games.live_games import LiveGame, LiveGames
from croupier_server.games.offence import Offence
from croupier_server.games.seams import Fixture, SentMoves
from croupier_server.launchers.base import Exit
from croupier_server.program import Program
from croupier_server.referee.referee import Referee
from croupier_server.terms import Terms

_SECRET = bytes(32)  # the same dice every time, so that an author can meet a fault again
_WALL_FACTOR = 4  # short sleeps are not charged, so wall time ends the games too


class Finding(NamedTuple):
    offence: Offence
    log_tail: str
    """The end of the bot's own output."""
    turn: Turn | None = None
    """The position at fault. None if the bot played every turn when given them one at a time."""


class Start(NamedTuple):
    reached: bool
    """Whether the bot dialled in, with any token. A stdio bot counts unless it only exited."""
    finding: Finding | None


@dataclass
class Charged:
    """The time that a bot was charged."""

    moves: int = 0
    seconds: float = 0.0
    slowest: float = 0.0


class SelfPlay:
    """Plays a bot against itself. Nothing is stored, so its process may see all of a deal."""

    def __init__(self, referee: Referee, program: Program, terms: Terms, charged: Charged) -> None:
        self.terms = terms
        self.most_at_once = 0
        self._referee, self._charged = referee, charged
        self._games = _Watched(terms, self)
        self._lane = referee.launched(program, terms, self._games)
        self._finding: Finding | None = None
        self._error: BaseException | None = None
        self._seconds_left = self._deadline = 0.0
        self._may_drop = False
        self._numbers = count()
        self._done = asyncio.Event()

    async def start(self) -> Start:
        if offence := await self._lane.started():
            self.on_fault(offence)
        else:
            self._lane.join(self)
        return Start(self._lane.reached, self._finding)

    async def alone(self, games: int, seconds: float) -> Finding | None:
        """Plays whole games, one after another, until the bot has used `seconds`."""
        self._allow(seconds, may_drop=False)
        for _ in range(games):
            if await self._play_at_once(1) or self._time_is_up():
                break
        return self._finding

    async def together(self, games: int, seconds: float) -> Finding | None:
        """Plays `games` at once, if the bot's memory allows, and drops them after `seconds`."""
        self._allow(seconds, may_drop=True)
        return await self._play_at_once(min(games, self._lane.window.fits))

    async def end(self) -> Exit | None:
        """How the process ended, if it did so by itself and in time."""
        await self._referee.close(self._lane)
        return self._lane.exit

    def log_tail(self) -> str:
        return self._lane.log.tail(notes=False)

    def on_moves(self, moves: int, seconds: float) -> None:
        charged = self._charged
        charged.moves, charged.seconds = charged.moves + moves, charged.seconds + moves * seconds
        charged.slowest = max(charged.slowest, seconds)
        self._seconds_left -= moves * seconds

    def on_fault(self, offence: Offence, turn: Turn | None = None) -> None:
        """Keeps the first fault. A crash that did not repeat is reported in place of a later fault,
        which may follow from it."""
        if self._lane.blame.unexplained:
            offence, turn = self._lane.blame.unexplained, None
        self._finding = self._finding or Finding(offence, self.log_tail(), turn)
        asyncio.get_running_loop().call_soon(self._lane.put_out, offence)  # it needs no restart
        self._done.set()

    def on_last_game(self) -> None:
        self._done.set()

    def cut_short(self) -> bool:
        if (blame := self._lane.blame).unexplained and not blame.suspects:
            self.on_fault(blame.unexplained)
        return self._finding is not None or (self._may_drop and self._time_is_up())

    def on_room(self) -> None:
        """Does nothing, since all the games are dealt at once and none waits for room."""

    def stop(self) -> None:
        """Does nothing, since only the lane of a remote bot calls this."""

    def on_out(self, name: str, reason: Offence) -> None:
        self.on_fault(reason)

    def abort(self, error: BaseException) -> None:
        self._error = error
        self._done.set()

    def _allow(self, seconds: float, may_drop: bool) -> None:
        self._seconds_left, self._deadline = seconds, monotonic() + _WALL_FACTOR * seconds
        self._may_drop = may_drop

    def _time_is_up(self) -> bool:
        return self._seconds_left < 0 or monotonic() > self._deadline

    async def _play_at_once(self, games: int) -> Finding | None:
        if self._finding:
            return self._finding
        self.most_at_once = max(self.most_at_once, games)
        self._done.clear()
        players = [self._lane] * self.terms.rules.seats
        deals = [Deal(keyed(_SECRET, str(next(self._numbers)))) for _ in range(games)]
        self._games.start(
            [Fixture(deal, _SECRET, "", 0, players, lambda _: None) for deal in deals]
        )
        await self._done.wait()
        if self._error:
            raise self._error
        return self._finding


class _Watched(LiveGames):
    def __init__(self, terms: Terms, watcher: SelfPlay) -> None:
        super().__init__(terms)
        self._watcher = watcher

    def play(self, moves: SentMoves, seconds: float) -> None:
        self._watcher.on_moves(len(moves.ids), seconds)
        super().play(moves, seconds)

    def _fault(self, game: LiveGame, offence: Offence) -> None:
        self._watcher.on_fault(offence, game.state.turn(self.time_left(game.id)))

    def _advance(self, game: LiveGame) -> None:
        if self._watcher.cut_short():
            del self._games[game.id]
            game.players[0].finish([game.id], [b""])
        else:
            super()._advance(game)
        if not self._games:
            self._watcher.on_last_game()
