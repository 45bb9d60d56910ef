"""Tries the engine with a real container, so that no bot is blamed for what the machine lacks."""

import asyncio
import re
import shutil
import socket
import sys
from contextlib import ExitStack, suppress
from functools import cache
from typing import NamedTuple

from croupier_server import blocking
from croupier_server.launchers.base import MachineError
from croupier_server.launchers.docker.confinement import Box
from croupier_server.launchers.docker.container import start_container
from croupier_server.launchers.docker.engine import (
    CONTROLLERS_REMEDY,
    Engine,
    SandboxError,
    cannot_limit,
    engine,
    engine_errors,
)
from croupier_server.log import Log
from croupier_server.terms import Limits
from croupier_server.transport.listen import socket_folder

_SECONDS = 120
_PLACE = "/run/croupier"
# Each command prints whether it reached the socket, and then waits for its input to end. Perl comes
# first, because every Debian image has it.
_DIALERS = (
    (
        *("perl", "-MIO::Socket::UNIX", "-e"),
        f'$| = 1; print IO::Socket::UNIX->new("{_PLACE}/play") ? "ok\\n" : "$!\\n"; <STDIN>',
    ),
    (
        *("python3", "-c"),
        "import os, socket, sys\n"
        f"error = socket.socket(socket.AF_UNIX).connect_ex('{_PLACE}/play')\n"
        "print(os.strerror(error) if error else 'ok'); sys.stdin.read()",
    ),
)


class Ran(NamedTuple):
    output: str
    metered: bool
    """Whether the container's CPU time could be read when it first wrote something."""
    unlimited: list[str]
    """The limits that the container's control group lacked at that moment."""


def run_briefly(box: Box) -> Ran:
    """Runs one of Croupier's own commands to its end. Its input is closed at its first output."""
    return blocking.run(_run(box))


async def _run(box: Box) -> Ran:
    log, spoke = Log(), asyncio.Event()

    def hear(data: bytes) -> None:
        log.write(data)
        spoke.set()

    process = await start_container(box, hear, lambda _: None)
    ending = asyncio.create_task(process.wait())
    ending.add_done_callback(lambda _: spoke.set())
    try:
        async with asyncio.timeout(_SECONDS):
            await spoke.wait()
            metered, unlimited = process.cpu_seconds() is not None, process.unlimited()
            process.close_stdin()
            await ending
    except TimeoutError:
        raise MachineError(f"a test container did not end within {_SECONDS} s") from None
    finally:
        ending.cancel()
        await process.kill()
    return Ran(log.take().text(), metered, unlimited)


_proven: set[Engine] = set()


def probe(image: str) -> None:
    """Raises SandboxError unless a container reaches a socket of ours, is metered, and is limited.

    An engine that has passed is not tried again. An image with no Perl or Python can show only
    that containers start.
    """
    if (api := engine()) not in _proven and _reaches_socket(api, image):
        _proven.add(api)


@cache
def _reaches_socket(api: Engine, image: str) -> bool:
    try:
        ran = _dial(image)
    except MachineError as error:
        raise _unfit(api, str(error)) from error
    if ran and ran.output != "ok\n":
        raise _unfit(api, f"a container cannot reach the referee's socket ({ran.output.strip()})")
    if ran and not ran.metered:
        raise _unfit(api, "a container's control group cannot be read, and so nor can its clock")
    if ran and ran.unlimited:
        raise cannot_limit(api, ran.unlimited)
    return ran is not None


def _dial(image: str) -> Ran | None:
    with ExitStack() as stack, socket.socket(socket.AF_UNIX) as listener:
        stack.callback(shutil.rmtree, folder := socket_folder())
        (shared := folder / "probe").mkdir()
        shared.chmod(0o755)
        listener.bind(str(shared / "play"))
        listener.listen()
        (shared / "play").chmod(0o666)
        for command in _DIALERS:
            ran = run_briefly(Box(image, command, Limits(), {_PLACE: shared}, stdin=True))
            if ran.output:
                return ran
    return None


def _unfit(api: Engine, problem: str) -> SandboxError:
    facts = {}
    with suppress(MachineError), engine_errors("describe itself"):
        facts = api.info()
    if "Docker Desktop" in facts.get("OperatingSystem", "") or sys.platform != "linux":
        remedy = (
            "Docker Desktop and its like run containers in a virtual machine of their own. "
            "Install Docker Engine in the Linux system that runs Croupier (on Windows, inside "
            "WSL), and choose it with: docker context use default."
        )
    elif "/snap/" in facts.get("DockerRootDir", ""):
        remedy = (
            "Docker from snap cannot see /tmp or hidden folders. Replace it with your "
            "distribution's: sudo snap remove docker && sudo apt install docker.io."
        )
    elif any("selinux" in option for option in facts.get("SecurityOptions") or ()):
        remedy = (
            "SELinux keeps containers from this machine's sockets. Run the engine without its "
            'labels: "selinux-enabled": false in /etc/docker/daemon.json, or label = false in '
            "Podman's containers.conf."
        )
    elif re.search(r"controller|(cpu|memory|pids)\.max", problem):
        remedy = CONTROLLERS_REMEDY
    else:
        remedy = (
            "Run Croupier on the engine's own machine, outside any container, where both see "
            "the same temporary folder, /proc and /sys/fs/cgroup."
        )
    return SandboxError(f"this machine's sandbox does not work: {problem}. {remedy}")
