"""Who meets next on the ladder."""

import secrets
from collections import Counter
from collections.abc import Collection, Mapping
from itertools import permutations
from math import ceil

from croupier_tournaments.schedule.balanced import balanced
from croupier_tournaments.schedule.tables import Table

_GROUP = 8  # bots in a round: few, since a container takes longer to start than a game to play


def next_tables(
    names: Collection[str],
    seats: int,
    deals: Mapping[Table, int],
    enough: int,
    busy: Collection[str] = (),
) -> list[Table]:
    """A round for the bot with the fewest games and those that it has met least, its tables first.

    `deals` is what each table has played. Empty once every bot has `enough` games, apart from
    those that are `busy`, which sit this round out.
    """
    games: Counter[str] = Counter()
    met: Counter[tuple[str, ...]] = Counter()
    for table, played in deals.items():
        if all(name in names for name in table):
            games.update(dict.fromkeys(table, played * seats))
            met.update(dict.fromkeys(permutations(table, 2), played))
    names = [name for name in names if name not in busy]
    if len(names) < seats or min(games[name] for name in names) >= enough:
        return []
    lots = {name: secrets.token_bytes(4) for name in names}
    group = [first := min(names, key=lambda name: (games[name], lots[name]))]

    def familiarity(name: str) -> tuple[int, int, int, bytes]:
        return met[first, name], sum(met[each, name] for each in group), games[name], lots[name]

    while len(group) < min(_GROUP, len(names)):
        group.append(min((name for name in names if name not in group), key=familiarity))
    each = ceil((len(group) - 1) / (seats - 1))
    tables = set(balanced(group, seats, each, secrets.token_bytes(16)))
    needed = [table for table in tables if any(games[name] < enough for name in table)]
    return sorted(needed, key=lambda table: (first not in table, sorted(games[n] for n in table)))
