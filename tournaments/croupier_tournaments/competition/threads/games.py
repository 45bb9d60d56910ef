"""Plays what the competition's phase calls for: the ladder, or the final."""

import time
from contextlib import nullcontext

from croupier.errors import CroupierError
from croupier.text import printable
from croupier_tournaments.competition.competition import Competition, Phase
from croupier_tournaments.competition.final import play_final
from croupier_tournaments.competition.ladder import Ladder
from croupier_tournaments.competition.threads.base import (
    POLL_SECONDS,
    HostThread,
    StepAbandoned,
    log,
)
from croupier_tournaments.competition.threads.lobby import LobbyThread
from croupier_tournaments.runner.loop import Wait
from croupier_tournaments.runner.pool import PoolFactory
from croupier_tournaments.tournament.observer import Observer


class GamesThread(HostThread, Observer):
    """Each step plays on a new pool, so that deals that were cut short meet fresh bots."""

    def __init__(
        self,
        competition: Competition,
        pools: PoolFactory,
        workers: int,
        lobby: LobbyThread | None = None,
    ) -> None:
        super().__init__("Games", competition)
        self._pools, self._workers, self._field_changes = pools, workers, 0
        self._lobby = lobby
        self.ladder: Ladder | None = None
        """The ladder that is being played, or that waits for new versions."""
        self.final_progress: tuple[int, int, float | None] | None = None
        """The final's games so far and in all, and the seconds left if its budget is in hours."""

    def hold(self) -> str:
        competition = self.competition
        if competition.final_played or competition.paused:
            return "Done" if competition.final_played else "Paused"
        if competition.phase is not Phase.CLOSING or time.time() < competition.deadline.last():
            return ""
        if competition.final_waits_for == "organiser":
            return "Waiting for the organiser to start the final"
        if not competition.file.hold_final:
            competition.freeze()
        return "Waiting for the last uploads to be built"

    def step(self) -> None:
        self._play_final() if self.competition.frozen else self._play_ladder()

    def _play_ladder(self) -> None:
        competition = self.competition
        self.activity = "Preparing the ladder's bots, and building any that the cache lacks"
        self.final_progress = None
        with self._pools(self._workers, background=True) as pool:
            self.ladder = ladder = Ladder(competition, pool, self.note)
            for games in ladder.play():
                self.activity = "Playing the ladder"
                if games:
                    self.progressed()
                self.problem, self.wait = "\n".join(ladder.problems), ladder.loop.wait()
                self.checkpoint()
                if competition.frozen:
                    return
        if ladder.problems:
            raise CroupierError("\n".join(ladder.problems))
        self.activity, self.problem, self.wait = "Waiting for new versions", "", None
        while ladder.field_changes == competition.field_changes and not competition.frozen:
            self.stopping.wait(POLL_SECONDS)
            self.checkpoint()

    def _play_final(self) -> None:
        self.activity, self._field_changes = "Playing the final", self.competition.field_changes
        self.ladder, remote = None, self._lobby.for_final(self) if self._lobby else nullcontext()
        with remote as guests, self._pools(self._workers, background=True) as pool:
            play_final(self.competition, pool, self, guests)
        self.competition.end_final(self._field_changes)
        self.progressed()

    def note(self, text: str) -> None:
        log.warning("%s", printable(text))

    def progress(
        self,
        stage: str,
        done: int,
        total: int,
        under_way: float = 0.0,
        seconds_left: float | None = None,
    ) -> None:
        if self.final_progress and done > self.final_progress[0]:
            self.progressed()
        self.final_progress = done, total, seconds_left
        self.competition.result_changes += 1

    def waiting(self, wait: Wait | None) -> None:
        self.wait = wait
        self.checkpoint()
        if self._field_changes != self.competition.field_changes:
            raise StepAbandoned
