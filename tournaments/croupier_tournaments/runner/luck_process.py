"""A worker's helper, which works out luck where it cannot hold up the referee's loop."""

import asyncio
import os
import socket
import subprocess
import sys
import threading
import traceback
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection

from croupier_server.launchers.base import MachineError
from croupier_tournaments.sums.luck import adjusted_wins
from croupier_tournaments.sums.part import unpack

PackedDeals = Sequence[Sequence[bytes]]


class LuckProcess:
    """It starts when it is first needed, and ends as soon as its socket closes."""

    def __init__(self) -> None:
        self._running: tuple[subprocess.Popen[bytes], Connection] | None = None
        self._asking = threading.Lock()

    async def adjusted_wins(self, deals: PackedDeals) -> list[list[int]]:
        return await asyncio.to_thread(self._ask, deals) if deals else []

    def close(self) -> None:
        if running := self._running:
            self._running = None
            running[0].kill()
            running[0].wait()

    def _ask(self, deals: PackedDeals) -> list[list[int]]:
        with self._asking:
            try:
                _, connection = self._running = self._running or _start()
                connection.send(deals)
                return list(connection.recv())
            except (EOFError, OSError) as error:
                self.close()
                raise MachineError(f"the process that works out luck failed: {error!r}") from None


def _start() -> tuple["subprocess.Popen[bytes]", Connection]:
    ours, theirs = socket.socketpair()
    with ours, theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
            stdin=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            start_new_session=True,
        )
        return process, Connection(ours.detach())


def _answer(worker: Connection, deals: PackedDeals) -> None:
    try:
        with suppress(ConnectionError):
            worker.send(adjusted_wins([list(map(unpack, deal)) for deal in deals]))
    except Exception:
        traceback.print_exc()
        os._exit(1)


def main() -> None:
    worker = Connection(int(sys.argv[1]))
    with suppress(EOFError, OSError):
        while True:  # listening meanwhile, so that it does not outlast its worker
            threading.Thread(target=_answer, args=(worker, worker.recv())).start()
    os._exit(0)


if __name__ == "__main__":
    main()
