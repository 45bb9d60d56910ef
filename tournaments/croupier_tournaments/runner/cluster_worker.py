"""What runs inside a Dask worker: it passes tasks to worker processes, as a local pool does."""

import threading
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from distributed import get_worker

from croupier_server.launchers.base import MachineError
from croupier_tournaments.runner.bundle import Bundle, relocated
from croupier_tournaments.runner.task import Logs, Report, Task, merge_logs
from croupier_tournaments.runner.worker_process import WorkerProcess

IDLE_SECONDS = 20
"""A runner that was killed says no goodbye, so its bots are ended after this long without work."""

_lock = threading.Lock()
_busy: defaultdict[str, list[WorkerProcess]] = defaultdict(list)  # by run
_idle: defaultdict[str, dict[WorkerProcess, threading.Timer]] = defaultdict(dict)


def perform(run: str, task: Task, bundles: Mapping[str, Bundle]) -> Report:
    """`bundles` is by bot name."""
    shelf = Path(get_worker().local_directory, "bots").absolute()
    try:
        moved = {n: relocated(task.programs[n], each.unpack(shelf)) for n, each in bundles.items()}
    except OSError as error:
        raise MachineError(f"a worker cannot unpack a bot's files: {error}") from None
    with _lock:
        if _idle[run]:
            worker, timer = _idle[run].popitem()
            timer.cancel()
        else:
            worker = WorkerProcess()
        _busy[run].append(worker)
    try:
        report = Report()
        here = replace(task, programs={**task.programs, **moved})
        report.merge(worker.submit(here, report.merge).result())
        return report
    finally:
        with _lock:
            _busy[run].remove(worker)
            _idle[run][worker] = timer = threading.Timer(IDLE_SECONDS, _retire, (run, worker))
            timer.daemon = True
            timer.start()


def end(run: str) -> Logs:
    """Drops the run's tasks and ends its bots. Returns the last of their output."""
    with _lock:
        idle = _idle.pop(run, {})
        for worker in _busy[run]:
            worker.abandon()
    logs: Logs = {}
    for worker, timer in idle.items():
        timer.cancel()
        worker.finish()
        merge_logs(logs, worker.wait())
    return logs


def _retire(run: str, worker: WorkerProcess) -> None:
    with _lock:
        still_idle = _idle[run].pop(worker, None)
    if still_idle:
        worker.finish()
        worker.wait()
