"""A worker process. It takes orders from a socket, and ends as soon as that closes."""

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
from pathlib import Path

from croupier_server.referee.referee import Referee
from croupier_tournaments.runner.worker import Worker

_CLEAN_UP_SECONDS = 10
_NICENESS = 5


async def _serve(runner: Connection) -> None:
    loop, serving = asyncio.get_running_loop(), asyncio.current_task()
    assert serving

    def listen() -> None:
        with suppress(EOFError, OSError, RuntimeError):  # RuntimeError: the loop has ended already.
            while True:
                loop.call_soon_threadsafe(worker.orders.put_nowait, runner.recv())
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(serving.cancel)
        time.sleep(_CLEAN_UP_SECONDS)
        shutil.rmtree(referee.sockets, ignore_errors=True)
        os._exit(1)

    loop.add_signal_handler(signal.SIGTERM, serving.cancel)
    async with Referee() as referee:
        worker = Worker(referee, runner.send)
        threading.Thread(target=listen, daemon=True).start()
        runner.send(referee.sockets)
        await worker.serve()


def main() -> None:
    if "--background" in sys.argv:
        os.nice(_NICENESS)
        with suppress(OSError):  # Linux may share the cores by session, and a worker has its own.
            Path("/proc/self/autogroup").write_text(str(_NICENESS))
    # Open games are many objects and no garbage. Looking through them less often saves a fifth.
    gc.freeze()
    gc.set_threshold(200_000, 2, 2)
    with suppress(asyncio.CancelledError, ConnectionError):
        asyncio.run(_serve(Connection(int(sys.argv[1]))))
    os._exit(0)  # gRPC's threads can hold up the interpreter's own exit


if __name__ == "__main__":
    main()
