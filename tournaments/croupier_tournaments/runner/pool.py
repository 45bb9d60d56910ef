"""Where tasks run."""

import os
from abc import ABC, abstractmethod
from concurrent.futures import Future
from typing import Self

import psutil

from croupier_tournaments.runner.task import Logs, Report, Task, merge_logs
from croupier_tournaments.runner.worker_process import OnNews, WorkerProcess

MOST_PROCESSES = 512
"""Of bots on one machine, unless the user allows more."""
_NICENESS = 5


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def half_the_cores() -> int:
    """Workers for many bots: each starts processes of its own, and bots use half of the time."""
    return max(1, cores() // 2)


def memory_for_bots() -> int:
    """Two thirds of what is free: the rest is for the workers, and for bots that grow."""
    return psutil.virtual_memory().available * 2 // 3


class Pool(ABC):
    """Use as `with`. Leaving it drops whatever is in play, and ends every bot."""

    workers: int
    max_processes: int
    """For each worker."""
    memory: int | None
    """Bytes for each worker's bots. None if the user has said how many processes fit."""

    @abstractmethod
    def submit(self, task: Task, worker: int, on_news: OnNews) -> Future[Report]:
        """`on_news` may get some of the results early, in any thread. The future has the rest, or
        fails with MachineError if they are worth another try."""

    @abstractmethod
    def finish(self) -> Logs:
        """With no task in play: stops the bots gently, and returns the last of their output."""

    @abstractmethod
    def close(self) -> None: ...

    def warm_up(self) -> None:  # noqa: B027
        """Starts what the first tasks will need, so that the caller can get ready meanwhile."""

    def resident(self, seats: int, process_memory: float) -> int:
        """How many bots a worker keeps running. Each has a process for each seat."""
        fitting = int(self.memory / process_memory) if self.memory else self.max_processes
        return max(seats, min(fitting, self.max_processes) // seats)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class LocalPool(Pool):
    """Worker processes on this machine. `max_processes` caps the bots of all of them together.
    In the `background`, they leave the processor to whatever else wants it."""

    def __init__(
        self, workers: int | None = None, max_processes: int | None = None, background: bool = False
    ) -> None:
        self.workers = workers or cores()
        self.max_processes = (max_processes or MOST_PROCESSES) // self.workers
        self.memory = None if max_processes else memory_for_bots() // self.workers
        self._all = [WorkerProcess(_NICENESS * background) for _ in range(self.workers)]

    def warm_up(self) -> None:
        for worker in self._all[: cores()]:
            worker.start()

    def submit(self, task: Task, worker: int, on_news: OnNews) -> Future[Report]:
        return self._all[worker].submit(task, on_news)

    def finish(self) -> Logs:
        for worker in self._all:
            worker.finish()
        logs: Logs = {}
        for worker in self._all:
            merge_logs(logs, worker.wait())
        return logs

    def close(self) -> None:
        for worker in self._all:
            worker.abandon()
        for worker in self._all:
            worker.wait()
