"""The first three places, and how sure they are."""

from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

import numpy as np

from croupier_tournaments.results.ranks import draw_ratings
from croupier_tournaments.results.standings import Standing, Standings

PLACES = 3


class Place(NamedTuple):
    number: int
    rows: list[Standing]
    """Bots of equal rank share a place, and then fill the following places too."""
    chance: float
    """That the place truly is theirs."""


class Podium(NamedTuple):
    places: list[Place]
    chance: float
    """That every place is right."""
    others: bool
    """Whether any bot in the stage is not eligible."""


def podium(standings: Standings, eligible: Callable[[str], bool]) -> Podium:
    """Among the eligible bots of the last stage, by name."""
    columns = {name: at for at, name in enumerate(standings.rated) if eligible(name)}
    drawn = draw_ratings(standings.fit)
    rivals, all_right = drawn[:, list(columns.values())], np.ones(len(drawn), bool)
    rows = [row for row in standings.rows if row.games and row.name in columns]
    places, taken = [], 0
    for _, group in groupby(rows, key=lambda row: row.rank):
        if taken >= PLACES:
            break
        equals = list(group)
        above = np.array([(rivals > drawn[:, [columns[row.name]]]).sum(1) for row in equals])
        right = ((taken <= above) & (above < taken + len(equals))).all(0)
        places.append(Place(taken + 1, equals, float(right.mean())))
        all_right &= right
        taken += len(equals)
    return Podium(places, float(all_right.mean()), len(columns) < len(standings.rated))
