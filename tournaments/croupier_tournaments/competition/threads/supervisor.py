"""The threads that keep a competition going."""

from typing import Self

from croupier_server.machine import cores
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.threads.bouts import BoutsLoop
from croupier_tournaments.competition.threads.builds import BuildQueue, BuildsLoop
from croupier_tournaments.competition.threads.copies import CopiesLoop
from croupier_tournaments.competition.threads.games import GamesLoop
from croupier_tournaments.competition.threads.loop import Loop
from croupier_tournaments.competition.threads.reviews import ReviewsLoop
from croupier_tournaments.runner.pool import half_the_cores

_MOST_BUILDERS = 8
_STOP_SECONDS = 20.0


class Supervisor:
    """Use as `with`. Whatever is cut short by leaving it is done again at the next start."""

    def __init__(self, competition: Competition, workers: int | None) -> None:
        self.builds, self.games = BuildQueue(), GamesLoop(competition, workers or half_the_cores())
        builders = min(_MOST_BUILDERS, max(1, (workers or cores()) // 2))
        self._bouts = BoutsLoop(competition)
        self.copies, self.reviews = CopiesLoop(competition), ReviewsLoop(competition)
        self.loops: list[Loop] = [
            self.games,
            self._bouts,
            self.copies,
            *[self.reviews] * competition.file.reviews,
            *(BuildsLoop(competition, self.builds, n + 1) for n in range(builders)),
        ]

    @property
    def healthy(self) -> bool:
        working = all(loop.thread.is_alive() and not loop.problem for loop in self.loops)
        return working and not self.stalled

    @property
    def stalled(self) -> bool:
        return any(loop.stall for loop in self.loops)

    def __enter__(self) -> Self:
        for loop in self.loops:
            loop.thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        for loop in self.loops:
            loop.stopping.set()
        for playing in self.games, self._bouts, self.copies:
            playing.thread.join(_STOP_SECONDS)
