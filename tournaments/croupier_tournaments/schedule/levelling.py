"""Evens out a greedy plan by moving bots between its tables."""

from collections.abc import Iterable
from random import Random

from croupier_tournaments.schedule.tables import Group, Meetings, replaced

_SWEEPS = 200
_TRIES = 100_000  # bounds the work on a plan of any size
_PARTNERS = 8  # tables tried, in a sweep, for each table that has an uneven pair


class Islands:
    """The sets of bots that tables connect."""

    def __init__(self, bots: int, groups: Iterable[Group]) -> None:
        self.count = bots
        self._parent = list(range(bots))
        for group in groups:
            self.join(group)

    def find(self, bot: int) -> int:
        parent = self._parent
        while parent[bot] != bot:
            parent[bot] = parent[parent[bot]]
            bot = parent[bot]
        return bot

    def join(self, group: Group) -> None:
        if self.count > 1:
            for root in {self.find(bot) for bot in group[1:]}:
                if root != self.find(group[0]):
                    self._parent[root] = self.find(group[0])
                    self.count -= 1


def level_tables(groups: list[Group], tally: Meetings) -> None:
    """Hands seats from the busiest bot to the idlest until their counts differ by at most one.

    The busier bot has more tables without the other than the other has without it, so one of them
    can always change hands without adding a repeat. `groups` must be all that `tally` counts.
    """
    tables = tally.tables
    while max(tables) - min(tables) > 1:
        busy, idle = tables.index(max(tables)), tables.index(min(tables))
        at = next(
            at
            for at in reversed(range(len(groups)))
            if busy in (group := groups[at])
            and idle not in group
            and tally.uses[replaced(group, busy, idle)] < tally.uses[group]
        )
        _put(groups, tally, at, replaced(groups[at], busy, idle))


def mix_opponents(groups: list[Group], tally: Meetings, rng: Random) -> None:
    """Swaps bots between tables to lower the sum of the squares of pairs' meetings.

    It keeps each bot's count of tables, and adds no repeat and no island.
    """
    bots, tries = len(tally.tables), 0
    islands = Islands(bots, tally.uses).count
    for _ in range(_SWEEPS):
        before = groups[:]
        floors = [min(row[:bot] + row[bot + 1 :]) for bot, row in enumerate(tally.met)]
        uneven = [
            (at, bot)
            for at, group in enumerate(groups)
            for bot in group
            if max(map(tally.met[bot].__getitem__, group)) > floors[bot] + 1
        ]
        uneven.sort(key=lambda seat: -tally.meetings(seat[1], groups[seat[0]]))
        for at, bot in uneven[: (_TRIES - tries) // _PARTNERS]:
            for _ in range(_PARTNERS):
                if bot in groups[at]:
                    _try_swap(groups, tally, at, bot, int(rng.random() * len(groups)))
        if Islands(bots, +tally.uses).count > islands:
            for at, group in enumerate(before):
                _put(groups, tally, at, group)
        tries += len(uneven) * _PARTNERS + len(groups) + bots
        if not uneven or tries >= _TRIES:
            return


def _try_swap(groups: list[Group], tally: Meetings, at: int, bot: int, other_at: int) -> None:
    """Swaps `bot` with one at the other table, unless that is worse. A swap that gains nothing is
    made too, since it may open the way to one that does."""
    here, there = groups[at], groups[other_at]
    if bot in there:
        return
    for guest in there:
        if guest in here or _swap_cost(tally, bot, here, guest, there) > 0:
            continue
        new_here, new_there = replaced(here, bot, guest), replaced(there, guest, bot)
        if tally.uses[new_here] < tally.uses[here] and tally.uses[new_there] < tally.uses[there]:
            _put(groups, tally, at, new_here)
            _put(groups, tally, other_at, new_there)
            return


def _swap_cost(tally: Meetings, bot: int, here: Group, guest: int, there: Group) -> int:
    """Half of what swapping `bot` and `guest` adds to the sum of squares."""
    staying = [other for other in here if other != bot and other not in there]
    hosts = [other for other in there if other != guest and other not in here]
    gained = tally.meetings(guest, staying) + tally.meetings(bot, hosts)
    lost = tally.meetings(bot, staying) + tally.meetings(guest, hosts)
    return gained - lost + len(staying) + len(hosts)


def _put(groups: list[Group], tally: Meetings, at: int, group: Group) -> None:
    tally.add(groups[at], -1)
    tally.add(group)
    groups[at] = group
