"""The solver's hot path: the expected value of the best move, over every possible throw."""

from functools import cache
from itertools import product
from math import factorial, prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from croupier.rules import CASINOS

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]

_HALF = CASINOS // 2
_BLOCK = 1 << 19  # throws times positions in one block, sized to fit the CPU's cache


def reuse_memory() -> None:
    """Makes glibc reuse freed memory, which cuts solving a layout of prizes from 52 ms to 31.

    Once glibc has freed a block this large, it keeps smaller ones instead of asking the kernel
    for fresh pages.
    """
    np.empty(30 << 20, np.uint8)


class _Split(NamedTuple):
    """The throws with a given number of dice on faces 1 to 3: each low half with each high half."""

    low: slice
    high: slice
    chances: Floats


@cache
def _halves(dice: int) -> tuple[Ints, list[_Split]]:
    """The counts that three faces can show, as `[face][half]`, and how the halves pair up."""
    halves = sorted((h for h in product(range(dice + 1), repeat=_HALF) if sum(h) <= dice), key=sum)
    starts = np.searchsorted([sum(half) for half in halves], range(dice + 2))
    weights = np.array([1 / prod(map(factorial, half)) for half in halves])
    splits = []
    for shown in range(dice + 1):
        low, high = (slice(starts[n], starts[n + 1]) for n in (shown, dice - shown))
        chances = np.outer(weights[low], weights[high]).ravel() * factorial(dice) / CASINOS**dice
        splits.append(_Split(low, high, chances))
    return np.array(halves).T, splits


def mean_best(values: Floats) -> Floats:
    """Each position's value before a throw, from `values[face - 1, count - 1, position]`.

    The second axis is as long as the throw has dice. A face that shows n times allows any count up
    to n. Taking the best of three faces first leaves one comparison for a throw, in place of five.
    """
    _, dice, positions = values.shape
    halves, splits = _halves(dice)
    step = _BLOCK // sum(split.chances.size for split in splits)
    means = np.zeros(positions)
    for start in range(0, positions, step):
        block = values[:, :, start : start + step]
        best = np.empty((CASINOS, dice + 1, block.shape[2]))
        best[:, 0] = -np.inf
        for count in range(dice):
            np.maximum(best[:, count], block[:, count], out=best[:, count + 1])
        lows, highs = _best_of_half(best[:_HALF], halves), _best_of_half(best[_HALF:], halves)
        for low, high, chances in splits:
            by_throw = np.maximum(lows[low, None], highs[None, high]).reshape(chances.size, -1)
            # einsum, unlike `@`, never starts BLAS threads, whose time a bot would be charged.
            means[start : start + step] += np.einsum("t,tp->p", chances, by_throw)
    return means


def _best_of_half(best: Floats, halves: Ints) -> Floats:
    result: Floats = best[0, halves[0]]
    for face in range(1, _HALF):
        np.maximum(result, best[face, halves[face]], out=result)
    return result
