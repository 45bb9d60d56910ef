"""Gives the host its pools on a cluster, and tells the site how the cluster is."""

from croupier_tournaments.cluster.connection import Cluster
from croupier_tournaments.cluster.pool import ClusterPool
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.threads.base import POLL_SECONDS, HostThread
from croupier_tournaments.runner.pool import Pool


class ClusterThread(HostThread):
    def __init__(self, competition: Competition, cluster: Cluster) -> None:
        super().__init__("Cluster", competition)
        self._cluster = cluster

    def pool(self, workers: int, *, background: bool) -> Pool:
        """The ladder or the final, which plays in the background, gets every Dask thread."""
        return ClusterPool(self._cluster, None if background else workers, background)

    def step(self) -> None:
        while not self.stopping.wait(POLL_SECONDS):
            nodes, self.problem = self._cluster.nodes, self._cluster.outage
            self.competition.cluster_lost = bool(self.problem)
            if threads := sum(node.threads for node in nodes if node.usable):
                self.competition.cores = threads
            self.activity = f"Workers that can play: {sum(n.usable for n in nodes)} of {len(nodes)}"
            self.warnings = self._cluster.faults
