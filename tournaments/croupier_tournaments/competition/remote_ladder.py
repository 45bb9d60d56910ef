"""The ladder's tables that have a remote bot. They are played apart from the others, so that a slow
or absent remote bot holds up nobody."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from croupier_server.program import Program
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.ladder import Draw, Ladder
from croupier_tournaments.runner.orders import bot_of
from croupier_tournaments.runner.remote_pool import RemotePool, unique_run
from croupier_tournaments.schedule.tables import Table


class RemoteLadder(Ladder):
    """Plays only bots that the main ladder has entered, which `entered` gives. `available` gives
    the remote bots that can be dealt games now."""

    def __init__(
        self,
        competition: Competition,
        pool: RemotePool,
        note: Callable[[str], None],
        entered: Callable[[], Mapping[str, Program]],
        available: Callable[[], Collection[Program]],
    ) -> None:
        super().__init__(competition, pool, note)
        self.loop.run, self._entered, self._available = unique_run(), entered, available

    def play(self) -> Iterator[int]:
        """Yields the number of new games, at least every second, while there are any to play."""
        self._enter()
        yield from self._play_entered()

    def _enter(self) -> None:
        """Seats the bots that can play now. Begun deals are played and stored, whoever has left."""
        entered, available = self._entered(), self._available()
        entries = self._store.entries(self._recorder.tournament)
        counting = {(entry.name, entry.version) for entry in entries if entry.counts}
        playing = {
            name: program
            for name, program in entered.items()
            if bot_of(program) in counting and (program in available or not program.remote)
        }
        self._seat(playing)

    def _demand_more(self) -> None:
        """Tables that found no room are drawn anew, or a slow bot's would stand in the way."""
        backlog, [worker] = self.loop.backlog, self.loop.pool.workers()
        backlog.waiting.clear()
        if any(p.remote and backlog.room(bot_of(p), worker) > 0 for p in self.programs.values()):
            super()._demand_more()

    def _heat(self, draw: Draw, busy: Sequence[str]) -> dict[Table, int]:
        """Draws for the remote bots that lack games, or else for other bots that do. Only the
        tables with a remote bot are kept."""
        if not (remote := {name for name, bot in self.programs.items() if bot.remote} - set(busy)):
            return {}
        heat = draw(busy, remote) or draw(busy, ())
        return {table: more for table, more in heat.items() if remote.intersection(table)}
