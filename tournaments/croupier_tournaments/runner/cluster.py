"""A pool on a Dask cluster. Each Dask thread stands for one worker process on its machine."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from importlib.metadata import version
from queue import SimpleQueue
from typing import Any

from croupier.errors import CroupierError, InputError, option
from croupier_server.launchers.base import MachineError
from croupier_server.program import Program
from croupier_tournaments.runner.bundle import Bundle, for_shipping
from croupier_tournaments.runner.orders import Order
from croupier_tournaments.runner.pool import MOST_PROCESSES, Channel, Hear, Pool, memory_for_bots

try:
    from distributed import Client

    from croupier_tournaments.runner import cluster_worker
except ImportError:
    raise InputError('a cluster needs an extra: pip install ".[cluster]"') from None


class ClusterPool(Pool):
    """`max_processes` caps the bots of all the workers together."""

    def __init__(self, address: str, max_processes: int | None = None) -> None:
        super().__init__()
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        patience = cluster_worker.PATIENCE_SECONDS
        try:
            self._client: Any = Client(address, timeout=patience, set_as_default=False)
        except (ValueError, TypeError) as error:
            raise InputError(f"{option('cluster')} {address}: {error}") from None
        except (OSError, RuntimeError) as error:
            raise CroupierError(f"no Dask scheduler answers at {address}: {error}") from None
        self._bundle_of, self._listed = cache(Bundle.of), 0.0
        self._names: list[str] = []
        try:
            self._check_workers(address, 3 * patience)
            memory, workers = min(self._client.run(memory_for_bots).values()), len(self.workers())
            machines = len({each.rpartition(":")[0] for each in self.workers()})
            self.max_processes = (max_processes or MOST_PROCESSES * machines) // workers
            self.memory = None if max_processes else memory * machines // workers
        except BaseException:
            self._client.close()
            raise

    def workers(self) -> Sequence[str]:
        if self.failures or time.monotonic() > self._listed + 1:
            try:
                threads = sorted(self._client.nthreads().items())
            except Exception as error:  # a closed client raises plain Exception
                raise MachineError(f"lost the Dask scheduler: {error}") from None
            self._names = [f"{address} {n}" for address, count in threads for n in range(count)]
            self._listed = time.monotonic()
            for gone in self.at_work.keys() - self._names:
                self.at_work[gone].hang_up()
        return self._names

    def close(self) -> None:
        super().close()
        self._client.close()

    def _start(self, worker: str, hear: Hear) -> Channel:
        return _DaskChannel(self._client, worker.split()[0], hear, self._bundle_of)

    def _check_workers(self, address: str, patience: float) -> None:
        try:
            self._client.wait_for_workers(1, timeout=patience)
        except TimeoutError:
            raise CroupierError(f"the Dask scheduler at {address} has no workers") from None
        ours = version("croupier")
        for worker, theirs in self._client.run(version, "croupier", on_error="return").items():
            if theirs != ours:
                has = f"Croupier {theirs}" if isinstance(theirs, str) else "no Croupier"
                raise CroupierError(f"the Dask worker {worker} has {has}; it needs {ours}")


class _DaskChannel:
    """One thread sends the orders in turn, and another fetches the news as it comes."""

    def __init__(
        self, client: Any, address: str, hear: Hear, bundle_of: Callable[[Program], Bundle]
    ) -> None:
        self._client, self._address, self._hear = client, address, hear
        self._id, self._bundle_of, self._ended = secrets.token_hex(8), bundle_of, threading.Event()
        self._shipped: set[str] = set()
        self._calls: SimpleQueue[Callable[[], object] | None] = SimpleQueue()
        self._calls.put(lambda: self._call(cluster_worker.start))
        self._calls.put(
            threading.Thread(target=self._guarded, args=[self._fetch], daemon=True).start
        )
        threading.Thread(target=self._guarded, args=[self._make_calls], daemon=True).start()

    def send(self, order: Order | None) -> None:
        hashes = {}
        if order:
            local = {bot: for_shipping(each) for bot, each in order.programs.items() if each.folder}
            order = replace(order, programs={**order.programs, **local})
            for bot, program in local.items():
                hashes[bot] = (bundle := self._bundle_of(program)).hash
                if bundle.hash not in self._shipped:
                    self._shipped.add(bundle.hash)
                    self._calls.put(partial(self._ship, bundle))
        self._calls.put(lambda: self._call(cluster_worker.send, order, hashes))

    def hang_up(self) -> None:
        self._calls.put(lambda: self._call(cluster_worker.hang_up))
        self._hear(MachineError(f"the cluster lost its worker {self._address}"))

    def wait(self) -> None:
        self._ended.wait(cluster_worker.PATIENCE_SECONDS)

    def _ship(self, bundle: Bundle) -> None:
        if not self._call(cluster_worker.has, bundle.hash):
            self._call(cluster_worker.unpack, bundle)

    def _call(self, function: Callable[..., Any], *args: object) -> Any:
        return self._client.run(function, self._id, *args, workers=[self._address])[self._address]

    def _make_calls(self) -> None:
        for call in iter(self._calls.get, None):
            call()

    def _fetch(self) -> None:
        while True:
            for news in self._call(cluster_worker.fetch):
                if isinstance(news, MachineError):
                    raise news
                self._hear(news)

    def _guarded(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:  # Dask raises many kinds when a worker or the scheduler is lost
            self._hear(MachineError(f"on the Dask worker {self._address}: {error}"))
        self._calls.put(None)
        self._ended.set()
