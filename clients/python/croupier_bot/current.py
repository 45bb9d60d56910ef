"""The move that this process is working on: its note, and the time charged to it.

None of this is stored on a `Bot` object, because authors may copy their bots.
"""

import os
from contextvars import ContextVar
from functools import cache
from time import perf_counter, process_time
from types import CoroutineType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import asyncio


def _cpu_seconds() -> float:
    times = os.times()
    return process_time() + times.children_user + times.children_system


class Noted:
    note: object = None


class _Current(Noted):
    def __init__(self) -> None:
        self.note = None
        self.timed = False
        """Whether the bot has called `elapsed`. Until then, timing restarts only at replies."""
        self.start(by_wall=False)

    def start(self, by_wall: bool) -> None:
        """A remote bot and one with a `concurrency` are charged wall time, and others CPU time."""
        self.by_wall = by_wall
        self._read = perf_counter if by_wall else _cpu_seconds
        self.restart()

    def take_note(self) -> object:
        note, self.note = self.note, None
        return note

    def restart(self) -> None:
        self._since = self._read()

    def elapsed(self) -> float:
        self.timed = True
        return self._read() - self._since


current = _Current()
own_move: ContextVar[Noted] = ContextVar("own_move", default=current)
"""Where `Bot.note` writes. Concurrent moves each get a `Noted` of their own."""


@cache
def event_loop() -> "asyncio.AbstractEventLoop":
    """The process's only event loop, so that a client opened in `setup` still works in `act`."""
    import asyncio

    asyncio.set_event_loop(loop := asyncio.new_event_loop())
    return loop


def finished(value: object) -> object:
    """The result of a bot's method. If the method is `async`, this runs it to its end."""
    return event_loop().run_until_complete(value) if isinstance(value, CoroutineType) else value
