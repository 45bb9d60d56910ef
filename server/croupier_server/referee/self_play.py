"""Games in which one process of a bot plays every seat, stopped at its first fault."""

from dataclasses import dataclass
from itertools import count
from time import monotonic
from typing import NamedTuple

from croupier.dice import Deal, keyed
from croupier.turn import Turn
from croupier_server.games.live_game import LiveGame
from croupier_server.games.match import Match, spec_of
from croupier_server.games.offence import Answer, Offence
from croupier_server.referee.launched_lane import LaunchedLane

_SECRET = bytes(32)  # the same dice every time, so that an author can meet a fault again
_WALL_FACTOR = 4  # short sleeps are not charged, so wall time ends a rehearsal too


class Finding(NamedTuple):
    offence: Offence
    log_tail: str
    turn: Turn | None = None
    """The position at fault. None if the bot played every turn when given them one at a time."""


@dataclass
class Pace:
    """The time that a bot was charged."""

    moves: int = 0
    seconds: float = 0.0
    slowest: float = 0.0

    def add(self, seconds: float) -> None:
        self.moves += 1
        self.seconds += seconds
        self.slowest = max(self.slowest, seconds)


class Rehearsal(Match):
    """Nothing is recorded, so it does not matter that the process sees all of a deal."""

    def __init__(self, lane: LaunchedLane, pace: Pace) -> None:
        spec = spec_of(lane.terms, {lane.name: ""})
        super().__init__(spec, _SECRET, {lane.name: [lane]}, lambda *_: None)
        self.lane, self.pace = lane, pace
        self.finding: Finding | None = None
        self.seconds_left = self._deadline = 0.0
        self._open, self._may_drop = 0, False
        self._deals = count()
        lane.join(self)

    def allow(self, seconds: float) -> None:
        self.seconds_left, self._deadline = seconds, monotonic() + _WALL_FACTOR * seconds

    @property
    def time_is_up(self) -> bool:
        return self.seconds_left < 0 or monotonic() > self._deadline

    @property
    def cut_short(self) -> bool:
        return self.finding is not None or (self._may_drop and self.time_is_up)

    async def rehearse(self, games: int) -> None:
        """Play that many games at once. One is played to its end; more end when time is up."""
        self._open, self._may_drop = games, games > 1
        self._wake.clear()
        lanes = [self.lane] * self.terms.rules.seats
        for _ in range(games):
            label = str(number := next(self._deals))
            _Game(self, Deal(keyed(_SECRET, label)), label, number, 0, lanes).advance()
        await self._wake.wait()
        if self._error:
            raise self._error

    def found(self, offence: Offence, turn: Turn | None = None) -> None:
        self.finding = self.finding or Finding(offence, self.lane.log.tail(), turn)
        self.out[self.lane.name] = offence  # so that the lane starts no other process
        self._wake.set()

    def count_restart(self, name: str, offence: Offence) -> None:
        self.found(offence)

    def put_out(self, name: str, offence: Offence, why: str) -> None:
        self.found(offence)

    def finish(self, game: LiveGame) -> None:
        if game.state.over:
            outcome = game.outcome()
            game.tell_bots(outcome.money, outcome.winners)
        self._open -= 1
        if not self._open:
            self._wake.set()


class _Game(LiveGame):
    match: Rehearsal

    def answer(self, answer: Answer, seconds: float) -> None:
        self.match.seconds_left -= seconds
        self.match.pace.add(seconds)
        super().answer(answer, seconds)

    def fault(self, offence: Offence, with_log: bool = True) -> None:
        self.match.found(offence, self.state.turn())

    def advance(self) -> None:
        if self.match.cut_short:
            self.match.finish(self)
        else:
            super().advance()
