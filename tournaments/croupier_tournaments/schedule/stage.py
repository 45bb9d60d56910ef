"""Which deals a stage still has to play."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import ceil, comb, log2
from typing import Any, ClassVar, Protocol

from croupier.errors import SettingError
from croupier_tournaments.config.tournament import Schedule
from croupier_tournaments.results.ratings import Fit
from croupier_tournaments.schedule.balanced import balanced
from croupier_tournaments.schedule.swiss import swiss_round
from croupier_tournaments.schedule.tables import Table
from croupier_tournaments.sums import spans
from croupier_tournaments.sums.spans import Demand, Spans

MAX_TABLES = 100_000

Heat = dict[str, Any]
"""Tables that were drawn together: {"tables": [[names]], "entrants": [names], "round": bool}.
"round" marks a Swiss round."""


class StageResults(Protocol):
    """What a stage's games so far say, for the formats that draw their tables from it."""

    def ranking(self) -> Sequence[str]: ...

    def fit(self, names: Sequence[str]) -> Fit: ...


def check_size(schedule: Schedule, bots: int, seats: int) -> None:
    if schedule.games and schedule.games < (least := ceil(2 * bots / seats) * seats):
        raise SettingError("games", f"must be {least:,} or more, to seat {bots:,} bots twice each.")
    if (tables := table_count(schedule, bots, seats)) > MAX_TABLES:
        advice = "Raise deals, or lower the budget"
        if schedule.format in ("round-robin", "gauntlet"):
            advice = 'Use format = "balanced" with games_per_bot'
        raise SettingError(
            "format",
            f"a {schedule.format} of {bots:,} bots at {seats} seats has {tables:,} tables, and the "
            f"limit is {MAX_TABLES:,}. {advice}.",
        )


def table_count(schedule: Schedule, bots: int, seats: int) -> int:
    """How many tables a new stage will have, counting a table each time that it is drawn."""
    match schedule.format:
        case "round-robin":
            return comb(bots, seats)
        case "gauntlet":
            challengers = len(set(schedule.challengers or ()))
            return challengers * comb(bots - challengers, seats - 1)
        case "balanced":
            return ceil(bots * _tables_per_bot(schedule, seats) / seats)
        case "swiss":
            return bots // seats * _swiss_rounds(schedule, bots)
        case "adaptive":
            return 0  # it draws its tables as it goes, and its budget bounds them


@dataclass
class StageTables:
    """A stage's tables. `heats` holds those that chance or results chose, and must be stored."""

    has_budget: ClassVar[bool] = False
    """Whether the format draws heats for as long as a budget lasts. Such a stage is not drawn
    again when a bot is put out, and may draw a heat while the last is still being played."""

    schedule: Schedule
    names: Sequence[str]
    seats: int
    key: bytes
    heats: list[Heat]

    def top_up(self) -> None:
        """Draws the tables that bots lack: a balanced budget, or a newcomer's Swiss rounds."""
        if self.schedule.format == "balanced":
            self._balance(_tables_per_bot(self.schedule, self.seats))
        elif self.heats and (new := set(self.names).difference(self.heats[-1]["entrants"])):
            counts = Counter(name for table in self._drawn() for name in table)
            self._balance(min((counts[name] for name in set(self.names) - new), default=0))

    @property
    def goes_on(self) -> bool:
        """Whether more tables may be drawn."""
        return self._swiss_rounds_left > 0

    @property
    def seconds_left(self) -> float | None:
        """None unless the stage has a budget of time."""
        return None

    def next_heat(self, results: StageResults) -> bool:
        """Draws the tables that follow from the results, and returns whether there are any."""
        if more := self.goes_on:
            self._add(swiss_round(results.ranking(), self.seats, self._drawn()), round=True)
        return more

    def spend(self, seconds: float) -> None:
        """Counts time against the stage's budget, if it has one."""

    def outlook(self, done: int, total: int) -> int:
        """The most games that the stage is likely to end with. The arguments come from `games`."""
        return total

    def problem(self, played: Mapping[Table, Spans]) -> str:
        """Why the stage cannot rank its bots, though it has nothing left to play."""
        return ""

    def games(self, played: Mapping[Table, Spans]) -> tuple[int, int]:
        """How many of the stage's games are played, and how many it has in all."""
        done = total = 0
        for table, deals in self._targets(played):
            total += deals
            done += deals - sum(map(len, spans.missing(played.get(table, ()), range(deals))))
        per_round = len(self.names) // self.seats * self.schedule.deals_a_table(self.seats)
        return done * self.seats, (total + self._swiss_rounds_left * per_round) * self.seats

    def demands(self, played: Mapping[Table, Spans]) -> Iterator[Demand]:
        for table, deals in self._targets(played):
            for gap in spans.missing(played.get(table, ()), range(deals)):
                yield Demand(table, gap)

    def deals(self, played: Mapping[Table, Spans]) -> int:
        """How many deals each table plays. In a round-robin, all play as many as the furthest table
        has, even if the file's number was lowered, or win shares would not compare."""
        deals, names = self.schedule.deals_a_table(self.seats), set(self.names)
        if self.schedule.format != "round-robin":
            return deals
        return max([deals, *(had[-1].stop for t, had in played.items() if names.issuperset(t))])

    def _targets(self, played: Mapping[Table, Spans]) -> Iterator[tuple[Table, int]]:
        deals, names = self.deals(played), sorted(self.names)
        tables = Counter(self._drawn())
        if self.schedule.format == "round-robin":
            tables.update(combinations(names, self.seats))
        elif self.schedule.format == "gauntlet":
            challengers = sorted(set(self.schedule.challengers or ()).intersection(names))
            others = combinations(
                [each for each in names if each not in challengers], self.seats - 1
            )
            tables.update(tuple(sorted([one, *rest])) for rest in others for one in challengers)
        return ((table, deals * times) for table, times in tables.items())

    @property
    def _swiss_rounds_left(self) -> int:
        if self.schedule.format != "swiss":
            return 0
        drawn = sum(heat["round"] for heat in self.heats)
        return max(0, _swiss_rounds(self.schedule, len(self.names)) - drawn)

    def _drawn(self) -> list[Table]:
        names = set(self.names)
        tables = (tuple(table) for heat in self.heats for table in heat["tables"])
        return [table for table in tables if names.issuperset(table)]

    def _balance(self, tables_per_bot: int) -> None:
        if tables := list(
            balanced(self.names, self.seats, tables_per_bot, self.key, self._drawn())
        ):
            self._add(tables)

    def _add(self, tables: Iterable[Table], **more: object) -> None:
        heat = {"tables": list(tables), "entrants": list(self.names), "round": False}
        self.heats.append(heat | more)


def _tables_per_bot(schedule: Schedule, seats: int) -> int:
    return ceil((schedule.games_per_bot or 0) / (schedule.deals_a_table(seats) * seats))


def _swiss_rounds(schedule: Schedule, bots: int) -> int:
    return schedule.swiss_rounds or ceil(log2(bots)) + 2
