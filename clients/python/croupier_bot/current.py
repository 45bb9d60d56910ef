"""The move that this process is working on: its note, and the time charged to it.

A process makes one move at a time, so none of this is kept in the bots, which authors may copy.
"""

import os
from time import perf_counter, process_time


def _cpu_seconds() -> float:
    times = os.times()
    return process_time() + times.children_user + times.children_system


class _Current:
    def __init__(self) -> None:
        self.note: object = None
        self.timed = False
        """Whether the bot has asked for the time. Until then, only replies restart the count."""
        self.start(by_wall=False)

    def start(self, by_wall: bool) -> None:
        """The referee charges a remote bot wall time, and one that it launched CPU time."""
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
