"""Pools for the tables that have a remote bot: each is one worker, inside the runner."""

import asyncio
import secrets
from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import AsyncExitStack
from functools import partial

from croupier.errors import CroupierError
from croupier_server import blocking
from croupier_server.games.lane import Lane
from croupier_server.program import Program
from croupier_server.referee.lobby import Lobby
from croupier_server.referee.referee import Referee
from croupier_server.referee.remote_lane import RemoteLane, all_present
from croupier_server.terms import Terms
from croupier_server.transport.listen import HELLO_SECONDS, Endpoint, public_server
from croupier_server.transport.play_service import Admit, play_service
from croupier_tournaments.runner.orders import Order, Report
from croupier_tournaments.runner.pool import MOST_PROCESSES, Channel, Hear, Pool, memory_for_bots
from croupier_tournaments.runner.worker import Worker


class RemotePool(Pool):
    """Plays every table that has a remote bot, since that bot has one connection for them all."""

    _referee: Referee

    @abstractmethod
    def expect(self, programs: Iterable[Program], note: Callable[[str], None]) -> None:
        """Returns when these remote bots can be dealt games."""

    @abstractmethod
    def _lane(self, program: Program) -> Lane: ...

    def workers(self) -> Sequence[str]:
        return ["remote"]

    def _start(self, worker: str, hear: Hear) -> Channel:
        return _InProcess(Worker(self._referee, hear, self._lane), hear)


class InvitingPool(RemotePool):
    """A pool with a port of its own, which gives each bot a token that lasts as long as the
    pool."""

    def __init__(self, endpoint: Endpoint, terms: Terms, like: Pool) -> None:
        super().__init__()
        self.max_processes, self.memory, self._terms = like.max_processes, like.memory, terms
        self._lanes: dict[str, RemoteLane] = {}
        self._referee, self._stack = Referee(), AsyncExitStack()
        opening = listen(endpoint, self._referee, self._referee.door.admit, self._stack)
        self._address = blocking.complete(opening)

    def expect(self, programs: Iterable[Program], note: Callable[[str], None]) -> None:
        for program in (each for each in programs if each.name not in self._lanes):
            lane = blocking.call(partial(self._referee.remote, program, self._terms))
            self._lanes[program.name] = lane
            settings = f"CROUPIER_ADDRESS={self._address} CROUPIER_TOKEN={lane.token}"
            note(f'Waiting for "{program.name}": {settings}')
        blocking.run(all_present(self._lanes.values()))

    def end_workers(self, gently: bool) -> Report:
        blocking.complete(self._referee.close(*self._lanes.values(), hurried=not gently))
        return super().end_workers(gently)

    def close(self) -> None:
        super().close()
        blocking.complete(self._stack.aclose())

    def _lane(self, program: Program) -> Lane:
        return self._lanes[program.name]


class LobbyPool(RemotePool):
    """Plays the guests of a lobby, which stay when it ends. A lobby has one pool at a time."""

    def __init__(self, lobby: Lobby) -> None:
        super().__init__()
        self.max_processes, self.memory = MOST_PROCESSES, memory_for_bots() // 2
        self._lobby, self._referee = lobby, lobby.referee

    def expect(self, programs: Iterable[Program], note: Callable[[str], None]) -> None:
        """Returns at once. A guest's lane waits for its bot, for no longer than the grace
        period."""

    def end_workers(self, gently: bool) -> Report:
        last = super().end_workers(gently)
        blocking.complete(self._lobby.clear())
        return last

    def _lane(self, program: Program) -> Lane:
        return self._lobby.lane(program)

    def _start(self, worker: str, hear: Hear) -> Channel:
        blocking.complete(self._lobby.clear())  # A worker that failed left games in lanes.
        return super()._start(worker, hear)


def unique_run() -> int:
    """For `PlayLoop.run`. A count could repeat after a backup is restored, and a remote bot would
    then meet dice that it has seen."""
    return secrets.randbits(48)


async def listen(endpoint: Endpoint, referee: Referee, admit: Admit, stack: AsyncExitStack) -> str:
    """Runs the referee and a server until the stack is closed. Returns the address to dial."""
    server, address = public_server(endpoint, [play_service(admit, HELLO_SECONDS)])
    await server.start()
    stack.push_async_callback(server.stop, 1)
    await stack.enter_async_context(referee)
    return address


class _InProcess:
    def __init__(self, worker: Worker, hear: Hear) -> None:
        async def serve() -> None:
            try:
                await worker.serve()
            except Exception as error:
                hear(CroupierError(f"the referee of the remote bots failed: {error!r}"))

        self._orders, self._hung_up = worker.orders, False
        self._serving = blocking.call(lambda: asyncio.create_task(serve()))

    def send(self, order: Order | None) -> None:
        blocking.complete(self._orders.put(order))

    def hang_up(self) -> None:
        if not self._hung_up:  # A second cancellation would interrupt the ending of its bots.
            self._hung_up = True
            self._serving.get_loop().call_soon_threadsafe(self._serving.cancel)

    def wait(self) -> None:
        blocking.complete(asyncio.wait([self._serving]))
