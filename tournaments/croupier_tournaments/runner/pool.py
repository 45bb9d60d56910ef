"""Where workers run. A new kind of pool says which workers there are, and how to start one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Protocol, Self

import psutil

from croupier.errors import CroupierError
from croupier_server.launchers.base import MachineError
from croupier_server.machine import cores
from croupier_tournaments.runner.child import WORKER, Child
from croupier_tournaments.runner.orders import Order, Report

MOST_PROCESSES = 512
"""The most bot processes on one machine, unless the user allows more."""

Hear = Callable[[Report | CroupierError], None]


def half_the_cores() -> int:
    """The number of workers for a large field. Each worker starts its own bot processes, and the
    bots need the other half of the cores."""
    return max(1, cores() // 2)


def memory_for_bots() -> int:
    """Two thirds of the free memory. The rest is for the workers, and for bots that grow."""
    return psutil.virtual_memory().available * 2 // 3


class Channel(Protocol):
    """The runner's connection to one worker process. A restarted worker gets a new channel."""

    def send(self, order: Order | None, /) -> None:
        """None tells the worker to end gently."""

    def hang_up(self) -> None: ...

    def wait(self) -> None:
        """Returns when the worker has ended, and all its news has been heard."""


class Pool(ABC):
    """Use as `with`. Leaving it drops whatever is in play, and ends every bot."""

    max_processes: int
    """The most bot processes that each worker may run."""
    memory: int | None
    """Bytes for each worker's bots. None if the user has said how many processes fit."""

    def __init__(self) -> None:
        self.at_work: dict[str, Channel] = {}
        self.failures = 0
        self._news: SimpleQueue[tuple[str, object, Report | CroupierError]] = SimpleQueue()
        # A token for each live channel, so that news from a replaced worker is ignored.
        self._lives: dict[str, object] = {}

    @abstractmethod
    def workers(self) -> Sequence[str]:
        """The names of the workers that can be given work now. There is always at least one."""

    @abstractmethod
    def _start(self, worker: str, hear: Hear) -> Channel:
        """Starts the worker. Any thread may pass its news to `hear`, where a MachineError means
        that the worker has ended."""

    def warm_up(self) -> None:  # noqa: B027
        """Starts what the first orders will need, so that the caller can get ready meanwhile."""

    def resident(self, seats: int, process_memory: float) -> int:
        """How many bots a worker keeps running. Each has a process for each seat."""
        fitting = int(self.memory / process_memory) if self.memory else self.max_processes
        return max(seats, min(fitting, self.max_processes) // seats)

    def send(self, worker: str, order: Order) -> None:
        self._channel(worker).send(order)

    def receive(self, patience: float = 1.0) -> Iterator[tuple[str, Report | MachineError]]:
        """Yields all the workers' news so far. It waits `patience` seconds for the first."""
        with suppress(Empty):
            while True:
                (worker, life, news), patience = self._news.get(timeout=patience), 0
                if self._lives.get(worker) is not life:
                    continue
                if isinstance(news, MachineError):
                    self.failures += 1
                    del self._lives[worker]
                    self.at_work.pop(worker).hang_up()
                elif not isinstance(news, Report):
                    raise news
                yield worker, news

    def end_workers(self, gently: bool) -> Report:
        """Ends all workers, and returns their bots' last output. A later order starts a new
        worker."""
        channels, self.at_work, self._lives, last = self.at_work, {}, {}, Report()
        for channel in channels.values():
            channel.send(None) if gently else channel.hang_up()
        try:
            for channel in channels.values():
                channel.wait()
        finally:
            for channel in channels.values():
                channel.hang_up()
        while not self._news.empty():
            if isinstance(news := self._news.get()[2], Report):
                last.merge(Report(logs=news.logs))
        return last

    def close(self) -> None:
        self.end_workers(gently=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _channel(self, worker: str) -> Channel:
        if worker not in self.at_work:
            self._lives[worker] = life = object()
            self.at_work[worker] = self._start(worker, lambda n: self._news.put((worker, life, n)))
        return self.at_work[worker]


class PoolFactory(Protocol):
    """Makes a new pool. `LocalPool` is one such factory, and explains the arguments."""

    def __call__(self, workers: int, *, background: bool) -> Pool: ...


class LocalPool(Pool):
    """Worker processes on this machine. `max_processes` caps the bots of all of them together.
    In the `background`, they leave the processor to whatever else wants it."""

    def __init__(
        self, workers: int | None = None, max_processes: int | None = None, background: bool = False
    ) -> None:
        super().__init__()
        self._names = list(map(str, range(workers or cores())))
        self.max_processes = (max_processes or MOST_PROCESSES) // len(self._names)
        self.memory = None if max_processes else memory_for_bots() // len(self._names)
        self._flags = ["--background"] * background

    def workers(self) -> Sequence[str]:
        return self._names

    def warm_up(self) -> None:
        self._channel(self._names[0])

    def _start(self, worker: str, hear: Hear) -> Channel:
        return Child(WORKER, hear, *self._flags)
