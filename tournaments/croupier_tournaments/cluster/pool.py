"""A pool on a Dask cluster. Each Dask thread stands for one worker process on its machine."""

import time
from collections.abc import Sequence
from itertools import groupby

from croupier_server.launchers.base import MachineError
from croupier_tournaments.cluster.channel import NodeChannel
from croupier_tournaments.cluster.connection import Cluster
from croupier_tournaments.cluster.node import Node
from croupier_tournaments.cluster.relay import PATIENCE_SECONDS
from croupier_tournaments.runner.pool import MOST_PROCESSES, Channel, Hear, Pool


class ClusterPool(Pool):
    """Runs up to `most` workers, on the least busy machines.

    While no worker can play, making the pool or asking for its workers waits a moment, and then
    raises MachineError. An outage therefore uses up no milestone's time, and no final's.
    """

    _patience = PATIENCE_SECONDS / 4

    def __init__(self, cluster: Cluster, most: int | None = None, background: bool = False) -> None:
        super().__init__()
        self._cluster, self._most, self._background = cluster, most, background
        self._nodes: dict[str, Node] = {}
        self._failing_since: float | None = None
        self.workers()

    def workers(self) -> Sequence[str]:
        usable = self._usable_nodes()
        # A node that recovers gets new worker names, because the play loop gives up on a name that
        # keeps failing, and one bad machine must not stop the others.
        offered = {
            f"{node.address} {node.admissions} {thread}": node
            for node in usable
            for thread in range(node.threads)
        }
        load = {name: len(node.channels) / node.threads for name, node in offered.items()}
        chosen = sorted(offered, key=lambda name: (name not in self.at_work, load[name]))
        self._nodes = {name: offered[name] for name in sorted(chosen[: self._most])}
        self._share(usable)
        return list(self._nodes)

    def _usable_nodes(self) -> list[Node]:
        while True:
            if self._has_hope():
                self._failing_since = None
            elif self._failing_since is None:
                self._failing_since = time.monotonic()
            if usable := [node for node in self._cluster.nodes if node.usable]:
                return usable
            if self._failing_since and time.monotonic() > self._failing_since + self._patience:
                raise MachineError("\n".join([self._cluster.outage, *self._cluster.faults]))
            time.sleep(0.05)

    def _has_hope(self) -> bool:
        """Whether any node is free of faults. Playing clears a fault; passing a check does not."""
        return any(not node.fault for node in self._cluster.nodes)

    def _share(self, nodes: Sequence[Node]) -> None:
        """Gives every worker the lowest per-thread memory and process limits of any machine."""
        machines = [list(its) for _, its in groupby(nodes, lambda node: node.machine)]
        sizes = [(max(n.memory for n in its), sum(n.threads for n in its)) for its in machines]
        self.memory = min(memory // threads for memory, threads in sizes)
        self.max_processes = min(MOST_PROCESSES // threads for _, threads in sizes)

    def _start(self, worker: str, hear: Hear) -> Channel:
        return NodeChannel(self._cluster, self._nodes[worker], hear, self._background)


class WholeClusterPool(ClusterPool):
    """The pool of one command, with a connection of its own. It waits without limit while the
    scheduler answers but has no workers. `max_processes` caps the bots of all workers together."""

    _patience = PATIENCE_SECONDS

    def __init__(self, address: str, max_processes: int | None = None) -> None:
        self._cap, cluster = max_processes, Cluster(address)
        try:
            super().__init__(cluster)
        except BaseException:
            cluster.close()
            raise

    def close(self) -> None:
        with self._cluster:
            super().close()

    def _has_hope(self) -> bool:
        return super()._has_hope() or not (self._cluster.lost or self._cluster.nodes)

    def _share(self, nodes: Sequence[Node]) -> None:
        super()._share(nodes)
        if self._cap:
            self.max_processes, self.memory = self._cap // len(self._nodes), None
