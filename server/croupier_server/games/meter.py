"""How much time a bot is charged."""

import os
from time import monotonic

from croupier_server.launchers.base import Process

TICK = 0.05
"""Seconds between the referee's looks at each bot."""

FREE_SLEEP = 0.5
"""A launched bot may sleep this long before each reply. Longer sleep is charged like CPU time."""


class RefereeTime:
    """Wall time, less the stretches in which the referee itself was suspended or starved."""

    def __init__(self) -> None:
        self._last = monotonic()
        self._elapsed = 0.0

    def now(self) -> float:
        """Called every tick at least, so a longer gap means that the referee was not running."""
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

    def watch(self) -> None:
        """Called every tick while the referee waits."""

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
    """Charges CPU time, off turn too. Waiting for a core is free, and sleep is free at first."""

    def __init__(self, time: RefereeTime, process: Process, free_sleep: float = FREE_SLEEP) -> None:
        super().__init__(time)
        self._process = process
        self._free_sleep = free_sleep
        self._paid = self._watched_cpu = self._cpu()
        self._watched = self._since
        self._asleep = 0.0

    def _cpu(self) -> float:
        return self._process.cpu_seconds() or 0.0

    def watch(self) -> None:
        now, cpu = self._time.now(), self._cpu()
        idle = now - max(self._watched, self._since) - (cpu - self._watched_cpu)
        if idle > TICK / 2 and not self._process.runnable():
            # After a long gap the referee was busy, and the bot may only be waiting for it.
            self._asleep += min(idle, 2 * TICK)
        self._watched, self._watched_cpu = now, cpu

    def read(self) -> float:
        return self._cpu() - self._paid + max(0.0, self._asleep - self._free_sleep)

    def take(self) -> float:
        paid, self._paid = self._paid, self._cpu()
        asleep, self._asleep = self._asleep, 0.0
        self._watched_cpu, self._since = self._paid, self._time.now()
        return self._paid - paid + max(0.0, asleep - self._free_sleep)

    def stuck(self, limit: float) -> bool:
        """Catches a bot that always wants a core or a disk, and hardly ever gets one."""
        wall_limit = 10 * (limit + 1)
        return self.waited() > wall_limit and self.waited() > wall_limit * _load_per_core()


def _load_per_core() -> float:
    return os.getloadavg()[0] / (os.cpu_count() or 1)


def meter_for(time: RefereeTime, process: Process, free_sleep: float = FREE_SLEEP) -> WallMeter:
    return WallMeter(time) if process.cpu_seconds() is None else CpuMeter(time, process, free_sleep)
