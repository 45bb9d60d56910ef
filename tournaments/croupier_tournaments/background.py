"""Runs asynchronous work for blocking callers, from any thread."""

import asyncio
import threading
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from functools import cache
from queue import SimpleQueue
from typing import TypeVar

T = TypeVar("T")

_lock = threading.Lock()


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """One for all callers: grpc.aio hands events between loops, and fails if one has closed."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="croupier-background", daemon=True).start()
    return loop


def iterate(source: AsyncGenerator[T, None]) -> Iterator[T]:
    """The source runs ahead of the caller. One that is dropped early is cancelled and awaited."""
    items: SimpleQueue[tuple[T] | None] = SimpleQueue()
    ended = threading.Event()

    async def drain() -> None:
        async with aclosing(source):
            async for item in source:
                items.put((item,))

    def end(_: object) -> None:
        items.put(None)
        ended.set()

    async def start() -> asyncio.Task[None]:
        task = asyncio.create_task(drain())
        task.add_done_callback(end)
        return task

    with _lock:
        loop = _loop()
    task = asyncio.run_coroutine_threadsafe(start(), loop).result()
    try:
        while entry := items.get():
            yield entry[0]
        task.result()
    finally:
        loop.call_soon_threadsafe(task.cancel)
        ended.wait()
