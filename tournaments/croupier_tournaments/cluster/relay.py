"""Runs on a Dask worker's event loop, and relays messages to and from worker processes.

The runner calls these functions through the scheduler. `id` is the runner's name for one worker
process.
"""

import asyncio
import hashlib
import logging
from contextlib import suppress
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from croupier.errors import CroupierError
from croupier_server.launchers.base import MachineError
from croupier_server.launchers.docker.engine import engine, engine_errors
from croupier_tournaments.cluster.cargo import Cargo
from croupier_tournaments.cluster.shipping import scratch_file
from croupier_tournaments.runner.child import WORKER, Child
from croupier_tournaments.runner.orders import Order, Report
from croupier_tournaments.runner.pool import memory_for_bots

PATIENCE_SECONDS = 20
"""How long the runner and a relay wait for each other, since either may be killed or cut off."""
_PLAYING_PACKAGES = (
    *("croupier", "croupier_bot", "croupier_server", "croupier_solver"),
    *(f"croupier_tournaments.{each}" for each in ("cluster", "runner", "sums")),
)

# Dask would log every call, with its arguments if it fails. The arguments can hold a seed or a
# bot's code, and Dask's dashboard shows the log to anyone.
logging.getLogger("distributed.worker").addFilter(lambda note: not str(note.msg).startswith("Run "))


def installed_version() -> str:
    """The release, with a hash of the code that plays games, since two checkouts can differ."""
    digest = hashlib.sha256()
    for spec in map(find_spec, _PLAYING_PACKAGES):
        assert spec and spec.origin
        for file in sorted(Path(spec.origin).parent.rglob("*.py")):
            digest.update(file.read_bytes())
    release = version("croupier").partition("+")[0]  # A site's wheel adds a hash of its own.
    return f"{release} ({digest.hexdigest()[:8]})"


class _Relay:
    def __init__(self, id: str, background: bool) -> None:
        loop = asyncio.get_running_loop()

        def hear(news: Report | CroupierError) -> None:
            with suppress(RuntimeError):  # The Dask worker has shut down.
                loop.call_soon_threadsafe(self.news.put_nowait, news)

        self.news: asyncio.Queue[Report | CroupierError] = asyncio.Queue()
        self.fetched, self.archive = asyncio.Event(), scratch_file()
        self.child = Child(WORKER, hear, *["--background"] * background)
        self._watch = asyncio.create_task(self._stop_when_forgotten(id))

    async def _stop_when_forgotten(self, id: str) -> None:
        with suppress(TimeoutError):
            while await asyncio.wait_for(self.fetched.wait(), PATIENCE_SECONDS):
                self.fetched.clear()
        await stop(id)


class _Relays(dict[str, _Relay]):
    def __missing__(self, id: str) -> _Relay:
        raise MachineError(f"it heard nothing for {PATIENCE_SECONDS} s, and dropped its games")


_relays = _Relays()


async def check(needed_version: str, sandbox: bool) -> int:
    """Raises MachineError unless this machine can play. Returns the bytes that its bots may use."""
    if (own := await asyncio.to_thread(installed_version)) != needed_version:
        raise MachineError(f"it has Croupier {own}, and needs {needed_version}")
    if sandbox:
        with engine_errors("answer"):
            await asyncio.to_thread(lambda: engine().ping())
    return memory_for_bots()


async def start(id: str, background: bool) -> None:
    _relays[id] = _Relay(id, background)


async def find(cargo: Cargo) -> str | None:
    return await asyncio.to_thread(cargo.find)


async def add_piece(id: str, piece: bytes) -> None:
    await asyncio.to_thread(_relays[id].archive.write, piece)


async def install(id: str, cargo: Cargo) -> str | None:
    """Installs the archive that `add_piece` assembled. Returns the cargo's folder or image id."""
    relay = _relays[id]
    archive, relay.archive = relay.archive, scratch_file()
    with archive:
        archive.seek(0)
        await asyncio.to_thread(cargo.install, archive)
    return await find(cargo)


async def send(id: str, order: Order | None) -> None:
    await asyncio.to_thread(_relays[id].child.send, order)


async def fetch(id: str) -> list[Report | CroupierError]:
    """Returns the worker process's reports and errors, or [] after a few seconds of silence.

    A running worker process reports every second.
    """
    (relay := _relays[id]).fetched.set()
    try:
        first = await asyncio.wait_for(relay.news.get(), PATIENCE_SECONDS / 4)
    except TimeoutError:
        return []
    return [first, *(relay.news.get_nowait() for _ in range(relay.news.qsize()))]


async def stop(id: str) -> None:
    """Stops the worker process, and returns when it and its bots have ended."""
    if relay := _relays.pop(id, None):
        relay.child.hang_up()
        await asyncio.to_thread(relay.child.wait)
        relay.archive.close()
