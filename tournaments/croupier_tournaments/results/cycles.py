"""Finds results that fit no single order of strength. docs/ratings.md gives the method."""

from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from croupier_tournaments.results.ranks import clearly_ahead
from croupier_tournaments.results.ratings import DOUBT, Fit, sum_by_pair

FALSE_ALARMS = 0.01
"""The highest chance of reporting a cycle in a field that has none."""
_MOST_CYCLES = 3

_Bools = NDArray[np.bool_]


class CycleStep(NamedTuple):
    """One bot is clearly ahead of another: in the games that they shared, or else in rating."""

    ahead: str
    behind: str
    by: Literal["head_to_head", "rating"]


def cycles(fit: Fit, names: list[str]) -> list[list[CycleStep]]:
    """Short chains of steps that lead back to their first bot. The best bots' cycles come first."""
    # A false cycle needs at least one false step. So FALSE_ALARMS is split over every possible
    # step: one by wins and one by rating, for each ordered pair of bots.
    errors = -NormalDist().inv_cdf(FALSE_ALARMS / (2 * max(len(names), 1) ** 2))
    beats = _clearly_beats(fit, errors)
    ahead = beats | clearly_ahead(fit, errors)
    # Ratings alone make no cycle, so every cycle has an upset: a win over a bot rated no lower.
    upsets = beats & (fit.ratings[:, None] <= fit.ratings)
    found: list[list[CycleStep]] = []
    for bot in np.argsort(-fit.ratings, kind="stable").tolist():
        if len(found) < _MOST_CYCLES and (path := _shortest_path(ahead, bot, upsets[:, bot])):
            pairs = list(zip([path[-1], *path[:-1]], path, strict=True))
            upsets[np.ix_(path, path)] = False  # so that the same cycle is not found again
            found.append(
                [
                    CycleStep(names[a], names[b], "head_to_head" if beats[a, b] else "rating")
                    for a, b in pairs
                ]
            )
    return found


def _clearly_beats(fit: Fit, errors: float) -> _Bools:
    """`[a, b]`: whether a leads b in wins by over `errors` standard errors in their shared deals.

    As in the ratings, a few swept deals are added to the scatter, for rare results not yet seen.
    """
    bots, most_games = len(fit.ratings), 0.0
    wins, squares = np.zeros((2, bots, bots))
    for group in fit.results:
        ones = np.ones_like(group.wins)
        wins += sum_by_pair(bots, group, group.wins, ones)
        squares += sum_by_pair(bots, group, group.wins**2, ones)
        squares -= sum_by_pair(bots, group, group.wins, group.wins)
        most_games = max(most_games, len(group.bots))
    scatter = squares + squares.T + DOUBT * most_games**2
    beats: _Bools = wins - wins.T > errors * np.sqrt(scatter)
    return beats


def _shortest_path(steps: _Bools, start: int, goals: _Bools) -> list[int]:
    """The bots from `start` to the nearest goal. Empty if none can be reached."""
    layers, seen = [np.array([start])], np.arange(len(steps)) == start
    while goals.any() and len(layer := np.flatnonzero(steps[layers[-1]].any(0) & ~seen)):
        if goals[layer].any():
            path = [int(layer[goals[layer].argmax()])]
            for earlier in reversed(layers):
                path.append(int(earlier[steps[earlier, path[-1]].argmax()]))
            return path[::-1]
        seen[layer] = True
        layers.append(layer)
    return []
