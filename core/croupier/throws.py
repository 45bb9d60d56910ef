"""Throws of dice, as counts of each face."""

from bisect import bisect
from functools import cache
from itertools import accumulate, combinations_with_replacement
from math import factorial, prod
from random import Random

Roll = tuple[int, ...]
"""Six numbers: how many dice show each face, face 1 first."""

FACES = (1, 2, 3, 4, 5, 6)
NO_DICE: Roll = (0, 0, 0, 0, 0, 0)


@cache
def throws(dice: int) -> tuple[tuple[Roll, float], ...]:
    """Every roll of that many dice, with its probability."""
    rolls = (tuple(map(faces.count, FACES)) for faces in combinations_with_replacement(FACES, dice))
    return tuple(
        (roll, factorial(dice) / prod(map(factorial, roll)) / len(FACES) ** dice) for roll in rolls
    )


@cache
def distribution(dice: int) -> tuple[list[Roll], list[float]]:
    """Every roll of that many dice, and cumulative probabilities for picking one with `bisect`."""
    rolls, chances = zip(*throws(dice), strict=True)
    return list(rolls), list(accumulate(chances[:-1]))


def random_roll(dice: int, rng: Random) -> Roll:
    rolls, thresholds = distribution(dice)
    return rolls[bisect(thresholds, rng.random())]
