"""The threads that keep a competition going."""

from typing import Self

from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.threads.bouts import BoutsLoop
from croupier_tournaments.competition.threads.builds import BuildQueue, BuildsLoop
from croupier_tournaments.competition.threads.copies import CopiesLoop
from croupier_tournaments.competition.threads.games import GamesLoop
from croupier_tournaments.competition.threads.loop import Loop
from croupier_tournaments.runner.pool import cores

_MOST_BUILDERS = 8
_STOP_SECONDS = 20.0


class Supervisor:
    """Use as `with`. Whatever is cut short by leaving it is done again at the next start."""

    def __init__(self, competition: Competition, workers: int | None) -> None:
        self.workshop, self.player = BuildQueue(), GamesLoop(competition, workers)
        builders = min(_MOST_BUILDERS, max(1, (workers or cores()) // 2))
        self._bouts = BoutsLoop(competition)
        self.copies = CopiesLoop(competition)
        self.duties: list[Loop] = [
            self.player,
            self._bouts,
            self.copies,
            *(BuildsLoop(competition, self.workshop, n + 1) for n in range(builders)),
        ]

    @property
    def healthy(self) -> bool:
        working = all(duty.thread.is_alive() and not duty.problem for duty in self.duties)
        return working and not self.stalled

    @property
    def stalled(self) -> bool:
        return any(duty.stall for duty in self.duties)

    def __enter__(self) -> Self:
        for duty in self.duties:
            duty.thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        for duty in self.duties:
            duty.stopping.set()
        for playing in self.player, self._bouts, self.copies:
            playing.thread.join(_STOP_SECONDS)
