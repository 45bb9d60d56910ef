"""Seats the bots whose ranks are in doubt, for the adaptive format and for the ladder."""

from collections import Counter

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

from croupier_tournaments.results.ranks import DRAWS, draw_ratings, top_chances
from croupier_tournaments.results.ratings import Fit
from croupier_tournaments.schedule.tables import Group

Floats = NDArray[np.float64]

# In choosing opponents, the weight of a close rating against the seats that a bot is owed.
_LEAN = 2


def doubts(fit: Fit, places: int) -> Floats:
    """`[bot, k]`: how unsure it is whether the bot is one of the best `k + 1`, from 0 to 1."""
    chances = top_chances(fit, places)
    return 4 * chances * (1 - chances)


def pair(fit: Fit, weights: Floats, seats: int, tables: int, rng: RandomState) -> Counter[Group]:
    """Draws `tables` tables, at which the bots have seats in proportion to their `weights`.

    A table is built around the bot that is owed the most seats. Its opponents lean towards its
    neighbours in a drawn ranking, since a close game tells the most.
    """
    bots, shares = len(weights), _shares(weights, seats)
    drawn = draw_ratings(fit)[rng.randint(DRAWS, size=tables)]
    owed, groups = np.zeros(bots), Counter[Group]()
    for ratings, lots in zip(drawn, rng.random_sample(drawn.shape), strict=True):
        owed += shares
        claims = np.where(shares > 0, owed + lots, -np.inf)
        claims -= _LEAN * np.log1p(abs(ratings - ratings[claims.argmax()]))
        seated = (-claims).argsort()[:seats]
        owed[seated] -= 1
        groups[tuple(sorted(seated.tolist()))] += 1
    return groups


def _shares(weights: Floats, seats: int) -> Floats:
    """The share of the tables at which each bot sits. What one cannot use goes to the others."""
    descending = np.sort(weights)[::-1]
    scale = max((seats - full) / descending[full:].sum() for full in range(seats))
    return (weights * float(scale)).clip(max=1)
