"""Plays challenges, in no more than their share of the ladder's time."""

from collections.abc import Callable
from time import monotonic

from croupier_tournaments.competition.challenges import KIND
from croupier_tournaments.competition.competition import Competition, Phase
from croupier_tournaments.competition.jobs import Job
from croupier_tournaments.competition.threads.bouts import BoutsThread
from croupier_tournaments.runner.pool import PoolFactory

SAVED_SECONDS = 30.0
"""The most unused time that challenges can save up, so that a few in a row need not wait."""


class ChallengesThread(BoutsThread):
    """A challenge has one worker, at the ladder's priority. Challenges earn `share` of the time of
    the ladder's `workers`, and while the ladder plays, the next begins only if they owe none."""

    def __init__(
        self,
        competition: Competition,
        pools: PoolFactory,
        workers: int,
        ladder_plays: Callable[[], bool],
    ) -> None:
        super().__init__("Challenges", KIND, competition, pools)
        self._workers, self._ladder_plays = workers, ladder_plays
        self._saved, self._as_of = 0.0, monotonic()

    def hold(self) -> str:
        in_final = self.competition.phase is Phase.FINAL
        return "Waiting for the final's results" if in_final else super().hold()

    def step(self) -> None:
        self._account(spent=0)
        if self._saved < 0 and self._ladder_plays():
            self.activity = "Leaving the ladder its share of the time"
        else:
            super().step()

    def run(self, job: Job) -> None:
        began, competing = monotonic(), self._ladder_plays()
        try:
            super().run(job)
        finally:
            if competing or self._ladder_plays():
                self._account(spent=monotonic() - began)

    def _account(self, spent: float) -> None:
        now, rate = monotonic(), self.competition.file.challenges.share * self._workers
        self._saved = min(SAVED_SECONDS, self._saved + rate * (now - self._as_of) - spent)
        self._as_of = now
