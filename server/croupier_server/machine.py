"""What this machine lets Croupier use."""

import os
from contextlib import suppress
from functools import cache
from math import ceil
from pathlib import Path


@cache
def cores() -> int:
    """The number of cores that this process may use, given its CPU affinity and cgroup quotas."""
    if not hasattr(os, "sched_getaffinity"):
        return os.cpu_count() or 1
    quotas = cpu_quotas(Path("/proc/self/cgroup").read_text(), Path("/sys/fs/cgroup"))
    return min([len(os.sched_getaffinity(0)), *map(ceil, quotas)])


def cpu_quotas(membership: str, root: Path) -> list[float]:
    """In cores: the limit of each control group in `membership`, and of the groups above it."""
    quotas = []
    for _, controllers, path in (line.split(":", 2) for line in membership.splitlines()):
        files = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]
        for group in (own := Path(path.lstrip("/")), *own.parents):
            with suppress(OSError, ValueError):  # the group has no such file, or it says "max"
                text = " ".join((root / controllers / group / name).read_text() for name in files)
                quota, period = map(int, text.split())
                quotas.append(quota / period)
    return [quota for quota in quotas if quota > 0]
