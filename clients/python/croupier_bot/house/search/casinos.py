"""Precomputes whom a casino pays, for every combination of dice on it."""

from functools import lru_cache
from itertools import product
from math import comb

import numpy as np
from numpy.typing import NDArray

from croupier import Rules
from croupier.payout import paid_colours
from croupier.rules import CASINOS, DICE
from croupier_solver.chance import Floats, Ints

_COUNTS = DICE + 1
_NOBODY = -1
_CARDS_FORESEEN = 2  # Prospects ignore a casino's further cards, which are rare and small.


class CasinoLookup:
    """Tables indexed by a casino's *code*: a number with one digit for each colour's dice."""

    def __init__(self, rules: Rules) -> None:
        colours = rules.colours
        self.digits: Ints = _COUNTS ** np.arange(colours)[::-1]
        """By colour: what one die adds to the code."""
        self.codes = _COUNTS**colours
        paid = (paid_colours(d, rules.classic) for d in product(range(_COUNTS), repeat=colours))
        padded = [takers + (_NOBODY,) * (colours - len(takers)) for takers in paid]
        self.takers = np.array(padded, np.int8).T.copy()
        """`[card][code]`: the colour that takes the casino's highest card, its next, and so on."""
        self.prospects = [self._prospects(rules, seat) for seat in range(rules.seats)]
        """`[seat][card][held * codes + code]`: the seat's chance of the card less the average
        rival's, if every colour has yet to scatter `held` dice over the casinos."""

    def _prospects(self, rules: Rules, seat: int) -> NDArray[np.float32]:
        shares = np.zeros(rules.colours + 1)  # The extra last item is what _NOBODY (-1) indexes.
        shares[: rules.seats] = -1 / (rules.seats - 1)
        shares[seat] = 1
        now = shares[self.takers[:_CARDS_FORESEEN]]
        by_held = []
        for held in range(1 if rules.shared_pool else _COUNTS):
            later, arrivals = now, _arrivals(held)
            for digit in self.digits:
                later = np.einsum("ab,xby->xay", arrivals, later.reshape(-1, _COUNTS, digit))
            by_held.append(later.reshape(now.shape).astype(np.float32))
        return np.concatenate(by_held, axis=1)


casinos = lru_cache(maxsize=1)(CasinoLookup)


def _arrivals(held: int) -> Floats:
    """`[a][b]`: the chance that a colour with `a` dice on a casino ends with `b`."""
    chances = np.zeros((_COUNTS, _COUNTS))
    for placed, more in product(range(_COUNTS), range(held + 1)):
        ways = comb(held, more) * (CASINOS - 1) ** (held - more)
        chances[placed, min(placed + more, DICE)] += ways / CASINOS**held
    return chances
