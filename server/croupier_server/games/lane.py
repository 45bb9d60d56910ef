"""A bot's place at the referee: the turns that wait for it, across its crashes and restarts."""

import asyncio
from abc import ABC, abstractmethod
from collections import deque
from typing import TYPE_CHECKING

from croupier_server.games.link import Link
from croupier_server.games.live_game import LiveGame
from croupier_server.games.offence import Offence
from croupier_server.log import Log
from croupier_server.terms import Terms

if TYPE_CHECKING:
    from croupier_server.games.match import Match

_MAX_RESULTS = 1 << 14  # kept for a bot that is away


class Lane(ABC):
    """A launched bot has one for each seat, so that no process sees a deal twice."""

    remote = False
    stdio = False

    def __init__(self, name: str, terms: Terms) -> None:
        self.name, self.terms = name, terms
        self.log = Log()
        self.link: Link | None = None
        self.matches: set[Match] = set()
        self.queue: deque[LiveGame] = deque()
        self.results: deque[bytes] = deque(maxlen=_MAX_RESULTS)
        self.closing = False
        self.hurried = False
        """On closing, the bot gets no time to exit by itself."""
        self.failures_in_a_row = 0
        """Since the last game that it finished without a fault."""
        self._suspects: deque[LiveGame] = deque()  # the head of `queue`: they go one at a time
        self._on_trial: LiveGame | None = None
        self._unexplained: tuple[Offence, set[Match]] | None = None
        self._waiter: asyncio.Future[None] | None = None

    @abstractmethod
    async def started(self) -> Offence | None:
        """Wait until the bot is ready, or say why it did not start."""

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    def on_ready(self) -> None: ...

    def tick(self) -> None:
        if self.link:
            self.link.tick()

    @property
    def wanted(self) -> bool:
        return any(self.name not in match.out for match in self.matches)

    def join(self, match: "Match") -> None:
        if self.link and not self.matches:
            self.link.forgive()
        self.matches.add(match)

    def leave(self, match: "Match") -> None:
        self.matches.discard(match)
        if not self.matches:
            self.wake()

    def offer(self, game: LiveGame) -> None:
        self.queue.append(game)
        if self._waiter:
            self.wake()

    def woken(self) -> "asyncio.Future[None]":
        self._waiter = asyncio.get_running_loop().create_future()
        return self._waiter

    def wake(self) -> None:
        waiter, self._waiter = self._waiter, None
        if waiter and not waiter.done():
            waiter.set_result(None)

    def take(self, most: int) -> tuple[list[LiveGame], list[bytes]]:
        queue = self.queue
        if self._suspects:
            self._on_trial, most = self._suspects.popleft(), 1
        results = list(self.results)
        self.results.clear()
        if most < len(queue):
            return [queue.popleft() for _ in range(most)], results
        games = list(queue)
        queue.clear()
        return games, results

    def on_answered(self) -> None:
        self._on_trial = None
        if self._unexplained and not self._suspects:
            # The failure did not repeat, so it counts in every match that it interrupted.
            (offence, matches), self._unexplained = self._unexplained, None
            for match in matches:
                match.count_restart(self.name, offence)

    def recover(self, link: Link, offence: Offence) -> None:
        """After a crash or hang: blame the game on trial, or put the unanswered turns on trial."""
        link.judge()
        self.log.note(f"the bot {offence.message}")
        self.failures_in_a_row += 1
        unanswered, link.open = list(link.open.values()), {}
        culprit, self._on_trial = self._on_trial, None
        if culprit:
            self._unexplained = None
            culprit.fault(offence)
            culprit.match.count_restart(self.name, offence)
            culprit.advance()
        elif unanswered:
            self._unexplained = offence, {game.match for game in unanswered}
            self._suspects.extend(unanswered)
            self.queue.extendleft(reversed(unanswered))
        else:
            for match in list(self.matches):
                match.count_restart(self.name, offence)
        if self.failures_in_a_row > self.terms.limits.restarts + 1:
            self.give_up(offence, "it keeps failing without finishing a game")
        self.drop_forfeited()

    def give_up(self, offence: Offence, why: str) -> None:
        for match in list(self.matches):
            match.put_out(self.name, offence, why)

    def drop_forfeited(self) -> None:
        """Play on without the bot in the matches that it is out of."""
        name = self.name
        forfeited = [game for game in self.queue if name in game.match.out]
        self.queue = deque(game for game in self.queue if name not in game.match.out)
        self._suspects = deque(game for game in self._suspects if name not in game.match.out)
        for game in forfeited:
            game.advance()

    def abort(self, error: BaseException) -> None:
        """The referee or its host has failed, so the matches end without a result."""
        for match in self.matches:
            match.abort(error)
