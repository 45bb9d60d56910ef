"""The ladder: the teams' latest good versions play each other until the deadline."""

import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial

from croupier_server.program import Program
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.field import baseline_programs, field_of, house_programs
from croupier_tournaments.results.ratings import Fit
from croupier_tournaments.runner.loop import PlayLoop
from croupier_tournaments.runner.orders import Bot, bot_of
from croupier_tournaments.runner.pool import Pool
from croupier_tournaments.schedule.ladder import next_heat
from croupier_tournaments.schedule.tables import Table
from croupier_tournaments.store import Stage
from croupier_tournaments.store.recorder import Recorder
from croupier_tournaments.sums import spans
from croupier_tournaments.sums.part import Part
from croupier_tournaments.sums.spans import Demand
from croupier_tournaments.tournament.conditions import reconsider
from croupier_tournaments.tournament.interim import Interim
from croupier_tournaments.tournament.luck import add_luck

STAGE = "ladder"
_READING = 0.01  # the most of its time that the host spends on reading results for the pairing

Draw = Callable[[Collection[str], Collection[str]], dict[Table, int]]
"""`next_heat` with all its arguments bound, except `busy` and `among`."""


class _Results:
    """The games among one set of bots, and their ratings. A large ladder is slow to read from the
    store, so that is done seldom, and the games that are played meanwhile are added here."""

    def __init__(self, stored: Interim, bots: Mapping[str, Bot]) -> None:
        self._stored, self._read_at = stored, time.monotonic()
        self.bots, self.names = bots, sorted(bots)
        self.played = stored.store.played(stored.tournament, STAGE)
        self.games = self.games_in({t: sum(map(len, had)) for t, had in self.played.items()})
        self._cost = time.monotonic() - self._read_at

    @property
    def stale(self) -> bool:
        return time.monotonic() > self._read_at + self._cost / _READING

    @cached_property
    def fit(self) -> Fit:
        began = time.monotonic()
        fit = self._stored.fit(self.names)
        self._cost += time.monotonic() - began
        return fit

    def games_in(self, deals: Mapping[Table, int]) -> Counter[str]:
        """Each bot's games, given each table's deals. A table with any other bot does not count."""
        games: Counter[str] = Counter()
        for table in filter(set(self.bots).issuperset, deals):
            for name in table:
                games[name] += deals[table] * len(table)
        return games

    def add(self, parts: Iterable[Part]) -> None:
        for part in parts:
            if all(self.bots.get(bot[0]) == bot for bot in part.lineup):
                table, new = tuple(dict(part.lineup)), spans.of(part.numbers)
                self.played[table] = spans.joined([*self.played.get(table, ()), *new])
                self.games += self.games_in({table: len(part.numbers)})


class Ladder:
    """Plays the ladder on a pool. If play is cut short, close the pool: the unfinished deals will
    be played again, and no bot's process may see a deal twice."""

    def __init__(self, competition: Competition, pool: Pool, note: Callable[[str], None]) -> None:
        self._competition, self._store, ladder = competition, competition.store, competition.ladder
        self.loop = PlayLoop(pool, competition.file.terms(), ladder.secret, note=note)
        self.loop.luck = ladder.luck
        self._recorder = Recorder(self._store, ladder, Stage(STAGE, 0, "balanced"))
        self.programs: dict[str, Program] = {}
        """The bots that play now, by name."""
        self._results: _Results | None = None
        self.field_changes: int | None = None
        """What `Competition.field_changes` was when the playing field was entered."""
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
            if report.new_games < sum(len(part.games) for part in report.parts):
                # The store had some of these deals, from before a team was renamed. It refuses a
                # whole part for that, so only the store knows what is still to be played.
                self._results = None
            elif self._results:
                self._results.add(report.parts)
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
        self.problems, self._results = field.problems, None
        competition.result_changes += 1

    def _seat(self, playing: dict[str, Program]) -> None:
        """From now on only these bots are dealt games."""
        for name, program in self.programs.items():
            if playing.get(name) != program:
                self.loop.dismiss(bot_of(program))
        self.programs = playing
        self.loop.demand(playing, STAGE, [])

    def _demand_more(self) -> None:
        """If any worker has room, draws more tables among the bots that have credit left there."""
        loop, backlog = self.loop, self.loop.backlog
        if not (workers := list(filter(backlog.has_room, loop.pool.workers()))):
            return
        bots = {
            name: bot for name, p in self.programs.items() if (bot := bot_of(p)) not in loop.out
        }
        if not (results := self._results) or results.stale or results.bots != bots:
            stored = Interim(self._store, self._recorder.tournament, STAGE)
            self._results = results = _Results(stored, bots)
        busy = [name for name in bots if all(backlog.room(bots[name], w) <= 0 for w in workers)]
        pending = {tuple(dict(lineup)): deals for lineup, deals in backlog.pending().items()}
        seats, enough = loop.terms.rules.seats, self._competition.file.ladder.games_per_bot
        games = results.games + results.games_in(pending)
        draw = partial(next_heat, results.names, seats, games, enough, lambda: results.fit)
        demands: list[Demand] = []
        for table, more in self._heat(draw, busy).items():
            if table not in pending:
                had = results.played.get(table, ())
                gaps = spans.missing(had, range(sum(map(len, had)) + more))
                demands += [Demand(table, gap) for gap in gaps]
        loop.demand(self.programs, STAGE, demands)

    def _heat(self, draw: Draw, busy: Sequence[str]) -> dict[Table, int]:
        """The tables that have a remote bot are left to `RemoteLadder`."""
        return draw([*busy, *(name for name, bot in self.programs.items() if bot.remote)], ())
