"""What a bot's processes use: CPU time, memory, and whether any of them wants a core."""

import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import psutil

_FRESH = 0.05  # seconds for which a look at the system is reused


class Census:
    """Finds each keeper's descendants.

    It looks up the parent of new process ids only, and all bots share one listing:
    `psutil.Process.children` reads every process on the machine for each bot.
    """

    def __init__(self) -> None:
        self._keeper_of: dict[int, int | None] = dict.fromkeys(psutil.pids())
        self._families: dict[int, dict[int, psutil.Process]] = {}
        self._taken = 0.0

    def add(self, keeper: int) -> dict[int, psutil.Process]:
        """The keeper's living descendants by id, which `update` keeps current."""
        self._keeper_of[keeper] = keeper
        return self._families.setdefault(keeper, {})

    def remove(self, keeper: int) -> None:
        self._families.pop(keeper, None)

    def update(self, force: bool = False) -> None:
        if not force and time.monotonic() < self._taken + _FRESH:
            return
        self._taken = time.monotonic()
        living = set(psutil.pids())
        for pid in self._keeper_of.keys() - living:
            self._families.get(self._keeper_of.pop(pid) or 0, {}).pop(pid, None)
        for pid in living - self._keeper_of.keys():
            self._trace(pid)

    def _trace(self, pid: int) -> int | None:
        if pid not in self._keeper_of:
            with suppress(psutil.Error):  # if it or its parent just ended, the next update retries
                process = psutil.Process(pid)
                parent = process.ppid()
                keeper = self._trace(parent) if parent not in (0, pid) else None
                if parent in self._keeper_of or parent in (0, pid):
                    self._keeper_of[pid] = keeper
                    if keeper in self._families:
                        self._families[keeper][pid] = process
        return self._keeper_of.get(pid)


class Family:
    """The processes under one keeper."""

    def __init__(self, census: Census, keeper: int) -> None:
        self._census = census
        self._keeper = psutil.Process(keeper)
        self._members = census.add(keeper)
        self._surveyed = 0.0
        self._reaped = 0.0
        self._cpu = 0.0
        self.memory = 0
        """Resident bytes, as of the last `survey`."""

    def __len__(self) -> int:
        return len(self._members)

    def survey(self, force: bool = False) -> None:
        """Find new children, and read the figures that are too dear to read at every reply."""
        if not force and time.monotonic() < self._surveyed + _FRESH:
            return
        self._surveyed = time.monotonic()
        self._census.update(force)
        reaped, memory = 0.0, 0
        for process in (self._keeper, *self._members.values()):
            with suppress(psutil.Error):
                times = process.cpu_times()
                reaped += times.children_user + times.children_system
                if process is not self._keeper:
                    memory += process.memory_info().rss
        self._reaped, self.memory = reaped, memory

    def cpu_seconds(self) -> float:
        self.survey()
        try:
            total = self._reaped + sum(map(_own_cpu, self._members.values()))
        except (OSError, psutil.Error):  # one has ended, and its time has passed to its parent
            self.survey(force=True)
            total = self._reaped
            for process in self._members.values():
                with suppress(OSError, psutil.Error):
                    total += _own_cpu(process)
        self._cpu = max(self._cpu, total)
        return self._cpu

    def runnable(self, or_on_disk: bool) -> bool:
        return any_runnable(self._members, or_on_disk)

    def kill(self) -> None:
        """For when the keeper did not live to do it."""
        for process in self._members.values():
            with suppress(psutil.Error):
                process.kill()

    def close(self) -> None:
        self._census.remove(self._keeper.pid)


def _own_cpu(process: psutil.Process) -> float:
    if sys.platform == "linux":
        # The id that clock_getcpuclockid(3) makes. It counts nanoseconds, where /proc counts 10 ms.
        return time.clock_gettime(~process.pid << 3 | 2)
    times = process.cpu_times()
    return times.user + times.system


def any_runnable(pids: Iterable[int], or_on_disk: bool) -> bool:
    """Whether any thread of these processes is running, or waits only for a core."""
    states = (b"R", b"D") if or_on_disk else (b"R",)
    for pid in pids:
        with suppress(OSError, psutil.Error):
            if sys.platform != "linux":
                if psutil.Process(pid).status() == psutil.STATUS_RUNNING:
                    return True
                continue
            for thread in Path(f"/proc/{pid}/task").iterdir():
                if (thread / "stat").read_bytes().rpartition(b")")[2][1:2] in states:
                    return True
    return False
