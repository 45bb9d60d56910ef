"""How much time a bot is charged."""

import asyncio
import os
from time import monotonic

from croupier_server.launchers.base import Process
from croupier_server.machine import cores

TICK = 0.05
"""Seconds between the referee's looks at each bot."""

FREE_SLEEP = 0.5
"""A launched bot may sleep this long in each game. Longer sleep is charged like CPU time."""

FREE_UPKEEP = 0.01
"""The share of a core that a bot with no open turn may use, as a runtime's timers do."""

_PASSES_FOR_A_REPLY = 10  # Passes of the event loop, to send a batch and to read its answer.


class SleepAllowance:
    """How long a bot may still sleep for free. A lane's games share one allowance, since a reply
    may answer several of them."""

    def __init__(self) -> None:
        self._seconds = FREE_SLEEP
        self.used = 0.0

    def grant(self, new_games: int, open_games: int) -> None:
        self._seconds = min(self._seconds + new_games * FREE_SLEEP, open_games * FREE_SLEEP)

    def excess(self, asleep: float) -> float:
        """The seconds that are charged if the bot sleeps for `asleep` before one reply."""
        return max(0.0, asleep - min(self._seconds, FREE_SLEEP))

    def spend(self, asleep: float) -> float:
        excess = self.excess(asleep)
        self._seconds -= asleep - excess
        self.used += asleep - excess
        return excess


class RefereeTime:
    """Wall time, less the stretches in which the referee itself was suspended or starved."""

    def __init__(self) -> None:
        self._last = monotonic()
        self._elapsed = 0.0
        self.lag = 0.0
        """How long a bot that answers at once may now have to wait for the referee."""

    async def measure_lag(self) -> None:
        began = self.now()
        for _ in range(_PASSES_FOR_A_REPLY):
            await asyncio.sleep(0)
            lag = self.now() - began
        self.lag = max(lag, self.lag / 2)

    def now(self) -> float:
        """Counts at most four ticks since the last call. It is called on every tick, so a longer
        gap means that the referee was not running."""
        wall = monotonic()
        self._elapsed += min(wall - self._last, 4 * TICK)
        self._last = wall
        return self._elapsed


class WallMeter:
    """Charges the time for which the referee waits."""

    def __init__(self, time: RefereeTime) -> None:
        self._time = time
        self._since = time.now()

    def waited(self) -> float:
        return self._time.now() - self._since

    def begin_waiting(self) -> None:
        self._since = self._time.now()

    def watch(self) -> bool:
        """Called every tick while the referee waits. Returns whether the bot is seen asleep."""
        return False

    def excuse_upkeep(self, seconds: float) -> None:
        """Waives the FREE_UPKEEP of a bot that has had no open turn for about `seconds`."""

    def read(self) -> float:
        """The charge since the last `take`."""
        return self.waited()

    def take(self) -> float:
        since, self._since = self._since, self._time.now()
        return self._since - since

    def stuck(self, limit: float) -> bool:
        """Whether to stop waiting although the charge is still under the limit."""
        return False


class CpuMeter(WallMeter):
    """Charges CPU time, off turn too, and sleep past the allowance. Waiting for a core is free.

    A bot that is starting has no allowance, but it may wait for the disk.
    """

    def __init__(self, time: RefereeTime, process: Process, sleep: SleepAllowance | None) -> None:
        super().__init__(time)
        self._process, self._sleep = process, sleep
        self._paid = self._watched_cpu = self._cpu()
        self._watched = self._since
        self._asleep = 0.0
        # Sleep seen at the last look. It is not charged yet, since the bot may already have
        # replied.
        self._unsure = 0.0

    def _cpu(self) -> float:
        return self._process.cpu_seconds() or 0.0

    def watch(self) -> bool:
        now, cpu = self._time.now(), self._cpu()
        idle = now - max(self._watched, self._since + self._time.lag) - (cpu - self._watched_cpu)
        asleep = idle > TICK / 2 and not self._process.runnable(or_on_disk=not self._sleep)
        # After a long gap the referee was busy, and the bot may only be waiting for it.
        self._asleep += self._unsure
        self._unsure = min(idle, 2 * TICK) if asleep else 0.0
        self._watched, self._watched_cpu = now, self._cpu() if asleep else cpu
        return asleep

    def excuse_upkeep(self, seconds: float) -> None:
        self._paid = min(self._cpu(), self._paid + FREE_UPKEEP * seconds)

    def read(self) -> float:
        asleep = self._sleep.excess(self._asleep) if self._sleep else self._asleep
        return self._cpu() - self._paid + asleep

    def take(self) -> float:
        paid, self._paid = self._paid, self._cpu()
        asleep = self._asleep + (self._unsure if self._paid > self._watched_cpu else 0.0)
        self._asleep = self._unsure = 0.0
        self._watched_cpu, self._since = self._paid, self._time.now()
        return self._paid - paid + (self._sleep.spend(asleep) if self._sleep and asleep else asleep)

    def stuck(self, limit: float) -> bool:
        """Catches a bot that always wants a core, and hardly ever gets one."""
        wall_limit = 10 * (limit + 1)
        return self.waited() > wall_limit and self.waited() > wall_limit * _load_per_core()


def _load_per_core() -> float:
    return os.getloadavg()[0] / cores()


def meter_for(
    time: RefereeTime, process: Process | None, sleep: SleepAllowance | None
) -> WallMeter:
    if process and process.cpu_seconds() is not None:
        return CpuMeter(time, process, sleep)
    return WallMeter(time)
