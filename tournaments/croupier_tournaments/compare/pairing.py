"""Who plays whom in a comparison, and in which order the deals count."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, cycle, islice
from random import Random
from typing import NamedTuple

from croupier.errors import InputError
from croupier.text import MAX_NAME
from croupier_server.program import Program
from croupier_tournaments.schedule.tables import Table
from croupier_tournaments.sums.spans import Demand

NEW, OLD = "new", "old"
CANDIDATE = "candidate"
"""Both versions' name against a field. A table's names decide its dice, so both get the same."""

MAX_FIELD = 8
_DEALS_A_PASS = 64  # over all tables


class Side(NamedTuple):
    """Games that can be stored as one tournament."""

    tournament: str
    programs: dict[str, Program]
    roles: dict[str, str]
    """NEW or OLD, by name at the table."""


@dataclass(frozen=True)
class Pairing:
    """Each side plays every deal. The deals take the tables in turn."""

    sides: list[Side]
    tables: list[Table]
    field: list[str]

    def place(self, deal: int) -> tuple[Table, int]:
        """A deal's table, and its number there."""
        number, table = divmod(deal, len(self.tables))
        return self.tables[table], number

    def demands(self, deals: int) -> Iterator[Demand]:
        tables = len(self.tables)
        block = deals if tables == 1 else max(1, _DEALS_A_PASS // tables)
        for first in range(0, -(-deals // tables), block):
            for at, table in enumerate(self.tables):
                yield Demand(table, range(len(range(at, deals, tables)))[first : first + block])


def pair(new: Program, old: Program, field: Sequence[Program], seats: int, seed: int) -> Pairing:
    """Head to head with two seats and no field. With more, the field defaults to copies of old."""
    if len(field) > MAX_FIELD:
        raise InputError(f"a field has at most {MAX_FIELD} bots, not {len(field)}")
    if seats == 2 and not field:
        programs = {NEW: replace(new, name=NEW), OLD: replace(old, name=OLD)}
        return Pairing([Side("compare", programs, {NEW: NEW, OLD: OLD})], [(NEW, OLD)], [])
    others: dict[str, Program] = {}
    for bot in islice(cycle(field or [replace(old, name=OLD)]), max(len(field), seats - 1)):
        others[_unused(bot.name, [CANDIDATE, *others])] = bot
    tables = [tuple(sorted([CANDIDATE, *rest])) for rest in combinations(others, seats - 1)]
    Random(seed).shuffle(tables)
    sides = [_side(role, others | {CANDIDATE: bot}) for role, bot in ((NEW, new), (OLD, old))]
    return Pairing(sides, tables, list(others))


def _side(role: str, bots: dict[str, Program]) -> Side:
    """Its bots get versions, and so processes, of their own: none may see a deal twice."""
    programs = {
        name: replace(bot, name=name, version=f"{bot.version}+{role}") for name, bot in bots.items()
    }
    return Side(f"compare-{role}", programs, {CANDIDATE: role})


def _unused(name: str, taken: Sequence[str]) -> str:
    copies = (f"{name[: MAX_NAME - 3]}-{number}" for number in range(2, len(taken) + 2))
    return next(each for each in (name, *copies) if each not in taken)
