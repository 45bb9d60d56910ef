"""The run of forfeits at one table that puts a bot out."""

from collections import Counter
from collections.abc import Iterable
from math import ceil

from croupier_server.terms import Terms
from croupier_tournaments.sums import spans
from croupier_tournaments.sums.part import Part

_SHORTEST_RUN = 8  # games: in a long match, rare faults make any shorter run by chance


def fatal_run(terms: Terms) -> int:
    """In deals."""
    return ceil(max(terms.limits.restarts + 1, _SHORTEST_RUN) / terms.rules.seats)


def forfeited_deals(part: Part, position: int) -> list[int]:
    """Those in which the bot at that position has a fault in every game."""
    if not part.tally.sums["faults"][position]:
        return []
    faults = Counter(game[0] for game in part.games if game[4] >> position & 1)
    return [number for number, count in faults.items() if count == len(part.lineup)]


def longest_run(numbers: Iterable[int]) -> int:
    return max(map(len, spans.of(numbers)), default=0)
