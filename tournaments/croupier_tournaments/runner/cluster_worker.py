"""What runs on a Dask worker's event loop: it relays messages to and from worker processes.

Each function takes the id that the runner gave to one such process.
"""

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from distributed import Worker

from croupier.errors import CroupierError
from croupier_tournaments.runner.bundle import Bundle, relocated
from croupier_tournaments.runner.child import WORKER, Child
from croupier_tournaments.runner.orders import Bot, Order, Report

PATIENCE_SECONDS = 20
"""How long either end waits for the other. A runner that was killed says no goodbye."""


class _Relay:
    def __init__(self, id: str, shelf: Path) -> None:
        loop = asyncio.get_running_loop()
        self.news: asyncio.Queue[Report | CroupierError] = asyncio.Queue()
        self.child = Child(WORKER, lambda n: loop.call_soon_threadsafe(self.news.put_nowait, n))
        self.shelf, self.fetched = shelf, asyncio.Event()
        self._watch = asyncio.create_task(self._end_when_forgotten(id))

    async def _end_when_forgotten(self, id: str) -> None:
        try:
            while await asyncio.wait_for(self.fetched.wait(), PATIENCE_SECONDS):
                self.fetched.clear()
        except TimeoutError:
            _relays.pop(id).child.hang_up()


_relays: dict[str, _Relay] = {}


async def start(id: str, dask_worker: Worker) -> None:
    _relays[id] = _Relay(id, Path(dask_worker.local_directory, "bots").absolute())


async def has(id: str, hash: str) -> bool:
    return (_relays[id].shelf / hash).exists()


async def unpack(id: str, bundle: Bundle) -> None:
    await asyncio.to_thread(bundle.unpack, _relays[id].shelf)


async def send(id: str, order: Order | None, hashes: Mapping[Bot, str]) -> None:
    relay = _relays[id]
    if order:
        moved = {b: relocated(order.programs[b], relay.shelf / hash) for b, hash in hashes.items()}
        order = replace(order, programs={**order.programs, **moved})
    await asyncio.to_thread(relay.child.send, order)


async def fetch(id: str) -> list[Report | CroupierError]:
    """Waits for the next news, which a worker process sends every second."""
    (relay := _relays[id]).fetched.set()
    try:
        first = await asyncio.wait_for(relay.news.get(), PATIENCE_SECONDS / 4)
    except TimeoutError:
        return []
    return [first, *(relay.news.get_nowait() for _ in range(relay.news.qsize()))]


async def hang_up(id: str) -> None:
    _relays[id].child.hang_up()
