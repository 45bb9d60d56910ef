"""What a bot's processes use: CPU time and memory, and whether any of them is runnable."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

import psutil

_FRESH = 0.05  # Seconds for which a reading of the system's processes is reused.
_LINUX = sys.platform == "linux"


class Census:
    """Finds each keeper's descendants.

    All bots share one listing of processes, and only new process ids have their parent looked up.
    `psutil.Process.children` would read every process on the machine for each bot.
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
            # If the process or its parent has just ended, the next update tries again.
            with suppress(psutil.Error):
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

    def __init__(self, census: Census, keeper: int, memory_limit: int) -> None:
        self._census, self._memory_limit = census, memory_limit
        self._keeper = psutil.Process(keeper)
        self._members = census.add(keeper)
        self._surveyed = 0.0
        self._reaped = 0.0
        self._last_seen: dict[int, float] = {}
        self._cpu = 0.0
        self._shared, self._shared_read = 0, 0.0
        self.memory = 0
        """Resident bytes at the last `survey`. A page that several members share counts once."""

    def __len__(self) -> int:
        return len(self._members)

    def survey(self, force: bool = False) -> None:
        """Calls `read` only if the last reading is stale, as `read` is too slow for every reply."""
        if force or time.monotonic() >= self._surveyed + _FRESH:
            self.read(relist=force)

    def read(self, relist: bool = False) -> None:
        """Finds new children, and reads what all of them use. `relist` refreshes the census."""
        self._surveyed = time.monotonic()
        self._census.update(relist)
        if _LINUX:
            figures = [_reaped_and_resident(pid) for pid in (self._keeper.pid, *self._members)]
            self._reaped = sum(reaped for reaped, _ in figures)
            self._count_memory([resident for _, resident in figures[1:]])
            return
        # macOS does not report ended children's CPU time, so use the last reading of each.
        self._reaped += sum(map(self._last_seen.pop, self._last_seen.keys() - self._members.keys()))
        resident = []
        for pid, process in self._members.items():
            with suppress(psutil.Error):
                self._last_seen[pid] = _own_cpu(process)
                resident.append(process.memory_info().rss)
        self._count_memory(resident)

    def _count_memory(self, resident: list[int]) -> None:
        """Finding shared pages takes milliseconds, so it is done only once a second, or when the
        family would otherwise appear to be over its memory limit."""
        total, now = sum(resident), time.monotonic()
        if len(resident) < 2:
            self._shared = 0
        elif now > self._shared_read + 1 or total - self._shared > self._memory_limit:
            self._shared = total - sum(map(_fair_share, self._members.values()))
            self._shared_read = now
        self.memory = max([total - self._shared, *resident])

    def cpu_seconds(self) -> float:
        self.survey()
        try:
            total = self._reaped + sum(map(_own_cpu, self._members.values()))
        except (OSError, psutil.Error):  # A member ended, and its CPU time passed to its parent.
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
        """Kills every member. Needed only if the keeper died before killing them."""
        for process in self._members.values():
            with suppress(psutil.Error):
                process.kill()

    def close(self) -> None:
        self._census.remove(self._keeper.pid)


def _reaped_and_resident(pid: int) -> tuple[float, int]:
    """The CPU seconds of a process's ended children, and the process's resident bytes.

    This reads one file, where psutil would read two.
    """
    try:
        fields = _stat(f"/proc/{pid}/stat").split()
    except OSError:
        return 0.0, 0
    ticks, pages = int(fields[13]) + int(fields[14]), int(fields[21])
    return ticks / os.sysconf("SC_CLK_TCK"), pages * os.sysconf("SC_PAGE_SIZE")


def _fair_share(process: psutil.Process) -> int:
    """The bytes of a process's own pages and, on Linux, of its part of the shared ones."""
    with suppress(psutil.NoSuchProcess):
        try:
            memory = process.memory_full_info()
        except psutil.AccessDenied:
            return process.memory_info().rss
        return int(getattr(memory, "pss", memory.uss))
    return 0


def _stat(path: str) -> bytes:
    """Reads a stat file from its state field on. A file object would be too slow here."""
    file = os.open(path, os.O_RDONLY)
    try:
        return os.read(file, 1024).rpartition(b") ")[2]
    finally:
        os.close(file)


def _own_cpu(process: psutil.Process) -> float:
    if _LINUX:
        # The process's CPU clock, as in clock_getcpuclockid(3). /proc is precise only to 10 ms.
        return time.clock_gettime(~process.pid << 3 | 2)
    times = process.cpu_times()
    return times.user + times.system


def any_runnable(pids: Iterable[int], or_on_disk: bool) -> bool:
    """Whether any thread of these processes is running, or waits only for a core."""
    states = (b"R", b"D", b"U") if or_on_disk else (b"R",)
    if not _LINUX:
        listed = _states_from_ps(int(time.monotonic() / _FRESH))
        return any(listed.get(pid) in states for pid in pids)
    for pid in pids:
        with suppress(OSError):
            for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
                if _stat(f"/proc/{pid}/task/{thread}/stat")[:1] in states:
                    return True
    return False


@lru_cache(maxsize=1)
def _states_from_ps(_moment: int) -> dict[int, bytes]:
    """Asks ps, as psutil on macOS reports every process as running (giampaolo/psutil#2675)."""
    command = ["/bin/ps", "-A", "-o", "pid=", "-o", "stat="]
    listing = subprocess.run(command, capture_output=True, check=True, close_fds=False).stdout
    return {int(pid): state[:1] for pid, state in map(bytes.split, listing.splitlines())}
