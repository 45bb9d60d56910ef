"""Sums of a match's wins with the dice's luck taken out. docs/ratings.md has the method."""

from collections.abc import Iterable, Sequence
from itertools import islice
from math import sqrt
from operator import add
from typing import NamedTuple, Self

from croupier.v1.match_pb2 import GameRecord
from croupier_solver.evaluator import VERSION

ONE_WIN = 6_000_000  # Wins are scaled to integers, whose sum does not depend on the order.

# Machines round the evaluator's network differently. Where two moves are almost equal for the
# mover, two machines may pick different moves, which can change a rival's luck a little.
_TOLERANCE = 0.02  # wins, in a deal
_DEALS_AT_ONCE = 128


class Luck(NamedTuple):
    """Sums of a match's luck-adjusted wins. Bots are numbered by position, as in a Tally."""

    evaluator: int
    """The version of the evaluator that computed these sums."""
    deals: int
    wins: list[int]
    """`[position]`: the bot's luck-adjusted wins, summed over the deals."""
    products: list[int]
    """`[a * seats + b]`: the sum over deals of a's adjusted wins times b's, for the intervals."""

    @classmethod
    def of(cls, deals: Sequence[Sequence[int]]) -> Self:
        """Sums the `adjusted_wins` of one or more deals."""
        bots = list(zip(*deals, strict=True))
        products = [sum(map(int.__mul__, a, b)) for a in bots for b in bots]
        return cls(VERSION, len(deals), list(map(sum, bots)), products)

    def covers(self, deals: int) -> bool:
        """Whether these sums are from the current evaluator, and cover exactly `deals` deals."""
        return (self.evaluator, self.deals) == (VERSION, deals)

    def fits(self, deals: Iterable[Sequence[GameRecord]]) -> bool:
        """Whether recomputing `deals` gives these sums, allowing for another machine's rounding."""
        other, waiting = None, iter(deals)
        while batch := list(islice(waiting, _DEALS_AT_ONCE)):
            other = merged(other, Luck.of(adjusted_wins(batch)))
        slack = _TOLERANCE * sqrt(self.deals) * ONE_WIN
        most = {"wins": slack, "products": 2 * len(self.wins) * ONE_WIN * slack}
        return all(
            len(mine := getattr(self, name)) == len(theirs := getattr(other, name))
            and all(abs(a - b) <= most[name] for a, b in zip(mine, theirs, strict=True))
            for name in most
        )


def merged(earlier: Luck | None, later: Luck | None) -> Luck | None:
    if not (earlier and later and earlier.evaluator == later.evaluator):
        return later or earlier
    wins = list(map(add, earlier.wins, later.wins))
    products = list(map(add, earlier.products, later.products))
    return Luck(later.evaluator, earlier.deals + later.deals, wins, products)


def adjusted_wins(deals: Sequence[Sequence[GameRecord]]) -> list[list[int]]:
    """`[deal][position]`: wins less luck, where a win is ONE_WIN. All games need the same rules.

    The first call loads the evaluator. Only one core is used, because each worker has only one.
    """
    from threadpoolctl import threadpool_limits

    from croupier_solver.chance import reuse_memory
    from croupier_solver.evaluator.luck import game_luck

    if not deals:
        return []
    reuse_memory()
    with threadpool_limits(1):
        lucks = iter(game_luck([record for deal in deals for record in deal]).tolist())
    totals = []
    for deal in deals:
        wins = dict.fromkeys(sorted(deal[0].seats), 0)
        for record in deal:
            for name, luck in zip(record.seats, next(lucks), strict=True):
                wins[name] -= round(luck * ONE_WIN)
            for seat in record.winners:
                wins[record.seats[seat]] += ONE_WIN // len(record.winners)
        totals.append(list(wins.values()))
    return totals
