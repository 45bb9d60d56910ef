"""Where tasks run."""

import os
from abc import ABC, abstractmethod
from concurrent.futures import Future, ThreadPoolExecutor
from queue import LifoQueue
from typing import Self

import psutil

from croupier_tournaments.runner.task import Logs, Report, Task, merge_logs
from croupier_tournaments.runner.worker_process import WorkerProcess

_TYPICAL_BOT = 100 << 20  # bytes
_MOST_PROCESSES = 512


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def default_max_processes() -> int:
    """As many typical bots as fit in half of the memory that is free."""
    return min(_MOST_PROCESSES, psutil.virtual_memory().available // 2 // _TYPICAL_BOT)


class Pool(ABC):
    """Use as `with`. Leaving it drops whatever is in play, and ends every bot."""

    workers: int
    max_processes: int
    """For each worker."""

    @abstractmethod
    def submit(self, task: Task) -> Future[Report]:
        """The future fails with MachineError if the task is worth another try."""

    @abstractmethod
    def finish(self) -> Logs:
        """With no task in play: stops the bots gently, and returns the last of their output."""

    @abstractmethod
    def close(self) -> None: ...

    def warm_up(self) -> None:  # noqa: B027
        """Starts what the first tasks will need, so that the caller can get ready meanwhile."""

    def resident(self, seats: int) -> int:
        """How many bots a worker keeps running. Each has a process for each seat."""
        return max(seats, self.max_processes // seats)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class LocalPool(Pool):
    """Worker processes on this machine. `max_processes` caps the bots of all of them together."""

    def __init__(self, workers: int | None = None, max_processes: int | None = None) -> None:
        self.workers = workers or cores()
        self.max_processes = (max_processes or default_max_processes()) // self.workers
        self._all = [WorkerProcess(self.max_processes) for _ in range(self.workers)]
        self._idle: LifoQueue[WorkerProcess] = LifoQueue()  # the last to work has bots running
        for worker in self._all:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(self.workers)

    def warm_up(self) -> None:
        for worker in self._all[-cores() :]:
            worker.start()

    def submit(self, task: Task) -> Future[Report]:
        return self._threads.submit(self._perform, task)

    def finish(self) -> Logs:
        logs: Logs = {}
        for more in self._threads.map(WorkerProcess.close, self._all):
            merge_logs(logs, more)
        return logs

    def close(self) -> None:
        for worker in self._all:
            worker.abandon()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._all:
            worker.close()

    def _perform(self, task: Task) -> Report:
        worker = self._idle.get()
        try:
            return worker.perform(task)
        finally:
            self._idle.put(worker)
