"""One Dask worker, and whether it is fit to be given games."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from distributed.comm.core import CommClosedError

from croupier.text import printable
from croupier_server.launchers.base import MachineError
from croupier_tournaments.cluster import relay
from croupier_tournaments.runner.pool import Channel

T = TypeVar("T")

log = logging.getLogger(__name__)


class Node:
    """A Dask worker, which is checked before it is used.

    A node that fails is set aside, and its channels end. It is checked again after a pause, which
    doubles at each failure until the node has played a deal.

    Other threads may read the attributes. The methods run on the background event loop.
    """

    def __init__(self, client: Any, address: str, threads: int, version: str, sandbox: bool):
        self.address, self.threads, self.machine = address, threads, address.rpartition(":")[0]
        self.usable = False
        self.fault = ""
        """Why the node last failed, or "" if it has played since or has never failed."""
        self.admissions = self.memory = 0
        self.channels: set[Channel] = set()
        self._client, self._needs = client, (version, sandbox)
        self._pause, self._failed = 1.0, asyncio.Event()
        self._tending = asyncio.create_task(self._tend())

    async def check(self) -> int:
        return await self.call(relay.check, *self._needs)

    async def call(
        self,
        function: Callable[..., Coroutine[Any, Any, T]],
        *args: object,
        timed: bool = True,
        blame: bool = True,
    ) -> T:
        """Runs a function of `relay` on the Dask worker, or raises MachineError.

        `timed` sets a timeout, because Dask itself would wait five minutes for a frozen worker.
        """
        try:
            async with asyncio.timeout(relay.PATIENCE_SECONDS if timed else None):
                results = await self._client.run(function, *args, workers=[self.address])
            return results[self.address]  # type: ignore[no-any-return]
        except TimeoutError:
            reason = "it does not answer"
        except CommClosedError:
            reason = "the connection to it was lost"
        except Exception as error:  # Dask raises many kinds when a worker or the scheduler is lost
            reason = str(error) or repr(error)
            if reason.startswith(("ModuleNotFoundError", "ImportError", "AttributeError")):
                reason = f"it needs Croupier {self._needs[0]}, with its cluster extra: {reason}"
        raise self.fail(reason) if blame else MachineError(reason)

    def fail(self, reason: str) -> MachineError:
        if not self._failed.is_set():
            if (reason := printable(reason)) != self.fault:
                log.warning("The Dask worker %s gets no games: %s", self.address, reason)
            self.usable, self.fault = False, reason
            self._failed.set()
            for channel in list(self.channels):
                channel.hang_up()
        return self.error()

    def error(self) -> MachineError:
        return MachineError(f"the Dask worker {self.address}: {self.fault}")

    def has_played(self) -> None:
        if self.usable:
            self.fault, self._pause = "", 1.0

    def leave(self) -> None:
        self._tending.cancel()
        self.fault = "it has left the cluster"
        self._failed.clear()
        self.fail(self.fault)

    async def _tend(self) -> None:
        while True:
            with suppress(MachineError):
                self.memory = await self.check()
                self.admissions += 1
                self.usable = True
            await self._failed.wait()
            await asyncio.sleep(self._pause)
            self._pause = min(2 * self._pause, relay.PATIENCE_SECONDS)
            self._failed.clear()
