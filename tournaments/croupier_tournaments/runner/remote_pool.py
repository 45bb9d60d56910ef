"""A worker inside the runner, with a port at which remote entrants dial in."""

import asyncio
from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import AsyncExitStack

from croupier_server import blocking
from croupier_server.referee.referee import Referee
from croupier_server.referee.remote_lane import RemoteLane, all_present
from croupier_server.terms import Terms
from croupier_server.transport.listen import HELLO_SECONDS, Endpoint, public_server
from croupier_server.transport.play_service import play_service
from croupier_tournaments.runner.pool import Pool
from croupier_tournaments.runner.residents import never_giving_up
from croupier_tournaments.runner.task import Logs, Report, Task
from croupier_tournaments.runner.worker import Worker
from croupier_tournaments.runner.worker_process import OnNews


class RemotePool(Pool):
    """Plays every table that has a remote bot, since that bot has one connection for them all."""

    workers = 1

    def __init__(self, endpoint: Endpoint, terms: Terms, like: Pool) -> None:
        self.max_processes, self.memory = like.max_processes, like.memory
        self._terms = never_giving_up(terms)  # its tasks are judged
        self._lanes: dict[str, RemoteLane] = {}
        self._stack = AsyncExitStack()
        self._futures: set[Future[Report]] = set()
        blocking.submit(self._open(endpoint)).result()

    def invite(self, names: Iterable[str]) -> dict[str, str]:
        """The tokens of those that have none yet."""

        async def invite() -> dict[str, str]:
            new = {n: self._referee.remote(n, self._terms) for n in names if n not in self._lanes}
            self._lanes |= new
            return {name: lane.token for name, lane in new.items()}

        return blocking.submit(invite()).result()

    def wait_for_all(self) -> None:
        arrival = blocking.submit(all_present(self._lanes.values()))
        try:
            arrival.result()
        finally:
            arrival.cancel()

    def submit(self, task: Task, worker: int, on_news: OnNews) -> Future[Report]:
        self._futures.add(future := blocking.submit(self._worker.perform(task, on_news)))
        future.add_done_callback(self._futures.discard)
        return future

    def finish(self) -> Logs:
        async def finish() -> Logs:
            await self._referee.close(*self._lanes.values())
            return await self._worker.close()

        return blocking.submit(finish()).result()

    def close(self) -> None:
        for future in list(self._futures):
            future.cancel()
        # After `finish` no bot is left. Any that is gets no time to play on.
        dropped = asyncio.CancelledError()
        blocking.submit(self._stack.__aexit__(type(dropped), dropped, None)).result()

    async def _open(self, endpoint: Endpoint) -> None:
        self._referee = Referee()
        service = play_service(self._referee.door.admit, HELLO_SECONDS)
        server, self.address = public_server(endpoint, [service])
        await server.start()
        self._stack.push_async_callback(server.stop, 1)
        await self._stack.enter_async_context(self._referee)
        self._worker = Worker(self._referee, self._lanes)
        self._stack.callback(self._worker.luck.close)
