"""A worker process. It takes tasks from a socket, and ends as soon as that closes."""

import asyncio
import gc
import os
import shutil
import signal
import sys
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection

from croupier.errors import CroupierError
from croupier_server.referee.referee import Referee
from croupier_tournaments.runner.task import Report, Task
from croupier_tournaments.runner.worker import Worker

_CLEAN_UP_SECONDS = 10


async def _serve(runner: Connection) -> None:
    """Answers a Task with (its id, a Report or an error, whether that is the last answer), and
    None with the bots' last output."""
    loop, serving = asyncio.get_running_loop(), asyncio.current_task()
    assert serving
    orders: asyncio.Queue[Task | None] = asyncio.Queue()

    def listen() -> None:
        with suppress(EOFError, OSError):
            while True:
                loop.call_soon_threadsafe(orders.put_nowait, runner.recv())
        with suppress(RuntimeError):  # the loop has ended already
            loop.call_soon_threadsafe(serving.cancel)
        time.sleep(_CLEAN_UP_SECONDS)
        shutil.rmtree(referee.sockets, ignore_errors=True)
        os._exit(1)

    async def perform(task: Task) -> None:
        answer: Report | CroupierError
        try:
            answer = await worker.perform(task, lambda news: runner.send((task.id, news, False)))
        except CroupierError as error:
            answer = error
        runner.send((task.id, answer, True))

    loop.add_signal_handler(signal.SIGTERM, serving.cancel)
    async with Referee() as referee:
        threading.Thread(target=listen, daemon=True).start()
        runner.send(referee.sockets)
        worker = Worker(referee)
        async with asyncio.TaskGroup() as tasks:
            while task := await orders.get():
                tasks.create_task(perform(task))
        runner.send(await worker.close())


def main() -> None:
    os.nice(int(sys.argv[2]))
    # Open games are many objects and no garbage. Looking through them less often saves a fifth.
    gc.freeze()
    gc.set_threshold(200_000, 2, 2)
    try:
        asyncio.run(_serve(Connection(int(sys.argv[1]))))
    except* (asyncio.CancelledError, ConnectionError):
        pass
    os._exit(0)  # gRPC's threads can hold up the interpreter's own exit


if __name__ == "__main__":
    main()
