"""What the second mover's best play gains, against every board that the first can leave.

A casino matters to the second mover only through its *need*: the dice that it would take to lead
there. Drawing level gains the prize once (the rival loses it), and leading gains it again. A need
of 0 stands for every casino with nothing more to gain, won or out of reach, so that most boards
soon share their positions. Which positions follow which does not depend on the prizes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from croupier.rules import CASINOS
from croupier_solver.chance import Floats, Ints, mean_best
from croupier_solver.strategy import placements


class _Level(NamedTuple):
    """The positions with one number of dice held, as `[face - 1][count - 1][position]`."""

    successors: Ints
    gains: NDArray[np.int8]  # how many times the move gains its casino's prize


class Replies:
    """The second mover's positions and moves, for a first mover that placed all its dice."""

    def __init__(self, dice: int) -> None:
        # A position's code has the dice held as its leading digit, and then the six needs.
        self._base = dice + 2
        self._digits = self._base ** np.arange(CASINOS)
        self._held_digit = self._base**CASINOS
        openings = self._codes(placements(dice).full + 1, dice)
        reached: list[list[Ints]] = [[] for _ in range(dice)] + [[openings]]
        codes, moves = [], []
        for held in range(dice, 0, -1):
            codes.append(np.unique(np.concatenate(reached[held])))
            moves.append(level := self._moves(codes[-1], held))
            for count in range(1, held):
                reached[held - count].append(np.unique(level.successors[:, count - 1]))
        numbered = np.concatenate([np.zeros(1, np.intp), *reversed(codes)])  # 0: no dice are left
        self._levels = [
            _Level(np.searchsorted(numbered, successors), gains)
            for successors, gains in reversed(moves)
        ]
        self._openings = np.searchsorted(numbered, openings)
        self.positions = numbered.size

    def gains(self, prizes: Floats) -> Floats:
        """The expected gain in money difference, for each of `placements(dice).full`."""
        values, start = np.zeros(self.positions), 1
        for successors, gains in self._levels:
            by_move = values.take(successors)
            by_move += gains * prizes[:, None, None]
            end = start + successors.shape[2]
            values[start:end], start = mean_best(by_move), end
        return values[self._openings]

    def _codes(self, needs: Ints, held: int) -> Ints:
        in_reach = (needs > 0) & (needs - 1 <= held) & (held > 0)
        codes: Ints = (needs * in_reach) @ self._digits + held * self._held_digit
        return codes

    def _moves(self, codes: Ints, held: int) -> _Level:
        """Every move from these positions, with its successor as a code."""
        needs = codes[:, None] // self._digits % self._base
        shape = CASINOS, held, codes.size
        level = _Level(np.empty(shape, np.intp), np.empty(shape, np.int8))
        for casino in range(CASINOS):
            need = needs[:, casino]
            for count in range(1, held + 1):
                after = needs.copy()
                after[:, casino] = left = np.maximum(need - count, 0)
                level.successors[casino, count - 1] = self._codes(after, held - count)
                level.gains[casino, count - 1] = np.minimum(need, 2) - np.minimum(left, 2)
        return level
