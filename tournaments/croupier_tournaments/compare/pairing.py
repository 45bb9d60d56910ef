"""Who plays whom in a comparison, and in which order the deals count."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, cycle, islice
from random import Random
from typing import NamedTuple

from croupier.errors import InputError
from croupier.text import MAX_NAME
from croupier_server.program import Program
from croupier_tournaments.runner.orders import Lineup, bot_of
from croupier_tournaments.schedule.tables import Table
from croupier_tournaments.sums.spans import Demand

NEW, OLD = "new", "old"
CANDIDATE = "candidate"
"""The name of both the new and the old bot against a field. Dice follow from a table's names, so
the two get the same dice."""

MAX_FIELD = 8


class Side(NamedTuple):
    """The bots that play one copy of each deal. Their games can be stored as one tournament."""

    tournament: str
    programs: dict[str, Program]
    roles: dict[str, str]
    """NEW or OLD, by name at the table."""

    def lineup(self, table: Table) -> Lineup:
        return tuple(bot_of(self.programs[name]) for name in table)


@dataclass(frozen=True)
class Pairing:
    """Each side plays every deal. The deals take the tables in turn."""

    sides: list[Side]
    tables: list[Table]
    field: list[str]
    copies_of_old: int = 1
    """The number of seats that the old bot has in each of its games."""

    def lead(self, wins: Mapping[str, float]) -> float:
        """The new bot's wins in a deal, less the wins that the old bot would have instead.

        A deal is played once from each seat, so the old bot would win exactly one game of it
        against its own copies. Those games need not be played.
        """
        return wins[NEW] - (1 if self.copies_of_old > 1 else wins[OLD])

    def place(self, deal: int) -> tuple[Table, int]:
        """The table of the comparison's `deal`-th deal, and the deal's number at that table."""
        number, table = divmod(deal, len(self.tables))
        return self.tables[table], number

    def demands(self, stop: int, start: int = 0) -> Iterator[Demand]:
        """What each table must play of the deals from `start` up to `stop`."""
        tables = len(self.tables)
        for at, table in enumerate(self.tables):
            yield Demand(table, range(len(range(at, start, tables)), len(range(at, stop, tables))))


def pair(new: Program, old: Program, field: Sequence[Program], seats: int, seed: int) -> Pairing:
    """Without a field, `new` plays `old` directly, and copies of `old` fill the other seats."""
    if not field:
        olds = [OLD, *(f"{OLD}-{number}" for number in range(2, seats))]
        programs = {name: replace(new if name == NEW else old, name=name) for name in (NEW, *olds)}
        side = Side("compare", programs, {NEW: NEW} | dict.fromkeys(olds, OLD))
        return Pairing([side], [(NEW, *olds)], [], copies_of_old=len(olds))
    first, second = against(new, field, seats, seed), against(old, field, seats, seed, OLD)
    return replace(first, sides=first.sides + second.sides)


def against(
    bot: Program, field: Sequence[Program], seats: int, seed: int, role: str = NEW
) -> Pairing:
    """A one-sided pairing of `bot` against the field. `role` is appended to every bot's version, so
    that each side gets its own processes and no process sees a deal twice."""
    if len(field) > MAX_FIELD:
        raise InputError(f"a field has at most {MAX_FIELD} bots, not {len(field)}")
    others: dict[str, Program] = {}
    for other in islice(cycle(field), max(len(field), seats - 1)):
        others[_unused(other.name, [CANDIDATE, *others])] = other
    tables = [tuple(sorted([CANDIDATE, *rest])) for rest in combinations(others, seats - 1)]
    Random(seed).shuffle(tables)
    programs = {
        name: replace(each, name=name, version=f"{each.version}+{role}")
        for name, each in (others | {CANDIDATE: bot}).items()
    }
    return Pairing([Side(f"compare-{role}", programs, {CANDIDATE: role})], tables, list(others))


def _unused(name: str, taken: Sequence[str]) -> str:
    copies = (f"{name[: MAX_NAME - 3]}-{number}" for number in range(2, len(taken) + 2))
    return next(each for each in (name, *copies) if each not in taken)
