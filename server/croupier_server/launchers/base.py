"""What the referee needs from a way of running bots."""

import math
from asyncio import StreamWriter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from croupier.errors import CroupierError
from croupier_server.program import Program
from croupier_server.terms import Limits

Sink = Callable[[bytes], None]


class MachineError(CroupierError):
    """The machine failed, and no bot is to blame."""


class CannotStartError(Exception):
    """The bot's own command cannot be run."""


@dataclass(frozen=True)
class Launch:
    program: Program
    limits: Limits
    socket: Path
    """The referee's socket for this process, alone in a folder that anyone may enter."""
    token: str
    stdout: Sink
    stderr: Sink

    def variables(self, socket: Path) -> dict[str, str]:
        """The environment variables that Croupier sets. `socket` is as the bot sees it."""
        variables = {"CROUPIER_PARAMS": self.program.params}
        if self.program.protocol != "stdio":
            variables |= {"CROUPIER_ADDRESS": f"unix:{socket}", "CROUPIER_TOKEN": self.token}
        return variables


async def feed(stdin: StreamWriter | None, data: bytes) -> None:
    """Writes to a bot's stdin. Does nothing if the bot has no stdin, or has closed it."""
    if stdin and not stdin.is_closing():
        with suppress(ConnectionError):
            stdin.write(data)
            await stdin.drain()


def thread_settings(cpus: float) -> dict[str, str]:
    """Environment variables that limit the threads of numerical libraries.

    By default they start a thread for each core, and the bot is charged for their busy-waiting.
    """
    libraries = "OMP", "OPENBLAS", "MKL", "NUMEXPR"
    names = [*(f"{library}_NUM_THREADS" for library in libraries), "VECLIB_MAXIMUM_THREADS"]
    return dict.fromkeys(names, str(math.ceil(cpus)))


class Exit(NamedTuple):
    reason: str
    """Such as "exited with status 1"."""
    clean: bool = False
    over_limit: bool = False


class Process(Protocol):
    """A running bot, with all its children."""

    def cpu_seconds(self) -> float | None:
        """The CPU time so far, or None if unreadable. Must be cheap, and must never decrease."""

    def runnable(self, or_on_disk: bool = False) -> bool:
        """Whether any thread is running, or waiting only for a core."""

    def memory(self) -> int:
        """The bot's current or peak memory use in bytes, or 0 if it cannot be read."""

    def over_limit(self) -> str | None:
        """Describes the limit that the bot exceeds, if any. Must be cheap: every reply calls it."""

    async def write(self, data: bytes) -> None:
        """Writes to a stdio bot's stdin. Returns when the data is accepted, or the bot ends."""

    def close_stdin(self) -> None: ...

    async def wait(self) -> Exit:
        """Returns once the bot has ended and its output is delivered. Safe to cancel and repeat."""

    async def kill(self) -> None:
        """Kills the bot if it is still running, and returns when all its processes are gone."""


class Launcher(Protocol):
    async def start(self, launch: Launch) -> Process:
        """Raises CannotStartError or MachineError."""
