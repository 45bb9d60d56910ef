"""Labels containers with their owner, and removes those whose owner has died.

A process labels its containers, and starts a reaper that removes them if it dies. Should both be
killed, the next process to use the sandbox removes them.
"""

import atexit
import os
import secrets
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil
from docker.errors import APIError

from croupier_server.launchers.docker.engine import engine

OWNER, PID, HOST, BOOT, PID_SPACE = (
    f"croupier.{key}" for key in ("owner", "pid", "host", "boot", "pid-space")
)

# The reaper's input ends when its owner dies, even by SIGKILL. The last character says whether the
# owner then had containers. Only in that case does the reaper load anything or ask the engine.
_REAPER = f"""
import sys
if sys.stdin.read().endswith("+"):
    from {__name__} import reap
    reap(sys.argv[1])
"""


def _place() -> dict[str, str]:
    """A process id means something only in its namespace, and until the machine restarts."""
    place = {HOST: socket.gethostname(), BOOT: "", PID_SPACE: ""}
    with suppress(OSError):
        place[BOOT] = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        place[PID_SPACE] = str(Path("/proc/self/ns/pid").readlink())
    return place


class _Owner:
    def __init__(self, pid: int) -> None:
        self.labels = {OWNER: secrets.token_hex(8), PID: str(pid), **_place()}
        self.containers: set[str] = set()
        self._lock = threading.Lock()
        self._reaper: subprocess.Popen[bytes] | None = None

    def claim(self, name: str) -> Mapping[str, str]:
        """The labels for a container that is about to be made. Blocks."""
        with self._lock:
            if self._reaper is None:
                sweep()
                self._reaper = subprocess.Popen(
                    [sys.executable, "-P", "-c", _REAPER, self.labels[OWNER]],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    bufsize=0,
                    start_new_session=True,
                )
            self.containers.add(name)
            self._tell_reaper()
        return self.labels

    def remove(self, name: str) -> None:
        """Blocks until the container is gone."""
        if name in self.containers:
            _remove(name)
            with self._lock:
                self.containers.discard(name)
                self._tell_reaper()

    def _tell_reaper(self) -> None:
        assert self._reaper and self._reaper.stdin
        with suppress(BrokenPipeError):  # If the reaper was killed, `sweep` does its work.
            self._reaper.stdin.write(b"+" if self.containers else b"-")


_owner_of = cache(_Owner)


def owner() -> _Owner:
    """This process. A fork has its own, or its death would remove its parent's containers too."""
    return _owner_of(os.getpid())


@atexit.register
def _remove_leftovers() -> None:
    """A service manager may kill the reaper together with its owner, so do not leave it these."""
    with suppress(OSError):
        for name in list(owner().containers):
            owner().remove(name)


def _remove(container: str) -> None:
    for attempts_left in reversed(range(50)):
        try:
            engine().remove_container(container, v=True, force=True)
            return
        except APIError as error:
            if error.status_code == 404:
                return
            # 409: another is removing it. 500: Podman tried to kill one that ended just then.
            if error.status_code not in (409, 500) or not attempts_left:
                raise
            time.sleep(0.2)


def reap(owner_id: str) -> None:
    for pause in (0, 1, 5):  # The engine may still be making a container.
        time.sleep(pause)
        for container in engine().containers(all=True, filters={"label": f"{OWNER}={owner_id}"}):
            with suppress(APIError):
                _remove(container["Id"])


def sweep() -> None:
    """Removes the containers whose owner is known to be dead, and no others."""
    for container in engine().containers(all=True, filters={"label": OWNER}):
        if _orphaned(container["Labels"], container["State"] == "running"):
            with suppress(APIError):
                _remove(container["Id"])


def _orphaned(labels: Mapping[str, str], running: bool) -> bool:
    here = _place()
    if labels.get(HOST) != here[HOST] or not labels.get(PID, "").isdecimal():
        return False
    if labels.get(BOOT) != here[BOOT]:
        return not running
    if labels.get(PID_SPACE) != here[PID_SPACE]:
        return False
    pid = int(labels[PID])
    with suppress(psutil.Error):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return not psutil.pid_exists(pid)
