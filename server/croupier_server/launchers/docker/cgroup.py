"""What a container uses, read from its control group (version 1 or 2)."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Self

_ROOT = Path("/sys/fs/cgroup")
_NO_LIMIT = 1 << 62  # Version 1 gives a number above this for unlimited memory.


class Gauge:
    """The highest value read so far from a cgroup file. It stays available after the file goes."""

    def __init__(self, file: Path, key: str = "") -> None:
        self._pattern = re.compile(rb"^%b ?(\d+)" % key.encode(), re.MULTILINE)
        self._value = 0
        self.fd: int | None = None
        with suppress(OSError):
            self.fd = os.open(file, os.O_RDONLY)

    def read(self) -> int:
        if self.fd is not None:
            try:
                if found := self._pattern.search(os.pread(self.fd, 512, 0)):
                    self._value = max(self._value, int(found[1]))
            except OSError:
                self.close()
        return self._value

    def close(self) -> None:
        fd, self.fd = self.fd, None
        if fd is not None:
            os.close(fd)


def _is_limit(file: Path) -> bool:
    try:
        return 0 < int(file.read_text().split()[0]) < _NO_LIMIT
    except (OSError, ValueError):  # The controller is off, or the value is "max".
        return False


class Cgroup:
    def __init__(self, membership: str, root: Path = _ROOT) -> None:
        """`membership` is the text of /proc/PID/cgroup."""
        paths = {
            controller: path.lstrip("/")
            for _, controllers, path in (line.split(":", 2) for line in membership.splitlines())
            for controller in controllers.split(",")
        }

        def folder(controller: str) -> Path:
            if controller in paths:
                return root / controller / paths[controller]
            return root / paths.get("", "nowhere")

        if "cpuacct" in paths:
            self._cpu, self._cpu_unit = Gauge(folder("cpuacct") / "cpuacct.usage"), 1e-9
        else:
            self._cpu, self._cpu_unit = Gauge(folder("cpu") / "cpu.stat", "usage_usec"), 1e-6
        events = "memory.oom_control" if "memory" in paths else "memory.events"
        self.oom_kills = Gauge(folder("memory") / events, "oom_kill")
        self.memory = Gauge(
            folder("memory") / "memory.stat", "rss" if "memory" in paths else "anon"
        )
        """The highest memory use read so far, in bytes, not counting cached files."""
        self.refused_tasks = Gauge(folder("pids") / "pids.events", "max")
        self._members = folder("pids") / "cgroup.procs"
        self._metered = self._cpu.fd is not None
        self._limits = {
            "memory": folder("memory")
            / ("memory.limit_in_bytes" if "memory" in paths else "memory.max"),
            "processes": folder("pids") / "pids.max",
            "CPU": folder("cpu") / ("cpu.cfs_quota_us" if "cpu" in paths else "cpu.max"),
        }

    @classmethod
    def of(cls, pid: int, container: str) -> Self | None:
        """None if the process has ended, or the engine's process ids are not this machine's."""
        try:
            lines = Path(f"/proc/{pid}/cgroup").read_text().splitlines()
        except OSError:
            return None
        own = [line for line in lines if container in line]
        return cls("\n".join(own)) if own else None

    def cpu_seconds(self) -> float | None:
        return self._cpu.read() * self._cpu_unit if self._metered else None

    def unlimited(self) -> list[str]:
        """Which of "memory", "processes" and "CPU" have no limit. Ask while the container runs."""
        return [name for name, file in self._limits.items() if not _is_limit(file)]

    def pids(self) -> list[int]:
        try:
            return [int(pid) for pid in self._members.read_bytes().split()]
        except OSError:
            return []

    def close(self) -> None:
        for counter in (self._cpu, self.memory, self.oom_kills, self.refused_tasks):
            counter.read()
            counter.close()
