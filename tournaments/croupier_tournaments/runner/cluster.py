"""A pool on a Dask cluster."""

import asyncio
import logging
import secrets
import warnings
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from croupier.errors import CroupierError, InputError, option
from croupier_server.launchers.base import MachineError
from croupier_server.program import Program
from croupier_tournaments.runner.bundle import Bundle, for_shipping
from croupier_tournaments.runner.pool import MOST_PROCESSES, Pool, memory_for_bots
from croupier_tournaments.runner.task import Logs, Report, Task, merge_logs
from croupier_tournaments.runner.worker_process import OnNews

try:
    from distributed import Client, KilledWorker

    from croupier_tournaments.runner import cluster_worker
except ImportError:
    raise InputError('a cluster needs an extra: pip install ".[cluster]"') from None

_CONNECT_SECONDS = 15
_FIRST_WORKER_SECONDS = 60


class ClusterPool(Pool):
    """Each Dask thread is one worker. `max_processes` caps the bots of all of them together."""

    def __init__(self, address: str, max_processes: int | None = None) -> None:
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        warnings.filterwarnings("ignore", "Sending large graph")  # bundles go once each
        try:
            self._client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (ValueError, TypeError) as error:
            raise InputError(f"{option('cluster')} {address}: {error}") from None
        except (OSError, RuntimeError) as error:
            raise CroupierError(f"no Dask scheduler answers at {address}: {error}") from None
        self._run = secrets.token_hex(8)
        self._bundles: dict[Program, Any] = {}
        try:
            self._check_workers(address)
            self.workers = sum(self._client.nthreads().values())
            memory = min(self._client.run(memory_for_bots).values())
            machines = len({each.rpartition(":")[0] for each in self._client.nthreads()})
            self.max_processes = (max_processes or MOST_PROCESSES * machines) // self.workers
            self.memory = None if max_processes else memory * machines // self.workers
        except BaseException:
            self._client.close()
            raise

    def submit(self, task: Task, worker: int, on_news: OnNews) -> Future[Report]:
        """Dask chooses the worker, and all the results come at the end."""
        shipped = {name: for_shipping(bot) for name, bot in task.programs.items() if bot.folder}
        outcome: Future[Report] = Future()

        def settle(done: Any) -> None:
            try:
                outcome.set_result(done.result())
            except (KilledWorker, CancelledError, OSError) as error:
                outcome.set_exception(MachineError(f"the cluster lost a task: {error}"))
            except Exception as error:
                outcome.set_exception(error)

        try:
            self.workers = max(1, sum(self._client.nthreads().values()))
            self._client.submit(
                cluster_worker.perform,
                self._run,
                replace(task, programs={**task.programs, **shipped}),
                {name: self._bundle(program) for name, program in shipped.items()},
                key=f"croupier-{task.id}{task.retries}",
            ).add_done_callback(settle)
        except Exception as error:  # a closed client raises plain Exception
            raise MachineError(f"lost the Dask scheduler: {error}") from None
        return outcome

    def finish(self) -> Logs:
        logs: Logs = {}
        with suppress(Exception):  # if the cluster is gone, so are the bots
            for more in self._client.run(_end, self._run, on_error="ignore").values():
                merge_logs(logs, more)
        return logs

    def close(self) -> None:
        self.finish()
        self._client.close()

    def _bundle(self, program: Program) -> Any:
        """As a task, which the scheduler can run again, and not as data that a worker can lose."""
        if program not in self._bundles:
            bundle = Bundle.of(program)
            key = f"bundle-{bundle.hash}"
            self._bundles[program] = self._client.submit(Bundle, *bundle, key=key)
        return self._bundles[program]

    def _check_workers(self, address: str) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
        except TimeoutError:
            raise CroupierError(f"the Dask scheduler at {address} has no workers") from None
        ours = version("croupier")
        for worker, theirs in self._client.run(version, "croupier", on_error="return").items():
            if theirs != ours:
                has = f"Croupier {theirs}" if isinstance(theirs, str) else "no Croupier"
                raise CroupierError(f"the Dask worker {worker} has {has}; it needs {ours}")


async def _end(run: str) -> Logs:
    """Dask runs this on a worker's event loop, which must not be held up."""
    return await asyncio.to_thread(cluster_worker.end, run)
