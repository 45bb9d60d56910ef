"""Arrays of facts about one casino, for every way in which its dice can lie.

A casino's *code* is a number with one digit for each colour's dice.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from croupier import Rules
from croupier.rules import DICE
from croupier_solver.chance import Ints

Singles = NDArray[np.float32]

_COUNTS = DICE + 1


def digits(colours: int) -> Ints:
    """By colour: what one die adds to the code."""
    return _COUNTS ** np.arange(colours)


@lru_cache(maxsize=2)
def dice(colours: int) -> Ints:
    """`[code][colour]`: how many dice that colour has on the casino."""
    return np.arange(_COUNTS**colours)[:, None] // digits(colours) % _COUNTS


def paid(rules: Rules, codes: Ints, cards: NDArray[Any]) -> NDArray[Any]:
    """`[position][casino - 1][seat]`: payouts, from the `codes` and `cards` of `Positions`."""
    places = _places(rules.colours, rules.classic).take(codes, axis=0)[..., : rules.seats]
    return cards.take(places + np.arange(0, cards.size, cards.shape[2]).reshape(*codes.shape, 1))


@lru_cache(maxsize=2)
def _places(colours: int, classic: bool) -> Ints:
    """`[code][colour]`: the rank of the card that the colour wins, from 0, or `colours` if none."""
    counts = dice(colours)
    alone = (counts > 0) & ((counts[:, :, None] == counts[:, None]).sum(axis=2) == 1)
    ahead = counts[:, None] > counts[:, :, None]
    if classic:
        return np.where(alone, (ahead & alone[:, None]).sum(axis=2), colours)
    return np.where(alone & ~ahead.any(axis=2), 0, colours)


@lru_cache(maxsize=2)
def features(colours: int) -> Singles:
    """`[code]`: for each colour, its dice, its lead over the best other, and whether it is tied."""
    counts = dice(colours).astype(np.int8)
    others = np.where(np.eye(colours, dtype=bool), np.int8(-1), counts[:, None])
    leads = counts - others.max(axis=2)
    columns = [
        *(counts > count for count in range(5)),
        counts / np.float32(4),
        *(leads > lead for lead in range(-3, 3)),
        (counts > 0) & (others == counts[:, :, None]).any(axis=2),
    ]
    return np.concatenate(columns, axis=1, dtype=np.float32)
