"""Runs a bot as an ordinary process, under a keeper."""

import asyncio
import errno
import marshal
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

from croupier_server.launchers.base import (
    CannotStartError,
    Exit,
    Launch,
    MachineError,
    Process,
    Sink,
    feed,
    thread_settings,
)
from croupier_server.launchers.usage import Census, Family

_KEEPER = str(Path(__file__).with_name("keeper.py"))
_MACHINE_ERRORS = (errno.EAGAIN, errno.ENOMEM, errno.EMFILE, errno.ENFILE, errno.EIO, errno.ENOSPC)
_HINTS = {
    errno.ENOENT: " (is it installed? A file in the bot's folder is written ./NAME)",
    errno.EACCES: " (does it have its run bit? Try chmod +x)",
    errno.ENOEXEC: " (a script needs a #! line, or its interpreter in the command)",
}


def resolved(command: Sequence[str]) -> list[str]:
    """The command with `python` meaning the interpreter that has the SDK."""
    return [sys.executable if command[0] in ("python", "python3") else command[0], *command[1:]]


def bot_environment() -> dict[str, str]:
    """This process's environment less Croupier's own settings, with the SDK's Python first."""
    kept = {key: value for key, value in os.environ.items() if not key.startswith("CROUPIER_")}
    path = os.pathsep.join([str(Path(sys.executable).parent), kept.get("PATH", os.defpath)])
    return kept | {"PATH": path, "PYTHONUNBUFFERED": "1"}


def environment_for(launch: Launch) -> dict[str, str]:
    return bot_environment() | thread_settings(launch.limits.cpus) | launch.variables(launch.socket)


def exit_of(status: int) -> Exit:
    if status >= 0:
        return Exit(f"exited with status {status}", clean=status == 0)
    return Exit(f"was ended by signal {-status} ({signal.strsignal(-status)})")


class ProcessLauncher:
    def __init__(self) -> None:
        self._census = Census()

    async def start(self, launch: Launch) -> Process:
        try:
            process = _KeptProcess(launch, self._census)
        except (FileNotFoundError, NotADirectoryError, PermissionError) as error:
            raise CannotStartError(f"{error.filename}: {error.strerror}") from error
        except (OSError, psutil.Error) as error:
            raise MachineError(f"cannot start a process: {error}") from error
        try:
            await process.started()
        except BaseException:
            await process.kill()
            raise
        return process


class _KeptProcess:
    def __init__(self, launch: Launch, census: Census) -> None:
        self._launch = launch
        self._loop = asyncio.get_running_loop()
        stdio = launch.program.protocol == "stdio"
        self._channel, theirs = socket.socketpair()
        with theirs:
            # A preexec_fn would force a plain fork, which can crash while a gRPC server runs.
            self._keeper = subprocess.Popen(
                [sys.executable, "-I", "-S", _KEEPER, str(theirs.fileno())],
                cwd=launch.program.folder,
                env=bot_environment(),
                stdin=subprocess.PIPE if stdio else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE if stdio else subprocess.STDOUT,
                bufsize=0,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self._family = Family(census, self._keeper.pid, launch.limits.memory_mb << 20)
        self._reports = b""
        self._reported = asyncio.Event()
        self._ended = asyncio.Event()
        self._stdin: asyncio.StreamWriter | None = None
        self._outputs = [(self._keeper.stdout, launch.stdout), (self._keeper.stderr, launch.stderr)]
        for pipe, sink in self._outputs:
            if pipe:
                os.set_blocking(pipe.fileno(), False)
                self._loop.add_reader(pipe, self._read, pipe, sink)
        self._channel.setblocking(False)
        self._loop.add_reader(self._channel, self._hear_keeper)

    async def started(self) -> None:
        launch = self._launch
        if self._keeper.stdin:
            transport, protocol = await self._loop.connect_write_pipe(
                lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), self._keeper.stdin
            )
            self._stdin = asyncio.StreamWriter(transport, protocol, None, self._loop)
        orders = marshal.dumps((resolved(launch.program.command), environment_for(launch)))
        with suppress(OSError):  # a keeper that died is noticed below
            await self._loop.sock_sendall(self._channel, orders)
        await self._reported.wait()
        match self._reports.split()[:2]:
            case [b"started", _]:
                self._family.survey(force=True)
            case [b"failed", number] if int(number) not in _MACHINE_ERRORS:
                reason = os.strerror(int(number)) + _HINTS.get(int(number), "")
                raise CannotStartError(f"{launch.program.command[0]}: {reason}")
            case [b"failed", number]:
                raise MachineError(f"cannot start a process: {os.strerror(int(number))}")
            case _:
                raise MachineError("the process that looks after a bot ended as it started")

    def cpu_seconds(self) -> float:
        return self._family.cpu_seconds()

    def runnable(self, or_on_disk: bool = False) -> bool:
        return self._family.runnable(or_on_disk)

    def memory(self) -> int:
        self._family.read()
        return self._family.memory

    def over_limit(self) -> str | None:
        family, limits = self._family, self._launch.limits
        family.survey()
        if family.memory > limits.memory_mb << 20:
            return f"used {family.memory >> 20} MB of memory; the limit is {limits.memory_mb} MB"
        if len(family) > limits.processes:
            return f"had {len(family)} processes; the limit is {limits.processes}"
        return None

    async def write(self, data: bytes) -> None:
        await feed(self._stdin, data)

    def close_stdin(self) -> None:
        if self._stdin:
            self._stdin.close()

    async def wait(self) -> Exit:
        await self._ended.wait()
        _, said, status = self._reports.partition(b"ended")
        return exit_of(int(status) if said else -signal.SIGKILL)

    async def kill(self) -> None:
        if not self._ended.is_set():
            with suppress(OSError):
                self._channel.shutdown(socket.SHUT_WR)
            self._keeper.send_signal(signal.SIGCONT)
        await self._ended.wait()

    def _read(self, pipe: IO[bytes], sink: Sink) -> bool:
        try:
            data = os.read(pipe.fileno(), 1 << 16)
        except BlockingIOError:
            return False
        if data:
            sink(data)
        else:
            self._loop.remove_reader(pipe)
        return bool(data)

    def _hear_keeper(self) -> None:
        try:
            said = self._channel.recv(256)
        except ConnectionError:
            said = b""
        self._reports += said
        self._reported.set()
        if not said:
            self._clean_up()

    def _clean_up(self) -> None:
        self._loop.remove_reader(self._channel)
        self._channel.close()
        if b"ended" not in self._reports:
            self._family.kill()
        self._keeper.wait()
        self._family.close()
        for pipe, sink in self._outputs:
            if pipe:
                for _ in range(16):  # a pipe holds at most 1 MiB
                    if not self._read(pipe, sink):
                        break
                self._loop.remove_reader(pipe)
                pipe.close()
        self.close_stdin()
        self._ended.set()
