"""The ladder: the teams' latest good versions play each other until the deadline."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from croupier_server.program import Program
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.field import baseline_programs, field_of, house_programs
from croupier_tournaments.results.ratings import Fit
from croupier_tournaments.runner.loop import PlayLoop
from croupier_tournaments.runner.orders import bot_of
from croupier_tournaments.runner.pool import Pool
from croupier_tournaments.schedule.ladder import next_heat
from croupier_tournaments.schedule.tables import Table
from croupier_tournaments.store import Stage
from croupier_tournaments.store.matches import Played
from croupier_tournaments.store.recorder import Recorder
from croupier_tournaments.sums import spans
from croupier_tournaments.sums.spans import Demand
from croupier_tournaments.tournament.conditions import reconsider
from croupier_tournaments.tournament.interim import Interim
from croupier_tournaments.tournament.luck import add_luck

STAGE = "ladder"
_FITTING = 0.01  # the most of its time that the host spends on fitting ratings for the pairing


class Ladder:
    """If play is cut short, close the pool: the unfinished deals will be played again, and no
    bot's process may see a deal twice."""

    def __init__(self, competition: Competition, pool: Pool, note: Callable[[str], None]) -> None:
        self._competition, self._store, ladder = competition, competition.store, competition.ladder
        self.loop = PlayLoop(pool, competition.file.terms(), ladder.secret, note=note)
        self.loop.luck = ladder.luck
        self._recorder = Recorder(self._store, ladder, Stage(STAGE, 0, "balanced"))
        self.programs: dict[str, Program] = {}
        """The bots that play now, by name."""
        self._fits: dict[tuple[str, ...], Fit] = {}
        self._fit_due, self._played = 0.0, Played(self._store, ladder, STAGE)
        self.field_changes: int | None = None
        """The competition's count of changes, as of the field that is playing."""
        self.problems: list[str] = []

    def play(self) -> Iterator[int]:
        """Yields the number of new games, at least every second, until every bot has enough."""
        competition, loop = self._competition, self.loop
        for _ in add_luck(self._store, competition.ladder, loop.pool) if loop.luck else ():
            competition.result_changes += 1
            yield 0
        self._enter()
        loop.review(self._recorder)
        yield from self._play_entered()

    def _play_entered(self) -> Iterator[int]:
        loop, out = self.loop, 0
        self._demand_more()
        for report in loop.play(self._recorder):
            if report.new_games or out != (out := len(loop.out)):
                self._competition.result_changes += 1
            self._enter()
            self._demand_more()
            yield report.new_games
        self._recorder.add(logs=loop.finish().logs)

    def _enter(self) -> None:
        """Brings `programs` up to date."""
        if self.field_changes != self._competition.field_changes:
            with self._competition.naming:
                self._enter_the_field()

    def _enter_the_field(self) -> None:
        competition, ladder = self._competition, self._competition.ladder
        self.field_changes = competition.field_changes
        field = field_of(competition, "ladder")
        programs = field.programs | baseline_programs(competition, "ladder")
        programs |= house_programs(competition.file.ladder.house_bots)
        self._recorder.save_stage()
        self._store.enter(ladder, {name: each.version for name, each in programs.items()})
        for change in reconsider(self._store, ladder, programs, self.loop.terms):
            self.loop.note(change)
        if ladder.luck:
            self._store.set_aside_unadjustable(ladder)
        competition.apply_disqualifications()
        playing = {e.name: programs[e.name] for e in self._store.entries(ladder) if e.counts}
        self.loop.backlog.waiting.clear()  # so that a new version plays next
        self._seat(playing)
        self.problems = field.problems
        self._fits.clear()
        competition.result_changes += 1

    def _seat(self, playing: dict[str, Program]) -> None:
        """From now on only these bots are dealt games."""
        for name, program in self.programs.items():
            if playing.get(name) != program:
                self.loop.dismiss(bot_of(program))
        self.programs = playing
        self.loop.demand(playing, STAGE, [])

    def _demand_more(self) -> None:
        """Draws more tables if a worker has room, among the bots that have room in it."""
        loop, backlog = self.loop, self.loop.backlog
        if not (workers := list(filter(backlog.has_room, loop.pool.workers()))):
            return
        bots = {
            name: bot for name, p in self.programs.items() if (bot := bot_of(p)) not in loop.out
        }
        busy = [name for name in bots if all(backlog.room(bots[name], w) <= 0 for w in workers)]
        pending = {tuple(dict(lineup)): deals for lineup, deals in backlog.pending().items()}
        played = self._played.read()
        deals = {table: sum(map(len, had)) for table, had in played.items()}
        deals |= {table: deals.get(table, 0) + more for table, more in pending.items()}
        heat = self._heat(tuple(sorted(bots)), deals, busy)
        demands = [
            Demand(table, gap)
            for table, more in heat.items()
            if table not in pending
            for gap in spans.missing(played.get(table, ()), range(deals.get(table, 0) + more))
        ]
        loop.demand(self.programs, STAGE, demands)

    def _heat(
        self, names: tuple[str, ...], deals: Mapping[Table, int], busy: Sequence[str]
    ) -> dict[Table, int]:
        """The tables that have a remote bot are left to `RemoteLadder`."""
        return self._draw(names, deals, [*busy, *(n for n in names if self.programs[n].remote)])

    def _draw(
        self,
        names: tuple[str, ...],
        deals: Mapping[Table, int],
        busy: Sequence[str],
        among: Collection[str] = (),
    ) -> dict[Table, int]:
        seats, enough = self.loop.terms.rules.seats, self._competition.file.ladder.games_per_bot
        return next_heat(names, seats, deals, enough, lambda: self._fit(names), busy, among)

    def _fit(self, names: tuple[str, ...]) -> Fit:
        if (began := time.monotonic()) > self._fit_due or names not in self._fits:
            self._fits = {names: Interim(self._store, self._competition.ladder, STAGE).fit(names)}
            self._fit_due = began + (time.monotonic() - began) / _FITTING
        return self._fits[names]
