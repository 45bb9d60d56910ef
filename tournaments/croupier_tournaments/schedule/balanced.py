"""The balanced schedule: a budget of tables for each bot, with opponents spread evenly."""

import hashlib
from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from math import comb
from random import Random

from croupier_tournaments.schedule.levelling import Islands, level_tables, mix_opponents
from croupier_tournaments.schedule.tables import Group, Meetings, Table, as_table

_CANDIDATES = 32  # how many suitable bots are compared for a seat


def balanced(
    names: Iterable[str],
    seats: int,
    tables_per_bot: int,
    key: bytes,
    planned: Sequence[Table] = (),
) -> Iterator[Table]:
    """The tables to add to `planned` so that every bot has at least `tables_per_bot`.

    From an empty plan, the bots' counts differ by at most one, no table repeats before all have
    been used, and the field is connected if that many tables can connect it. `key` breaks ties.
    The additions are planned together, when the first is asked for.
    """
    rng = Random(hashlib.sha256(key).digest())
    field = sorted(sorted(names), key=lambda _: rng.random())
    if len(field) < seats:
        return
    tally = Meetings(field, planned)
    planner = _Planner(tally, seats, tables_per_bot, rng)
    if any(tally.tables):
        groups = []
        while planner.fewest_tables < tables_per_bot:
            groups.append(planner.add_table())
    else:
        groups = [planner.add_table() for _ in range(-(-len(field) * tables_per_bot // seats))]
        level_tables(groups, tally)
    mix_opponents(groups, tally, rng)
    for group in groups:
        yield as_table(group, field)


class _Planner:
    """Seats the bot with the fewest tables, then the best companion for each other seat."""

    def __init__(self, tally: Meetings, seats: int, tables_per_bot: int, rng: Random) -> None:
        bots = len(tally.tables)
        self._tally, self._seats, self._rng = tally, seats, rng
        self._fair_meetings = -(-tables_per_bot * (seats - 1) // (bots - 1))
        self._possible_tables = comb(bots - 1, seats - 1)  # for each bot
        self._islands = Islands(bots, tally.uses)
        self._places = [self._place(bot) for bot in range(bots)]
        self._queue = sorted(self._places)
        self._untried: dict[tuple[int, int], Iterator[Group]] = {}

    @property
    def fewest_tables(self) -> int:
        return self._queue[0][0]

    def add_table(self) -> Group:
        tables, _, first = self._queue[0]
        most_uses = tables // self._possible_tables
        seated = [first]
        while len(seated) < self._seats:
            seated.append(self._companion(seated, most_uses))
        group = tuple(sorted(seated))
        if self._tally.uses[group] > most_uses:
            group = self._any_table(first, most_uses)
        self._tally.add(group)
        self._islands.join(group)
        for bot in group:
            del self._queue[bisect_left(self._queue, self._places[bot])]
            self._places[bot] = self._place(bot)
            insort(self._queue, self._places[bot])
        return group

    def _place(self, bot: int) -> tuple[int, float, int]:
        return self._tally.tables[bot], self._rng.random(), bot

    def _companion(self, seated: list[int], most_uses: int) -> int:
        """The best bot to join those `seated`. In order of importance: no repeated table, no
        opponent met too often (so that newcomers do not just play each other), fewest tables, a
        link between islands, fewest meetings."""
        tally, islands = self._tally, self._islands
        last = len(seated) == self._seats - 1
        linked = {islands.find(bot) for bot in seated}
        can_link = islands.count > len(linked)
        best = (True, True, self._queue[-1][0] + 1, True, 0)
        choice = compared = 0
        for tables, _, bot in self._queue:
            if bot in seated:
                continue
            if best[:3] < (False, False, tables) or compared == _CANDIDATES:
                break
            met = [tally.met[bot][other] for other in seated]
            repeats = last and all(met) and tally.uses[tuple(sorted([*seated, bot]))] > most_uses
            too_often = max(met) > self._fair_meetings
            no_link = can_link and islands.find(bot) in linked
            cost = repeats, too_often, tables, no_link, sum(met)
            if cost < best:
                best, choice = cost, bot
            if not (repeats or too_often or no_link):
                compared += 1
                if not any(met):
                    break
        return choice

    def _any_table(self, bot: int, most_uses: int) -> Group:
        """Any table of this bot's that has been used at most `most_uses` times. There is one, or
        the bot would have more tables than it has."""
        if (bot, most_uses) not in self._untried:
            others = [other for _, _, other in self._queue if other != bot]
            self._untried[bot, most_uses] = combinations(others, self._seats - 1)
        groups = (tuple(sorted([bot, *others])) for others in self._untried[bot, most_uses])
        return next(group for group in groups if self._tally.uses[group] <= most_uses)
