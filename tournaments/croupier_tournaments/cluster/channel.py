"""The runner's end of a worker process on a Dask worker's machine."""

import asyncio
import secrets
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from croupier_server import blocking
from croupier_server.launchers.base import MachineError
from croupier_server.program import Program
from croupier_tournaments.cluster import relay
from croupier_tournaments.cluster.cargo import Cargo
from croupier_tournaments.cluster.connection import Cluster
from croupier_tournaments.cluster.node import Node
from croupier_tournaments.cluster.shipping import for_shipping, image_of, relocated
from croupier_tournaments.runner.child import EndedError
from croupier_tournaments.runner.orders import Order, Report
from croupier_tournaments.runner.pool import Hear


class NodeChannel:
    """One task ships what the bots need and then sends the orders. Another fetches the reports, so
    a lost machine is noticed even during a long shipment."""

    def __init__(self, cluster: Cluster, node: Node, hear: Hear, background: bool) -> None:
        self._cluster, self._node, self._hear, self._id = cluster, node, hear, secrets.token_hex(8)
        self._orders: asyncio.Queue[Order | None] = asyncio.Queue()
        self._places: dict[Cargo, str] = {}
        self._programs: dict[Program, Program] = {}
        self._hung_up = asyncio.Event()
        node.channels.add(self)
        self._life = blocking.submit(self._live(background))

    def send(self, order: Order | None) -> None:
        blocking.submit(self._orders.put(order))

    def hang_up(self) -> None:
        async def hang_up() -> None:
            self._hung_up.set()

        blocking.submit(hang_up())

    def wait(self) -> None:
        self._life.result()

    async def _live(self, background: bool) -> None:
        if self._node.usable:
            exchange = asyncio.create_task(self._exchange(background))
            await self._hung_up.wait()
            exchange.cancel()
        self._hear(self._node.error())
        with suppress(MachineError):
            await self._node.call(relay.stop, self._id, blame=False)
        self._node.channels.discard(self)

    async def _exchange(self, background: bool) -> None:
        try:
            await self._node.check()  # The node's Croupier or Docker engine may have changed.
            await self._node.call(relay.start, self._id, background)
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._send_orders())
                tasks.create_task(self._fetch_news())
        except* Exception as errors:
            self._hear(errors.exceptions[0])  # type: ignore[arg-type]
        self._hung_up.set()

    async def _fetch_news(self) -> None:
        while True:
            for news in await self._node.call(relay.fetch, self._id):
                if isinstance(news, MachineError) and not isinstance(news, EndedError):
                    raise self._node.fail(str(news))
                if not isinstance(news, Report):
                    raise news
                if news.parts or news.done:
                    self._node.has_played()
                self._hear(news)

    async def _send_orders(self) -> None:
        while order := await self._orders.get():
            programs = {bot: await self._shipped(each) for bot, each in order.programs.items()}
            order = replace(order, programs=programs)
            await self._node.call(relay.send, self._id, order, timed=False)
        await self._node.call(relay.send, self._id, None, timed=False)

    async def _shipped(self, program: Program) -> Program:
        """Ships what the node's machine lacks, and returns the program as it runs there."""
        if program not in self._programs:
            there = program
            if program.image:  # The image goes first, so a machine with no sandbox is sent no code.
                there = replace(there, image=await self._place_of(image_of(program)))
            if program.folder:
                there = for_shipping(there)
                files = await asyncio.to_thread(self._cluster.depot.files_of, there)
                there = relocated(there, Path(await self._place_of(files)))
            self._programs[program] = there
        return self._programs[program]

    async def _place_of(self, cargo: Cargo) -> str:
        if cargo not in self._places:
            async with self._cluster.shipments[self._node.machine, cargo]:
                place = await self._node.call(relay.find, cargo, timed=False)
                self._places[cargo] = place or await self._ship(cargo)
        return self._places[cargo]

    async def _ship(self, cargo: Cargo) -> str:
        pieces = self._cluster.depot.pieces(cargo)
        while piece := await asyncio.to_thread(next, pieces, b""):
            await self._node.call(relay.add_piece, self._id, piece, timed=False)
        if place := await self._node.call(relay.install, self._id, cargo, timed=False):
            return place
        raise self._node.fail("it lost what it had just been sent")
