"""Notes the ladder's ratings now and then, for the graphs."""

import time

from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.history import add_points
from croupier_tournaments.competition.threads.base import HostThread

SECONDS_APART = 10
_SHARE = 0.01  # the most of its time that the host spends on this


class HistoryThread(HostThread):
    def __init__(self, competition: Competition) -> None:
        super().__init__("Rating graphs", competition)
        self._noted = self._progress() if competition.frozen else None

    def step(self) -> None:
        self.activity, competition = "Idle", self.competition
        began, progress = time.thread_time(), self._progress()
        if progress != self._noted:
            add_points(competition.store, competition.ladder, competition.file, time.time())
            self._noted = progress
        self.pause = max(SECONDS_APART, (time.thread_time() - began) / _SHARE)

    def _progress(self) -> object:
        """A value that changes with each new game, and when a team goes back to an earlier
        version."""
        store, ladder = self.competition.store, self.competition.ladder
        return store.stored_games(ladder), [e.id for e in store.entries(ladder) if e.counts]
