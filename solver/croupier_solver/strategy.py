"""The best way to play one turn of "standard", for any payoff on where the dice end up."""

from collections.abc import Sequence
from copy import copy
from functools import cache
from itertools import combinations_with_replacement
from typing import Self

import numpy as np

from croupier import Move
from croupier.rules import CASINOS
from croupier_solver.chance import Floats, Ints, mean_best

_CASINOS = tuple(range(CASINOS))


class Placements:
    """Every way in which up to `dice` dice of one seat can lie, numbered from the emptiest."""

    def __init__(self, dice: int) -> None:
        by_size = [
            [tuple(map(c.count, _CASINOS)) for c in combinations_with_replacement(_CASINOS, size)]
            for size in range(dice + 1)
        ]
        self.number = {placed: n for n, placed in enumerate(p for size in by_size for p in size)}
        self.full: Ints = np.array(by_size[dice])
        """The placements of all the dice, as `[placement][casino - 1]`. They are numbered last."""
        self.successors = [self._successors(by_size[dice - n], n) for n in range(1, dice + 1)]
        """`[held - 1][face - 1][count - 1][placement]`: the number of the resulting placement."""

    def _successors(self, placements: list[tuple[int, ...]], held: int) -> Ints:
        def after(casino: int, count: int) -> list[int]:
            return [
                self.number[*p[:casino], p[casino] + count, *p[casino + 1 :]] for p in placements
            ]

        return np.array([[after(c, count) for count in range(1, held + 1)] for c in _CASINOS])


placements = cache(Placements)


class Strategy:
    """The expected payoff of every partial placement, with best play until no die is left.

    The strategy never stops, so it is exact only for a payoff that one more die on the board
    cannot lower. A Strategy for 8 dice takes 24 kB.
    """

    __slots__ = ("_number", "_order", "_values", "tolerance")

    def __init__(self, dice: int, payoffs: Floats) -> None:
        """`payoffs` has one value for each of `placements(dice).full`."""
        graph = placements(dice)
        self._number = graph.number
        self._order: Sequence[int] = _CASINOS
        self.tolerance = 1e-13 * float(np.abs(payoffs).max())
        """Values that are closer than this differ only by rounding."""
        self._values = values = np.empty(len(graph.number))
        end = values.size - payoffs.size
        values[end:] = payoffs
        for successors in graph.successors:
            start = end - successors.shape[2]
            values[start:end], end = mean_best(values[successors]), start

    def reordered(self, order: Sequence[int]) -> Self:
        """The same solution for a board whose casino `order[i]` plays the part of casino `i`."""
        other = copy(self)
        other._order = order
        return other

    def value(self, placed: Sequence[int] = (0,) * CASINOS) -> float:
        """The expected payoff with the seat's dice at `placed`, before its next throw."""
        return float(self._values[self._number[tuple([placed[c] for c in self._order])]])

    def best(self, placed: Sequence[int], legal: Sequence[Move]) -> Move:
        """The best move that does not stop. Near ties go to the first, so all machines agree."""
        values = {move: self.value(with_move(placed, move)) for move in legal if not move.stop}
        enough = max(values.values()) - self.tolerance
        return next(move for move, value in values.items() if value >= enough)


def with_move(placed: Sequence[int], move: Move) -> list[int]:
    after = list(placed)
    after[move.face - 1] += move.count
    return after
