"""One life of a bot: a process, or a remote bot's connection."""

import asyncio
from collections.abc import Callable, Sequence

from croupier.v1.game_pb2 import (
    FAULT_KIND_NO_START,
    FAULT_KIND_PROTOCOL_ERROR,
    FAULT_KIND_RESOURCE_LIMIT,
    FAULT_KIND_TIMEOUT,
)
from croupier_server.games.batch import Batch
from croupier_server.games.lane import Lane
from croupier_server.games.meter import TICK, RefereeTime, WallMeter, meter_for
from croupier_server.games.offence import Offence
from croupier_server.games.seams import SentMoves
from croupier_server.games.turnstile import Turnstile
from croupier_server.launchers.base import Process

# After a pause of the referee's, replies may be on their way. A hang waits this long for them.
_SETTLE_TICKS = 3
_IDLE_TICKS = 10  # Ticks between checks on a bot that has no open turn.


class Link:
    """Gives the bot its batches, runs its clock, and watches for a hang or an excess.

    A transport calls `begin`, then `next_batch` and `receive` in turn. Whoever first finds that the
    life is over calls `fail`; nothing that the bot sends after that counts.
    """

    def __init__(self, lane: Lane, time: RefereeTime, turnstile: Turnstile | None = None) -> None:
        self.lane = lane
        self.max_batch = lane.max_batch
        self.greeted = False
        self.ready = False
        self.failure: asyncio.Future[Offence] = asyncio.get_running_loop().create_future()
        self.on_failure: Callable[[Offence], None] | None = None
        self._time, self._turnstile = time, turnstile or Turnstile()
        self._quick = False  # The bot answered its last batch within a tick, without sleeping.
        self._resting = False  # the bot has answered every turn, and waits for the referee
        self._process: Process | None = None
        self._meter = WallMeter(time)
        self._batch = Batch(lane.games, lane.terms.clock)
        self._first_games: set[int] = set()
        self._overdue_ticks = self._idle_ticks = 0

    @property
    def open(self) -> set[int]:
        return self._batch.open

    @property
    def several_games(self) -> bool:
        """Whether this process has had turns of more than one game."""
        return len(self._first_games) > 1

    def charge_to(self, process: Process) -> None:
        self._process = process
        self._meter = meter_for(self._time, process, None)

    def fail(self, offence: Offence) -> None:
        if not self.failure.done():
            self.failure.set_result(offence)
            self._turnstile.leave(self)
            self.lane.woken.set()
            if self.on_failure:
                self.on_failure(offence)

    def breach(self, message: str) -> None:
        self.fail(Offence(FAULT_KIND_PROTOCOL_ERROR, message))

    def begin(self) -> None:
        """Called when the bot says that it is ready."""
        if self._within_limits() and not self.failure.done():
            self.ready, self._overdue_ticks, set_up = True, 0, self._meter.take()
            if self._process:
                timed = None if self.lane.concurrency else self._process
                self._meter = meter_for(self._time, timed, self.lane.sleep)
                self.lane.window.watch(self._process)
            self.lane.on_ready(set_up)

    async def next_batch(self) -> Batch | None:
        """Waits for the bot's next batch. Returns None when the stream is to end."""
        lane, self._resting = self.lane, True
        if len(lane.queue) < self.max_batch and not self._turnstile.holds_reply():
            await asyncio.sleep(0)  # Lets other lanes' replies arrive, to be judged together.
            lane.games.settle()
        while True:
            if self._quick and 0 < len(lane.queue) < self.max_batch:
                await self._turnstile.enter(self)
            if self.failure.done():
                break
            if batch := lane.take(self.max_batch):
                self._batch, self._resting = batch, False
                if not self.several_games:
                    self._first_games.update(batch.ids[:2])
                self._meter.begin_waiting()
                return batch
            if lane.closing:
                break
            self._turnstile.leave(self)
            lane.woken.clear()
            await lane.woken.wait()
        self._turnstile.leave(self)
        return None

    def receive(
        self,
        moves: SentMoves,
        failures: Sequence[tuple[int, Offence]] = (),
        notes: Sequence[tuple[int, str]] = (),
    ) -> None:
        """Takes in one reply. Raises BreachError if it answers a turn that is not open."""
        if self.failure.done() or not self._within_limits():
            return
        lane, batch = self.lane, self._batch
        failures = [(id, Offence(kind, lane.log.reword(text))) for id, (kind, text) in failures]
        turns, slept_before = batch.add(moves, failures, notes), lane.sleep.used
        seconds, slept = self._meter.take(), lane.sleep.used - slept_before
        lane.window.spent += seconds + slept
        lane.window.moves += turns
        batch.charge(seconds, turns, lane.debt_due(batch.games))
        self._overdue_ticks = self._idle_ticks = 0
        if not batch.open:
            self._quick = batch.seconds < TICK and not slept
            self._turnstile.leave(self)
            lane.answered_all(batch.seconds)
        batch.judge(may_wait=bool(batch.open))

    def end(self) -> tuple[list[int], float]:
        """Plays the answers in hand. Returns the real turns that are still open, and the seconds
        that the bot has used since its last reply."""
        (batch := self._batch).judge(may_wait=False)
        self.lane.games.settle()
        if self._resting:
            self._meter.begin_waiting()  # on a wall clock, waiting for a batch is free
        self.lane.window.spent += (seconds := self._meter.read())
        real = batch.ids if batch.games is self.lane.games else ()
        return [id for id in real if id in batch.open], seconds

    def tick(self) -> None:
        """Checks for a hang or an excess. In a large field most bots are resting, so that case
        comes first and is cheap."""
        if self._resting:
            self._idle_ticks += 1
            if self._idle_ticks % _IDLE_TICKS == 0 and self._within_limits():
                self._look_while_idle()
            return
        if self.failure.done() or not (self._process or self.lane.remote):  # still being launched
            return
        clock = self.lane.terms.clock
        if self.ready:
            # The batch has only results, which need no reply.
            if not (self.open or self.lane.has_turns):
                self._meter.begin_waiting()
            elif self._overdue(clock.silence):
                message = f"was silent for more than move + bank = {clock.silence:g} s"
                self.fail(Offence(FAULT_KIND_TIMEOUT, message))
        elif self._overdue(clock.startup):
            missing = "Ready" if self.greeted else "Hello"
            if self.lane.stdio:
                missing = "an answer to the practice turn (is its output flushed?)"
            message = f"did not send {missing} within {clock.startup:g} s of starting"
            self.fail(Offence(FAULT_KIND_NO_START, message))

    def _look_while_idle(self) -> None:
        """Times out a bot that computes with no turn open. If all of its games are waiting for
        opponents, widens its window."""
        if (lane := self.lane).closing:
            return
        self._meter.begin_waiting()
        self._meter.excuse_upkeep(_IDLE_TICKS * TICK)
        if (used := self._meter.read()) > lane.terms.clock.silence:
            message = f"used {used:.1f} s of CPU time with no turn open, more than move + bank"
            self.fail(Offence(FAULT_KIND_TIMEOUT, message))
        elif lane.admission.waiting and not lane.has_turns:
            lane.window.widen()
            lane.use_room()

    def _overdue(self, limit: float) -> bool:
        """Whether the bot has now been charged more than `limit` without a reply."""
        meter = self._meter
        if meter.waited() < TICK + self._time.lag or not self._within_limits():
            return False
        asleep, used = meter.watch(), meter.read()
        if asleep or self._batch.seconds + used > TICK:  # a slow bot must hold up no other
            self._turnstile.leave(self)
        if used > limit or meter.stuck(limit):
            self._overdue_ticks += 1
        return self._overdue_ticks >= _SETTLE_TICKS

    def _within_limits(self) -> bool:
        excess = self._process.over_limit() if self._process else None
        if excess:
            self.fail(Offence(FAULT_KIND_RESOURCE_LIMIT, excess))
        return not excess
