"""The port at which teams' remote bots dial in, and the thread that keeps track of them."""

import threading
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import AsyncExitStack, contextmanager

from croupier_server import blocking
from croupier_server.program import Program
from croupier_server.referee.lobby import Guest, GuestTerms, Lobby
from croupier_server.referee.referee import Referee
from croupier_server.transport.listen import Endpoint
from croupier_tournaments.competition.accounts.teams import Team
from croupier_tournaments.competition.competition import Competition, Phase
from croupier_tournaments.competition.remote_bots import RemoteBots
from croupier_tournaments.competition.threads.base import POLL_SECONDS, HostThread
from croupier_tournaments.runner.remote_pool import LobbyPool, listen


class LobbyThread(HostThread):
    """Plays no games itself, so a revoked token takes effect whatever the other threads do."""

    def __init__(self, competition: Competition, endpoint: Endpoint) -> None:
        super().__init__("Remote bots", competition)
        self._bots, self._stack = RemoteBots(competition), AsyncExitStack()
        self._lobby = Lobby(Referee(), self._guest_terms(), self._bots.guest)
        self._in_use = threading.Lock()  # A lobby has one pool at a time.
        self._endpoint, self.address = endpoint, endpoint.address
        self.available: frozenset[Program] = frozenset()
        """The remote bots that can be dealt games now."""
        self.leaving: frozenset[str] = frozenset()
        """The teams whose remote bots are finishing their last games."""

    def open(self) -> None:
        opening = listen(self._endpoint, self._lobby.referee, self._lobby.admit, self._stack)
        self.address = blocking.complete(opening)

    def step(self) -> None:
        if self._in_use.acquire(blocking=False):  # The phase or the season may have changed.
            try:
                blocking.complete(self._lobby.move_to(self._guest_terms()))
            finally:
                self._in_use.release()
        admitted = blocking.call(self._lobby.admitted)
        welcome = self._bots.welcome() if admitted else {}
        programs = {key: bot.program for key, bot in welcome.items()}
        blocking.call(lambda: self._review(admitted, programs))
        for bot in welcome.values():
            if bot.program in self.available and not bot.seated:
                self._bots.seat(bot.team)
        self.activity = f"{len(self.competition.online)} online, at {self.address}"

    def let_leave(self, team: Team) -> None:
        """The team's bot finishes the games that it has, and is then told to exit."""

        def leave() -> None:
            for program, lane in self._lobby.lanes.items():
                if program.name == team.name:
                    lane.leave(dials_again=False)

        blocking.call(leave)

    @contextmanager
    def for_final(self, games: HostThread) -> Iterator[LobbyPool]:
        """Gives the pool when the final's remote bots are online, or after `wait_seconds`."""
        activity, end = games.activity, time.monotonic() + self.competition.file.remote.wait_seconds
        with self.pool() as pool:
            while time.monotonic() < end and (absent := self._absent_from_final()):
                games.activity = f"Waiting for the remote bots of {', '.join(absent)}"
                time.sleep(POLL_SECONDS)
                games.checkpoint()
            games.activity = activity
            yield pool

    @contextmanager
    def pool(self) -> Iterator[LobbyPool]:
        """A pool for the tables that have a remote bot, on the terms of the present phase."""
        with self._in_use:
            blocking.complete(self._lobby.move_to(self._guest_terms()))
            with LobbyPool(self._lobby) as pool:
                yield pool

    def close(self) -> None:
        blocking.complete(self._stack.aclose())

    def _guest_terms(self) -> GuestTerms:
        file, in_final = self.competition.file, self.competition.phase is Phase.FINAL
        return GuestTerms(file.terms(), file.remote.own_clock, in_final and file.remote.final)

    def _review(self, admitted: Collection[Guest], welcome: Mapping[str, Program]) -> None:
        self._lobby.review(admitted, welcome)
        online = {program: lane for program, lane in self._lobby.lanes.items() if lane.online}
        self.available = frozenset(program for program, lane in online.items() if lane.available)
        self.leaving = frozenset(lane.name for lane in online.values() if lane.leaving)
        self.competition.online = frozenset(lane.name for lane in online.values())

    def _absent_from_final(self) -> list[str]:
        """The teams whose remote bots are still in the final, have a token, and are offline."""
        competition, lanes = self.competition, self._lobby.lanes
        online = blocking.call(lambda: {each for each in lanes if lanes[each].online})
        wanted = self._bots.seated("final").values()
        may_come = {bot.program for bot in self._bots.welcome().values()}.intersection(wanted)
        out = {entry.name for entry in competition.store.entries(competition.final) if entry.out}
        return sorted({program.name for program in may_come - online} - out)
