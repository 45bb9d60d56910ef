"""The ladder: the teams' latest good versions play each other until the deadline."""

import time
from collections.abc import Callable, Iterator, Sequence
from math import ceil

from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.field import baseline_programs, field_of, house_programs
from croupier_tournaments.runner.dispatch import Dispatcher, Session
from croupier_tournaments.runner.pool import Pool
from croupier_tournaments.runner.task import Wait
from croupier_tournaments.schedule.ladder import next_tables
from croupier_tournaments.store import Stage
from croupier_tournaments.store.recorder import Recorder
from croupier_tournaments.sums import spans
from croupier_tournaments.sums.spans import Demand
from croupier_tournaments.tournament.conditions import reconsider
from croupier_tournaments.tournament.judge import Judge
from croupier_tournaments.tournament.luck import add_luck

STAGE = "ladder"
_DEALS = 50  # at most, for a table in a round
_ROUND_SECONDS = 5.0  # then the next begins, without the bots that this one still waits for
_START_SECONDS = 5.0  # more for each bot that it has to start
_PASSES = slice(1), slice(1, 10), slice(10, None)  # so that a slow bot soon meets every opponent


class Ladder:
    """Use each for one pool, and give up both if a round is cut short: its deals will come again,
    and no bot's process may see a deal twice."""

    def __init__(self, competition: Competition, pool: Pool, warn: Callable[[str], None]) -> None:
        self._competition, self._pool, self._warn = competition, pool, warn
        self._store, self._tournament = competition.store, competition.ladder
        terms, secret = competition.file.terms(), self._tournament.secret
        self._luck_due = luck = self._tournament.luck
        dispatcher = Dispatcher(pool, terms, secret, warn=warn, judged=True, luck=luck)
        self._session = Session(dispatcher, STAGE, {})
        self._recorder = Recorder(self._store, self._tournament, Stage(STAGE, 0, "balanced"))
        self._judge = Judge(self._recorder, self._session, terms, warn)
        self.field_changes: int | None = None
        """As of the field that it plays."""
        self.problems: list[str] = []
        self._round: set[Sequence[str]] = set()
        self._round_ends = 0.0

    def play(self) -> Iterator[int]:
        """Yields the number of new games, at least every second, until every bot has enough."""
        for _ in add_luck(self._store, self._tournament, self._pool) if self._luck_due else ():
            self._competition.result_changes += 1
            yield 0
        self._luck_due = False
        self._enter()
        playing = len(self._session.programs)
        for games in self._judge.play(review=True):
            if games or playing != len(self._session.programs):
                self._competition.result_changes += 1
            if self.field_changes != self._competition.field_changes:
                self._enter()
            playing = len(self._session.programs)
            self._draw_round()
            yield games
        self._recorder.add(logs=self._pool.finish())

    def wait(self) -> Wait | None:
        return self._session.wait()

    def _enter(self) -> None:
        competition = self._competition
        self.field_changes = competition.field_changes
        field = field_of(competition)
        programs = field.programs | baseline_programs(competition, "ladder")
        programs |= house_programs(competition.file.ladder.house_bots)
        self._recorder.save_stage()
        self._store.enter(self._tournament, {name: p.version for name, p in programs.items()})
        for note in reconsider(self._store, self._tournament, programs, competition.file.terms()):
            self._warn(note)
        competition.apply_disqualifications()
        entries, session = self._store.entries(self._tournament), self._session
        playing = {entry.name: programs[entry.name] for entry in entries if entry.counts}
        session.backlog.clear()  # a new version goes first
        session.dismiss(
            [name for name, bot in session.programs.items() if playing.get(name) != bot]
        )
        session.programs, self.problems = playing, field.problems
        self._round = set()

    def _draw_round(self) -> None:
        """Once the last is over, but for the tables of slow bots, which sit out meanwhile."""
        session, pending = self._session, self._session.tables()
        if time.monotonic() < self._round_ends and any(
            all(session.is_new(name) or not session.slow(name) for name in table)
            for table in pending & self._round
        ):
            return
        busy = {name for table in pending for name in table if session.slow(name)} | {
            session.slowest(session.programs[name] for name in table)
            for table in pending
            if session.programs.keys() >= set(table)
        }
        seats, enough = self._tournament.rules.seats, self._competition.file.ladder.games_per_bot
        played = self._store.played(self._tournament, STAGE)
        deals = {table: sum(map(len, had)) for table, had in played.items()}
        more = min(_DEALS, ceil(enough / seats / max(1, len(session.programs) - 1)))
        gaps = [
            Demand(table, gap)
            for table in next_tables(session.programs, seats, deals, enough, busy)
            if table not in pending
            for gap in spans.missing(played.get(table, ()), range(deals.get(table, 0) + more))
        ]
        self._round = {table for table, _ in gaps}
        new = set(filter(session.is_new, set[str]().union(*self._round)))
        self._round_ends = time.monotonic() + _ROUND_SECONDS + _START_SECONDS * len(new)
        for part in _PASSES:
            session.backlog.add_pass(Demand(table, gap[part]) for table, gap in gaps)
