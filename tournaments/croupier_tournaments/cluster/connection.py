"""The connection to a Dask scheduler, which all of a process's pools share."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Self

from distributed import Client
from distributed.comm.addressing import get_address_host_port

from croupier.errors import InputError, option
from croupier.text import printable
from croupier_server import blocking
from croupier_tournaments.cluster.cargo import Cargo
from croupier_tournaments.cluster.node import Node
from croupier_tournaments.cluster.relay import PATIENCE_SECONDS, installed_version
from croupier_tournaments.cluster.shipping import Depot

log = logging.getLogger(__name__)


class Cluster:
    """Keeps the list of the scheduler's workers, and reconnects whenever the connection is lost.

    With `sandbox`, a worker needs a Docker engine before it gets any game. Use as a context
    manager.
    """

    def __init__(self, address: str, sandbox: bool = False) -> None:
        try:
            get_address_host_port(address)
        except ValueError as error:
            raise InputError(f"{option('cluster')} {address}: {error}") from None
        for name in "distributed", "distributed.client":  # These log each disconnect's traceback.
            logging.getLogger(name).setLevel(logging.CRITICAL)
        self.address, self._needs, self.depot = address, (installed_version(), sandbox), Depot()
        self.nodes: list[Node] = []
        self.shipments: defaultdict[tuple[str, Cargo], asyncio.Lock] = defaultdict(asyncio.Lock)
        """A lock for each machine and cargo, so that a machine is sent only one copy."""
        self.lost = self._no_answer = f"no Dask scheduler answers at {address}"
        """Why the scheduler cannot be reached. It is empty while the scheduler answers."""
        self._watching = blocking.run(self._begin())

    @property
    def outage(self) -> str:
        """Why no game can be played now, or "" if some node is usable."""
        if any(node.usable for node in self.nodes):
            return ""
        which = " that can play" if self.nodes else ""
        return self.lost or f"the Dask scheduler at {self.address} has no workers{which}"

    @property
    def faults(self) -> list[str]:
        """One line for each worker that has failed, and has played nothing since."""
        return [str(node.error()) for node in self.nodes if node.fault]

    def close(self) -> None:
        async def end() -> None:
            self._watching.cancel()
            await asyncio.wait([self._watching])

        blocking.run(end())
        self.depot.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def _begin(self) -> asyncio.Task[None]:
        return asyncio.create_task(self._watch())

    async def _watch(self) -> None:
        """A Dask client that has given up never retries, so each attempt makes a new client."""
        while True:
            try:
                client: Any = Client(
                    self.address, timeout=PATIENCE_SECONDS, set_as_default=False, asynchronous=True
                )
                await self._follow(client)
            except Exception as error:  # Dask raises many kinds, and a plain Exception too
                self.lost = printable(f"{self._no_answer}: {error}".removesuffix(": "))
            await asyncio.sleep(1)

    async def _follow(self, client: Any) -> None:
        try:
            await asyncio.wait_for(client, PATIENCE_SECONDS + 1)
            while client.status == "running":
                warned = not (self.nodes or self.lost)
                self._list(client, await asyncio.wait_for(client.nthreads(), PATIENCE_SECONDS))
                self.lost = ""
                if not (self.nodes or warned):
                    log.warning("Waiting, since %s.", self.outage)
                await asyncio.sleep(1)
        finally:
            self.lost = self._no_answer
            self._list(client, {})
            with suppress(Exception):
                await asyncio.wait_for(client.close(), 1)

    def _list(self, client: Any, threads: Mapping[str, int]) -> None:
        known = {node.address: node for node in self.nodes}
        self.nodes = [
            known.get(address) or Node(client, address, count, *self._needs)
            for address, count in sorted(threads.items())
        ]
        for address in known.keys() - threads.keys():
            known[address].leave()
