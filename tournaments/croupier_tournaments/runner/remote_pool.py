"""A worker inside the runner, with a port at which remote entrants dial in."""

from collections.abc import Iterable, Sequence
from concurrent.futures import wait
from contextlib import AsyncExitStack

from croupier.errors import CroupierError
from croupier_server import blocking
from croupier_server.program import Program
from croupier_server.referee.referee import Referee
from croupier_server.referee.remote_lane import RemoteLane, all_present
from croupier_server.terms import Terms
from croupier_server.transport.listen import HELLO_SECONDS, Endpoint, public_server
from croupier_server.transport.play_service import play_service
from croupier_tournaments.runner.orders import Order, Report
from croupier_tournaments.runner.pool import Channel, Hear, Pool
from croupier_tournaments.runner.worker import Worker


class RemotePool(Pool):
    """Plays every table that has a remote bot, since that bot has one connection for them all."""

    def __init__(self, endpoint: Endpoint, terms: Terms, like: Pool) -> None:
        super().__init__()
        self.max_processes, self.memory, self._terms = like.max_processes, like.memory, terms
        self._lanes: dict[str, RemoteLane] = {}
        self._stack = AsyncExitStack()
        blocking.submit(self._open(endpoint)).result()

    def workers(self) -> Sequence[str]:
        return ["remote"]

    def invite(self, programs: Iterable[Program]) -> dict[str, str]:
        """The tokens of those that have none yet."""

        async def invite() -> dict[str, str]:
            new = {
                program.name: self._referee.remote(program, self._terms)
                for program in programs
                if program.name not in self._lanes
            }
            self._lanes |= new
            return {name: lane.token for name, lane in new.items()}

        return blocking.submit(invite()).result()

    def wait_for_all(self) -> None:
        arrival = blocking.submit(all_present(self._lanes.values()))
        try:
            arrival.result()
        finally:
            arrival.cancel()

    def end_workers(self, gently: bool) -> Report:
        blocking.submit(self._referee.close(*self._lanes.values(), hurried=not gently)).result()
        return super().end_workers(gently)

    def close(self) -> None:
        super().close()
        blocking.submit(self._stack.aclose()).result()

    def _start(self, worker: str, hear: Hear) -> Channel:
        return _InProcess(Worker(self._referee, hear, self._lanes), hear)

    async def _open(self, endpoint: Endpoint) -> None:
        self._referee = Referee()
        service = play_service(self._referee.door.admit, HELLO_SECONDS)
        server, self.address = public_server(endpoint, [service])
        await server.start()
        self._stack.push_async_callback(server.stop, 1)
        await self._stack.enter_async_context(self._referee)


class _InProcess:
    def __init__(self, worker: Worker, hear: Hear) -> None:
        async def serve() -> None:
            try:
                await worker.serve()
            except Exception as error:
                hear(CroupierError(f"the referee of the remote bots failed: {error!r}"))

        self._orders, self._serving = worker.orders, blocking.submit(serve())

    def send(self, order: Order | None) -> None:
        blocking.submit(self._orders.put(order)).result()

    def hang_up(self) -> None:
        self._serving.cancel()

    def wait(self) -> None:
        if not self._serving.cancelled():
            wait([self._serving])
