"""The ladder: the teams' latest good versions play each other until the deadline."""

from collections.abc import Callable, Iterator, Mapping
from math import ceil

from croupier_server.program import Program
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.field import field_of, house_programs
from croupier_tournaments.runner.dispatch import Dispatcher
from croupier_tournaments.runner.pool import Pool
from croupier_tournaments.schedule.ladder import next_tables
from croupier_tournaments.store import Stage
from croupier_tournaments.sums import spans
from croupier_tournaments.sums.spans import Demand

STAGE = "ladder"
_DEALS = 50  # at most, for a table in a round
_AT_A_TIME = 10  # deals that are promised to a table, which a new version may have to wait for


class Ladder:
    """Use each for one pool, and give up both if a round is cut short: its deals will come again,
    and no bot's process may see a deal twice."""

    def __init__(self, competition: Competition, pool: Pool, warn: Callable[[str], None]) -> None:
        self._competition, self._warn = competition, warn
        self._store, self._tournament = competition.store, competition.ladder
        terms, secret = competition.file.terms(), self._tournament.secret
        self._dispatcher = Dispatcher(pool, terms, secret, warn=self._retrying)
        self._retried = False
        self._programs: Mapping[str, Program] = {}
        self.field_changes: int | None = None
        """As of the field that it plays."""
        self.problems: list[str] = []

    def play(self) -> Iterator[None]:
        """Yields as games are stored, and ends when every bot has enough."""
        while demands := self._next_round():
            self._retried = False
            for report in self._dispatcher.play(self._programs, STAGE, self._while_new(demands)):
                self._store.add(self._tournament, report.parts)
                if not self._retried:  # else a log may tell of dice that are still to be played
                    self._store.add_logs(self._tournament, report.logs)
                self._competition.result_changes += 1
                yield
        self._store.add_logs(self._tournament, self._dispatcher.pool.finish())

    def _enter(self) -> None:
        competition = self._competition
        self.field_changes = competition.field_changes
        field = field_of(competition)
        programs = field.programs | house_programs(competition.file.ladder.house_bots)
        self._store.save_stage(self._tournament, Stage(STAGE, 0, "balanced"))
        self._store.enter(self._tournament, {name: p.version for name, p in programs.items()})
        competition.apply_disqualifications()
        self._programs = {name: p for name, p in programs.items() if name not in field.barred}
        self.problems = field.problems

    def _next_round(self) -> list[Demand]:
        if self.field_changes != self._competition.field_changes:
            self._enter()
        seats, enough = self._tournament.rules.seats, self._competition.file.ladder.games_per_bot
        played = self._store.played(self._tournament, STAGE)
        deals = {table: sum(map(len, had)) for table, had in played.items()}
        more = min(_DEALS, ceil(enough / seats / max(1, len(self._programs) - 1)))
        return [
            Demand(table, gap[at : at + _AT_A_TIME])
            for table in next_tables(self._programs, seats, deals, enough)
            for gap in spans.missing(played.get(table, ()), range(deals.get(table, 0) + more))
            for at in range(0, len(gap), _AT_A_TIME)
        ]

    def _while_new(self, demands: list[Demand]) -> Iterator[Demand]:
        for demand in demands:
            if self.field_changes != self._competition.field_changes:
                return
            yield demand

    def _retrying(self, message: str) -> None:
        self._retried = True
        self._warn(message)
