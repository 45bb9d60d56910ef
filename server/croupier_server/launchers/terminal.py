"""Runs a bot at the user's terminal, with no limits, so that a debugger can be used."""

import asyncio
import subprocess
from contextlib import suppress

import psutil

from croupier_server.launchers.base import CannotStartError, Exit, Launch, Process, Sink, feed
from croupier_server.launchers.local import environment_for, exit_of, resolved

_STDERR = 2


class AttachedLauncher:
    """The bot reads this process's stdin and writes to its stderr, in the same session.

    A stdio bot needs its stdin and stdout for the game, and can still open /dev/tty.
    """

    async def start(self, launch: Launch) -> Process:
        program = launch.program
        stdio = program.protocol == "stdio"
        try:
            child = await asyncio.create_subprocess_exec(
                *resolved(program.command),
                cwd=program.folder,
                env=environment_for(launch),
                stdin=subprocess.PIPE if stdio else None,
                stdout=subprocess.PIPE if stdio else _STDERR,
            )
        except OSError as error:
            raise CannotStartError(f"{error.filename}: {error.strerror}") from error
        return _AttachedProcess(child, launch.stdout)


class _AttachedProcess:
    def __init__(self, child: asyncio.subprocess.Process, stdout: Sink) -> None:
        self._child = child
        self._relay = asyncio.create_task(self._pass_on(stdout))

    async def _pass_on(self, sink: Sink) -> None:
        while self._child.stdout and (data := await self._child.stdout.read(1 << 16)):
            sink(data)

    def cpu_seconds(self) -> None:
        return None

    def runnable(self, or_on_disk: bool = False) -> bool:
        return False

    def memory(self) -> int:
        return 0

    def over_limit(self) -> None:
        return None

    async def write(self, data: bytes) -> None:
        await feed(self._child.stdin, data)

    def close_stdin(self) -> None:
        if self._child.stdin:
            self._child.stdin.close()

    async def wait(self) -> Exit:
        await asyncio.shield(self._relay)
        return exit_of(await self._child.wait())

    async def kill(self) -> None:
        family = []
        if self._child.returncode is None:
            with suppress(psutil.Error):
                family = [bot := psutil.Process(self._child.pid)]
                family += bot.children(recursive=True)
        for member in family:
            with suppress(psutil.Error):
                member.kill()
        self._relay.cancel()
        with suppress(TimeoutError):  # an orphan may be holding the pipes
            await asyncio.wait_for(self._child.wait(), 2)
