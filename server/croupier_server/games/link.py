"""One life of a bot: a process, or a remote bot's connection."""

import asyncio
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from croupier.v1.game_pb2 import (
    FAULT_KIND_NO_START,
    FAULT_KIND_PROTOCOL_ERROR,
    FAULT_KIND_RESOURCE_LIMIT,
    FAULT_KIND_TIMEOUT,
)
from croupier_server.games.live_game import LiveGame
from croupier_server.games.meter import FREE_SLEEP, TICK, RefereeTime, WallMeter, meter_for
from croupier_server.games.offence import Answer, Offence
from croupier_server.launchers.base import Process

if TYPE_CHECKING:
    from croupier_server.games.lane import Lane

# After a pause of the referee's, replies may be on their way. A hang waits this long for them.
_SETTLE_TICKS = 3
_TICKS_BETWEEN_LIMIT_CHECKS = 20


class Link:
    """Keeps the turns that the bot has yet to answer, and its clock.

    A transport calls `begin`, then `next_batch` and `receive` in turn. Whoever first finds that the
    life is over calls `fail`; nothing that the bot sends after that counts.
    """

    def __init__(self, lane: "Lane", time: RefereeTime) -> None:
        self.lane = lane
        self.max_batch = lane.terms.batch
        self.greeted = False
        self.ready = False
        self.open: dict[int, LiveGame] = {}
        self.failure: asyncio.Future[Offence] = asyncio.get_running_loop().create_future()
        self.on_failure: Callable[[Offence], None] | None = None
        self._time = time
        self._process: Process | None = None
        self._meter = WallMeter(time)
        self._unjudged: list[tuple[LiveGame, Answer]] = []
        self._unjudged_seconds = 0.0
        self._overdue_ticks = self._ticks = 0

    def charge_to(self, process: Process) -> None:
        self._process = process
        self._meter = meter_for(self._time, process, FREE_SLEEP if self.ready else 0)

    def fail(self, offence: Offence) -> None:
        if not self.failure.done():
            self.failure.set_result(offence)
            self.lane.wake()
            if self.on_failure:
                self.on_failure(offence)

    def breach(self, message: str) -> None:
        self.fail(Offence(FAULT_KIND_PROTOCOL_ERROR, message))

    def begin(self) -> None:
        """The bot is ready. Its set-up is not charged to a move."""
        if self._within_limits() and not self.failure.done():
            self.ready, self._overdue_ticks = True, 0
            if self._process:
                self._meter = meter_for(self._time, self._process)
            self.lane.on_ready()

    def forgive(self) -> None:
        """Drop the charge for a stretch in which the bot had no games."""
        if self.ready:
            self._meter.take()

    async def next_batch(self) -> tuple[list[LiveGame], list[bytes]] | None:
        """Games whose turn it is, and packed results. None when the stream is to end."""
        lane = self.lane
        while not self.failure.done():
            if lane.queue or (lane.results and not lane.matches):
                games, results = lane.take(self.max_batch)
                self.open = {game.id: game for game in games}
                self._meter.begin_waiting()
                return games, results
            if lane.closing:
                break
            await lane.woken()
        return None

    def receive(self, ids: Sequence[int], answers: Sequence[Answer]) -> None:
        if self.failure.done() or not self._within_limits():
            return
        if not ids:
            self.breach("sent a Moves message with no move in it")
            return
        if len(self.open.keys() & ids) != len(ids):
            stray = next((game for game in ids if game not in self.open), None)
            self.breach(
                "answered the same turn twice"
                if stray is None
                else f"answered game {stray}, in which it has no open turn"
            )
            return
        self._unjudged += zip(map(self.open.pop, ids), answers, strict=True)
        self._unjudged_seconds += self._meter.take()
        self._overdue_ticks = 0
        # Time is read when a reply is handled, so on a busy machine it includes work on turns that
        # are still open. Answers that it would time out wait to share it with those.
        share = self._unjudged_seconds / len(self._unjudged)
        if not (
            self.open
            and share > self.lane.terms.clock.move
            and any(share > game.time_left() for game, _ in self._unjudged)
        ):
            self.judge()

    def judge(self) -> None:
        """Split the time over the answers in hand, and play them."""
        if answers := self._unjudged:
            share = self._unjudged_seconds / len(answers)
            self._unjudged, self._unjudged_seconds = [], 0.0
            for game, answer in answers:
                game.answer(answer, share)
            self.lane.on_answered()

    def tick(self) -> None:
        if self.failure.done() or not (self._process or self.lane.remote):  # still being launched
            return
        self._ticks += 1
        clock = self.lane.terms.clock
        if not self.ready:
            if self._overdue(clock.startup):
                missing = "Ready" if self.greeted else "Hello"
                if self.lane.stdio:
                    missing = "an answer to the practice turn (is its output flushed?)"
                message = f"did not send {missing} within {clock.startup:g} s of starting"
                self.fail(Offence(FAULT_KIND_NO_START, message))
        elif self.open or self.lane.queue:
            if self._overdue(clock.silence):
                message = f"was silent for more than move + bank = {clock.silence:g} s"
                self.fail(Offence(FAULT_KIND_TIMEOUT, message))
        else:
            self._meter.begin_waiting()
            if self._ticks % _TICKS_BETWEEN_LIMIT_CHECKS == 0:
                self._within_limits()

    def _overdue(self, limit: float) -> bool:
        meter = self._meter
        if meter.waited() < TICK or not self._within_limits():
            return False
        meter.watch()
        if meter.read() > limit or meter.stuck(limit):
            self._overdue_ticks += 1
        return self._overdue_ticks >= _SETTLE_TICKS

    def _within_limits(self) -> bool:
        excess = self._process.over_limit() if self._process else None
        if excess:
            self.fail(Offence(FAULT_KIND_RESOURCE_LIMIT, excess))
        return not excess
