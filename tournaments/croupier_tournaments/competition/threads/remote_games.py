"""Plays the ladder's tables that have a remote bot."""

from collections.abc import Mapping
from time import monotonic

from croupier_server.program import Program
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.remote_ladder import RemoteLadder
from croupier_tournaments.competition.threads.base import HostThread
from croupier_tournaments.competition.threads.games import GamesThread
from croupier_tournaments.competition.threads.lobby import LobbyThread

_REDRAW_SECONDS = 10
"""The wait between draws once the remote bots have all their games. A draw is then slow, and seldom
finds more."""


class RemoteGamesThread(HostThread):
    def __init__(self, competition: Competition, lobby: LobbyThread, games: GamesThread) -> None:
        super().__init__("Remote games", competition)
        self._lobby, self._games = lobby, games
        self._rested_with: tuple[object, ...] = ()
        self._rested_at, self._results = 0.0, 0

    def hold(self) -> str:
        competition = self.competition
        if competition.frozen or competition.final_waits_for not in ("deadline", "extensions"):
            return "The ladder is closed"
        return "Paused" if competition.paused else ""

    def step(self) -> None:
        competition, bots = self.competition, (self._lobby.available, self._entered())
        due = monotonic() > self._rested_at + _REDRAW_SECONDS
        news = bots != self._rested_with or (due and self._results != competition.result_changes)
        if news and self._lobby.available:
            self._rested_with, self._results = (), competition.result_changes
            if self._play():
                return  # A bot may have left and come back meanwhile, so look again at once.
            self._rested_at = monotonic()
        self.activity, self._rested_with = "Idle", bots

    def _play(self) -> bool:
        """Returns whether there was anything to play."""
        played = False
        self.activity, lobby, note = "Playing the ladder", self._lobby, self._games.note
        with lobby.pool() as pool:
            ladder = RemoteLadder(
                self.competition, pool, note, self._entered, lambda: lobby.available
            )
            for games in ladder.play():
                if games:
                    self.progressed()
                played = True
                self.checkpoint()
        return played

    def _entered(self) -> Mapping[str, Program]:
        return ladder.programs if (ladder := self._games.ladder) else {}
