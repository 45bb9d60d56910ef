"""The threads that keep a competition going."""

from typing import Self

from croupier_server.machine import cores
from croupier_server.transport.listen import Endpoint
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.storage import DROP
from croupier_tournaments.competition.threads.base import PATIENCE_SECONDS, HostThread
from croupier_tournaments.competition.threads.bouts import BoutsThread
from croupier_tournaments.competition.threads.builds import BuildsThread
from croupier_tournaments.competition.threads.challenges import ChallengesThread
from croupier_tournaments.competition.threads.copies import CopiesThread
from croupier_tournaments.competition.threads.games import GamesThread
from croupier_tournaments.competition.threads.hand_games import HandGamesThread
from croupier_tournaments.competition.threads.history import HistoryThread
from croupier_tournaments.competition.threads.lobby import LobbyThread
from croupier_tournaments.competition.threads.remote_games import RemoteGamesThread
from croupier_tournaments.competition.threads.reviews import ReviewsThread
from croupier_tournaments.competition.threads.storage import StorageThread
from croupier_tournaments.runner.pool import LocalPool, PoolFactory, half_the_cores


class Supervisor:
    """Use as `with`. Work that is cut short by leaving it goes on at the next start.

    Remote bots dial in at `remote`, and their tables are played in this process. Every other game
    is played on a pool from `pools`. To add a kind of job, add its JobThread to `threads`.
    """

    def __init__(
        self,
        competition: Competition,
        workers: int | None,
        pools: PoolFactory = LocalPool,
        remote: Endpoint | None = None,
    ) -> None:
        numbers = range(1, max(1, (workers or cores()) // 2) + 1)
        self.builders = [BuildsThread(f"Builder {n}", "build", competition) for n in numbers]
        allowed, workers = competition.file.remote.allowed, workers or half_the_cores()
        self.lobby = lobby = LobbyThread(competition, remote or Endpoint()) if allowed else None
        self.games = games = GamesThread(competition, pools, workers, lobby)
        self.copies = CopiesThread("Copies", "copies", competition)
        self.reviews = ReviewsThread("Reviews", "review", competition)
        self.hand_games = HandGamesThread(competition)
        self.threads: list[HostThread] = [
            self.games,
            BoutsThread("Trials", "trial", competition, pools),
            BoutsThread("Milestones", "milestone", competition, pools),
            ChallengesThread(competition, pools, workers, lambda: games.wait is not None),
            *([lobby, RemoteGamesThread(competition, lobby, games)] if lobby else []),
            self.copies,
            HistoryThread(competition),
            StorageThread("Storage", DROP, competition),
            self.hand_games,
            *[self.reviews] * competition.file.reviews,
            *self.builders,
        ]

    @property
    def sandbox(self) -> dict[str, dict[str, str]]:
        """For each language that has an image, the versions of its tools and libraries."""
        return self.builders[0].contents or {}

    @property
    def healthy(self) -> bool:
        return all(
            each.thread.is_alive() and not (each.problem or each.stall) for each in self.threads
        )

    @property
    def stalled(self) -> bool:
        return any(each.stall for each in self.threads)

    def __enter__(self) -> Self:
        if self.lobby:
            self.lobby.open()
        for each in self.threads:
            each.thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        for each in self.threads:
            each.stopping.set()
        for each in self.threads:
            if each not in (self.reviews, *self.builders):  # These cannot stop in mid-job.
                each.thread.join(PATIENCE_SECONDS)
        if self.lobby:
            self.lobby.close()
        self.hand_games.close()
