"""What a container may see and use. Every rule of the sandbox is here."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from croupier_server.launchers.base import thread_settings
from croupier_server.launchers.docker.engine import engine, is_podman
from croupier_server.program import BOT_FOLDER
from croupier_server.terms import Limits

USER = 65534
TMP_MB = 64
SHARED_MEMORY_MB = 16
OPEN_FILES = 4096
HOSTS_FILE = "/etc/hosts"

_CPU_PERIOD = 100_000  # microseconds
_RUNTIME_THREADS = 8  # The engine's start-up threads count towards the container's process limit.
_FILES_PER_MB = 64
_PODMANS_WRITABLE = ("/run", "/var/tmp")  # Podman leaves these writable on a read-only root.
# The nproc ulimit, which all containers share. Podman's default is more than some machines allow.
_PODMANS_TASKS = 32_768


@dataclass(frozen=True)
class Box:
    image: str
    command: tuple[str, ...]
    """An empty command means the image's own."""
    limits: Limits
    mounts: Mapping[str, Path] = field(default_factory=dict)
    """Read-only files and folders of the machine, by their place in the container."""
    scratch_mb: Mapping[str, int] = field(default_factory=lambda: {"/tmp": TMP_MB})
    """Writable folders and their sizes. They are in memory, and count towards the memory limit."""
    environment: Mapping[str, str] = field(default_factory=dict)
    stdin: bool = False

    @property
    def tasks(self) -> int:
        """The limit on processes and threads, with one more for the init process."""
        return max(self.limits.processes + 1, _RUNTIME_THREADS)

    def config(self, labels: Mapping[str, str], volumes: Iterable[str]) -> dict[str, Any]:
        """The request that creates the container. The image's `volumes` are made read-only, since
        they would be on the machine's disk."""
        environment = {
            "HOME": "/tmp",
            "TMPDIR": "/tmp",
            "PYTHONUNBUFFERED": "1",
            **thread_settings(self.limits.cpus),
            **self.environment,
        }
        config: dict[str, Any] = {
            "Image": self.image,
            "User": f"{USER}:{USER}",
            "Hostname": "bot",
            # The container has only loopback whether or not this is set. Setting it stops Docker
            # from writing a hosts file, which nearly doubles the CPU time of a start.
            "NetworkDisabled": HOSTS_FILE in self.mounts,
            "Env": [f"{key}={value}" for key, value in environment.items()],
            "Labels": dict(labels),
            "Healthcheck": {"Test": ["NONE"]},
            "OpenStdin": self.stdin,
            "StdinOnce": self.stdin,
            "HostConfig": self._confinement(volumes, is_podman(engine())),
        }
        if self.command:
            config |= {"Entrypoint": self.command[:1], "Cmd": self.command[1:]}
        if BOT_FOLDER in self.mounts:
            config["WorkingDir"] = BOT_FOLDER
        return config

    def _confinement(self, volumes: Iterable[str], podman: bool) -> dict[str, Any]:
        memory = self.limits.memory_mb << 20
        scratch = {place: _tmpfs(size, podman) for place, size in self.scratch_mb.items()}
        writable = [*volumes, *(_PODMANS_WRITABLE if podman else ())]
        covered = {place: "ro,size=4k" for place in writable if place not in self.mounts}
        ulimits = {"nofile": OPEN_FILES, "core": 0} | ({"nproc": _PODMANS_TASKS} if podman else {})
        return {
            "NetworkMode": "none",
            "ReadonlyRootfs": True,
            "CapDrop": ["ALL"],
            "SecurityOpt": ["no-new-privileges"],
            "IpcMode": "private",
            "CgroupnsMode": "private",
            "ShmSize": SHARED_MEMORY_MB << 20,
            "Init": True,
            "Tmpfs": covered | scratch,
            "Mounts": [
                {"Type": "bind", "Source": str(source), "Target": place, "ReadOnly": True}
                for place, source in self.mounts.items()
            ],
            "Memory": memory,
            "MemorySwap": memory,
            "OomScoreAdj": 500,
            "PidsLimit": self.tasks,
            "CpuPeriod": _CPU_PERIOD,
            "CpuQuota": round(self.limits.cpus * _CPU_PERIOD),
            "Ulimits": [{"Name": name, "Soft": n, "Hard": n} for name, n in ulimits.items()],
            "LogConfig": {"Type": "none"},
        }


def _tmpfs(size_mb: int, podman: bool) -> str:
    """Mount options. Podman accepts no owner or inode count, so its memory limit caps the files."""
    if podman:
        return f"exec,mode=1777,size={size_mb}m,notmpcopyup"
    return f"exec,uid={USER},gid={USER},size={size_mb}m,nr_inodes={size_mb * _FILES_PER_MB}"
