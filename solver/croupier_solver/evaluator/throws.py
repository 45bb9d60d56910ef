"""How likely each of a seat's options is to be the best that its throw allows.

An option is what one face offers when it shows on so many of the seat's own dice and so many
neutral ones. Options are ranked, so a throw is worth the highest of its six faces' ranks.
"""

from functools import cache
from itertools import product
from math import factorial, prod
from typing import NamedTuple

import numpy as np

from croupier.rules import CASINOS
from croupier_solver.chance import Floats, Ints

_HALF = CASINOS // 2


class _Halves(NamedTuple):
    """Every way in which three of the faces can show in a throw."""

    own: Ints  # [face][half]
    neutral: Ints
    splits: Ints  # an index for the half's dice totals; a throw's two halves have mirrored indexes
    weights: Floats


@cache
def _halves(own: int, neutral: int) -> _Halves:
    def counts(dice: int) -> list[tuple[int, ...]]:
        return [half for half in product(range(dice + 1), repeat=_HALF) if sum(half) <= dice]

    pairs = list(product(counts(own), counts(neutral)))
    owns, neutrals = np.array(pairs).transpose(1, 2, 0)
    weights = np.array([1 / prod(map(factorial, a + b)) for a, b in pairs])
    return _Halves(owns, neutrals, owns.sum(0) * (neutral + 1) + neutrals.sum(0), weights)


def rank_chances(ranks: Ints, own: int, neutral: int) -> Floats:
    """`[position][rank]`, from `ranks[position][own shown][neutral shown][face - 1]`. Exact.

    Once it is known how many dice show 1, 2 or 3, the two halves of a throw are independent. So
    this visits 2 x 165 halves in place of 1,287 throws, and 2 x 5,775 in place of 162,162.
    """
    halves, positions, options = _halves(own, neutral), len(ranks), ranks[0].size
    splits = (own + 1) * (neutral + 1)
    cells = (np.arange(positions)[:, None] * splits + halves.splits) * options
    weights = np.tile(halves.weights, positions)

    def at_most(first: int) -> Floats:
        faces = np.arange(first, first + _HALF)[:, None]
        best = ranks[:, halves.own, halves.neutral, faces].max(axis=1)
        sums = np.bincount((cells + best).ravel(), weights, positions * splits * options)
        return sums.reshape(positions, splits, options).cumsum(axis=2)

    both = np.einsum("psr,psr->pr", at_most(0), at_most(_HALF)[:, ::-1])
    both *= factorial(own) * factorial(neutral) / CASINOS ** (own + neutral)
    chances: Floats = np.diff(both, axis=1, prepend=0)
    return chances
