"""Plays what the competition's phase calls for: the ladder, or the final."""

import time
from contextlib import suppress

from croupier.text import printable
from croupier_tournaments.competition.competition import Competition, Phase
from croupier_tournaments.competition.final import play_final
from croupier_tournaments.competition.ladder import Ladder
from croupier_tournaments.competition.threads.loop import Loop, log
from croupier_tournaments.runner.loop import Wait
from croupier_tournaments.runner.pool import LocalPool
from croupier_tournaments.tournament.observer import Observer

_REST_SECONDS = 60.0  # then it looks again, in case a version that could not be built now can


class _InterruptedError(Exception):
    pass


class GamesLoop(Loop, Observer):
    """Each stretch of play has a pool of its own, so that interrupted deals meet fresh bots."""

    name = "Games"

    def __init__(self, competition: Competition, workers: int) -> None:
        super().__init__()
        self._competition, self._workers = competition, workers
        self._field_changes: int | None = None
        self._rest_until = 0.0
        self.final_progress: tuple[int, int] | None = None
        """Games played, and in all."""

    def step(self) -> None:
        competition = self._competition
        if competition.final_played:
            self.activity = "Done"
        elif competition.paused:
            self.activity, self._rest_until = "Paused", 0.0
        elif competition.frozen:
            self._play_final()
        elif not self._ladder_is_open():
            self.activity, self._rest_until = "Waiting for the last uploads to be built", 0.0
            self.recovered()
            if competition.final_waits_for == "organiser":
                self.activity = "Waiting for the organiser to start the final"
            elif not competition.file.hold_final:
                competition.freeze()
        elif self._field_changes != competition.field_changes or time.time() > self._rest_until:
            self._play_ladder()

    def _ladder_is_open(self) -> bool:
        """For as long as any team may still upload."""
        competition = self._competition
        return competition.phase is Phase.OPEN or time.time() < competition.deadline.last()

    def _play_ladder(self) -> None:
        self.activity, self._rest_until = "Playing the ladder", 0.0
        with LocalPool(self._workers, background=True) as pool:
            ladder = Ladder(self._competition, pool, self.note)
            for games in ladder.play():
                if games:
                    self.progressed()
                self.problem, self.wait = "\n".join(ladder.problems), ladder.loop.wait()
                if self._must_stop() or not self._ladder_is_open():
                    return
        self.activity, self.problem = "Waiting for new versions", "\n".join(ladder.problems)
        self._field_changes, self._rest_until = ladder.field_changes, time.time() + _REST_SECONDS

    def _play_final(self) -> None:
        self.activity = "Playing the final"
        self._field_changes = changes = self._competition.field_changes
        with suppress(_InterruptedError):
            with LocalPool(self._workers, background=True) as pool:
                play_final(self._competition, pool, self)
            self._competition.end_final(changes)
            self.progressed()

    def note(self, text: str) -> None:
        log.warning("%s", printable(text))

    def progress(self, stage: str, done: int, total: int) -> None:
        if self.final_progress and done > self.final_progress[0]:
            self.progressed()
        self.final_progress = done, total
        self._competition.result_changes += 1

    def waiting(self, wait: Wait | None) -> None:
        self.wait = wait
        if self._must_stop() or self._field_changes != self._competition.field_changes:
            raise _InterruptedError

    def _must_stop(self) -> bool:
        return self.stopping.is_set() or self._competition.paused
