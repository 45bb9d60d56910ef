"""A worker's helper process, which computes luck so that this holds up no game."""

import asyncio
import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection

from croupier_tournaments.runner.child import Child
from croupier_tournaments.sums.luck import adjusted_wins
from croupier_tournaments.sums.part import unpack

GAMES_AT_ONCE = 256
"""Games in one request: enough to repay its fixed cost, and few enough to take only seconds."""


class LuckHelper:
    """The worker's end of the helper process, which starts when it is first needed."""

    def __init__(self) -> None:
        self._child: Child | None = None
        self._asking = asyncio.Lock()
        self._answers: asyncio.Queue[list[list[int]] | Exception] = asyncio.Queue()

    async def adjusted_wins(self, deals: Sequence[Sequence[bytes]]) -> list[list[int]]:
        loop = asyncio.get_running_loop()

        def hear(answer: list[list[int]] | Exception) -> None:
            with suppress(RuntimeError):  # the worker has ended
                loop.call_soon_threadsafe(self._answers.put_nowait, answer)

        async with self._asking:
            self._child = self._child or Child(__name__, hear)
            await asyncio.to_thread(self._child.send, deals)
            if isinstance(answer := await self._answers.get(), Exception):
                raise answer
            return answer

    def close(self) -> None:
        if self._child:
            self._child.hang_up()
            self._child.wait()


def main() -> None:
    def answer(deals: Sequence[Sequence[bytes]]) -> None:
        with suppress(ConnectionError):
            worker.send(adjusted_wins([list(map(unpack, deal)) for deal in deals]))

    def fail(failure: threading.ExceptHookArgs) -> None:
        threading.__excepthook__(failure)
        os._exit(1)

    worker, threading.excepthook = Connection(int(sys.argv[1])), fail
    with suppress(EOFError, OSError):
        # Listening goes on during the work, so the helper ends as soon as its worker does.
        while True:
            threading.Thread(target=answer, args=[worker.recv()]).start()
    os._exit(0)


if __name__ == "__main__":
    main()
