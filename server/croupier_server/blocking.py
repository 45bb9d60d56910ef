"""Runs asynchronous work for blocking callers, from any thread."""

import asyncio
import sys
import threading
from collections.abc import AsyncGenerator, Callable, Coroutine, Iterator
from concurrent.futures import Future
from contextlib import aclosing
from functools import cache
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")

_lock = threading.Lock()


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """One loop for all callers: grpc.aio passes events between loops, and fails on a closed one."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="croupier-background", daemon=True).start()
    return loop


def submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    with _lock:
        return asyncio.run_coroutine_threadsafe(work, _loop())


def complete(work: Coroutine[Any, Any, T]) -> T:
    """Unlike `run`, this lets the work go on to its end if the caller is interrupted."""
    return submit(work).result()


def call(function: Callable[[], T]) -> T:
    """Calls `function` on the background event loop, for objects that may be used only there."""

    async def work() -> T:
        return function()

    return complete(work())


def iterate(source: AsyncGenerator[T, None]) -> Iterator[T]:
    """Yields the items of `source`, which runs ahead of the caller on the background event loop.

    If the caller stops iterating early, `source` is cancelled and awaited.
    """
    items: SimpleQueue[tuple[T] | None] = SimpleQueue()
    ended = threading.Event()

    async def drain() -> None:
        async with aclosing(source):
            async for item in source:
                items.put((item,))

    def end(_: object) -> None:
        items.put(None)
        ended.set()

    def start() -> asyncio.Task[None]:
        task = asyncio.create_task(drain())
        task.add_done_callback(end)
        return task

    task = call(start)
    try:
        while entry := items.get():
            yield entry[0]
        task.result()
    finally:
        if not sys.is_finalizing():  # At interpreter exit, the loop's thread has already stopped.
            task.get_loop().call_soon_threadsafe(task.cancel)
            ended.wait()


def run(work: Coroutine[Any, Any, T]) -> T:
    """If the caller is interrupted, the work is cancelled and awaited."""

    async def once() -> AsyncGenerator[T, None]:
        yield await work

    [result] = iterate(once())
    return result
