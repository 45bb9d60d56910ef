"""The first three places, and how sure they are."""

from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

import numpy as np

from croupier_tournaments.config.tournament import PODIUM
from croupier_tournaments.results.ranks import TOLERANCE, draw_ratings, place_misses
from croupier_tournaments.results.standings import Standing, Standings


class Place(NamedTuple):
    number: int
    rows: list[Standing]
    """Bots of equal rank share a place, and then fill the following places too."""
    chance: float
    """The chance that these bots truly deserve the place."""


class Podium(NamedTuple):
    places: list[Place]
    chance: float
    """The chance that every place is right."""
    nearly: float
    """The chance that every place is right to within TOLERANCE: an adaptive stage's goal."""
    others: bool
    """Whether any bot in the stage is not eligible."""


def podium(standings: Standings, eligible: Callable[[str], bool]) -> Podium:
    """The podium of those bots in the last stage whose names are eligible."""
    names = list(filter(eligible, standings.rated))
    drawn = draw_ratings(standings.fit)[:, np.isin(standings.rated, names)]
    rows = [row for row in standings.rows if row.games and row.name in names]
    places, order, all_right = [], list[int](), np.ones(len(drawn), bool)
    for _, group in groupby(rows, key=lambda row: row.rank):
        if (taken := len(order)) >= PODIUM:
            break
        equals = list(group)
        order += [names.index(row.name) for row in equals]
        above = np.array([(drawn > drawn[:, [bot]]).sum(1) for bot in order[taken:]])
        right = ((taken <= above) & (above < len(order))).all(0)
        places.append(Place(taken + 1, equals, float(right.mean())))
        all_right &= right
    nearly = all_right | (place_misses(drawn, np.array(order, int)) <= TOLERANCE).all(1)
    others = len(names) < len(standings.rated)
    return Podium(places, float(all_right.mean()), float(nearly.mean()), others)
