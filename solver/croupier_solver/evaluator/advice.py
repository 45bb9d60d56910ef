"""Values each legal move of a turn, by a deeper search than computing luck can afford."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from croupier import Move, Turn
from croupier.arrays.slots import Floats
from croupier.arrays.turns import Turns
from croupier.rules import STANDARD
from croupier_solver.evaluator.positions import Positions
from croupier_solver.evaluator.search import evaluator, merit
from croupier_solver.round import dice_of
from croupier_solver.strategy import Strategy, placements, with_move


class Adviser:
    """Advises one seat of one game. `worth` reduces the evaluator's values to the mover's score.

    In "standard" the rest of the turn is solved exactly, and the network values only the boards
    at the turn's end. Under other rules the search goes through the next seat's throw and move.
    """

    def __init__(self, worth: Callable[[Any], Floats] = merit) -> None:
        self._worth = worth
        self._latest: tuple[int, Strategy] | None = None

    def best(self, turn: Turn) -> Move:
        """The best move that does not stop. The network's error exceeds what a stop can gain."""
        worths = zip(self.searched(turn), turn.legal, strict=True)
        return max((worth, move) for worth, move in worths if not move.stop)[1]

    def searched(self, turn: Turn) -> Floats:
        """The worth of each move in `turn.legal`, by search."""
        before, judge = Positions.of(Turns.gather([turn])), evaluator(turn.rules)
        if turn.rules.name == STANDARD:
            strategy, placed = self._strategy(turn, before), dice_of(turn, turn.seat)
            worths = np.array([strategy.value(with_move(placed, move)) for move in turn.legal])
            if stops := [at for at, move in enumerate(turn.legal) if move.stop]:
                after = _after(turn, before, [turn.legal[at] for at in stops])
                worths[stops] = self._worth(judge.values(after))
            return worths
        after = _after(turn, before, turn.legal)
        values, going = judge.values(after), after.dice_left > 0
        if going.any():
            values[going] = judge.next_throw(after.take(going))
        return self._worth(values)

    def glanced(self, turn: Turn) -> Floats:
        """The worth of each move in `turn.legal`, by the evaluator's values with no search."""
        after = _after(turn, Positions.of(Turns.gather([turn])), turn.legal)
        return self._worth(evaluator(turn.rules).values(after))

    def _strategy(self, turn: Turn, before: Positions) -> Strategy:
        if self._latest is None or self._latest[0] != turn.round:
            placed = dice_of(turn, turn.seat)
            dice = turn.held[turn.seat] + sum(placed)
            boards = placements(dice).full
            ends = before.spent(before.own[:, 0], before.neutral[:, 0])
            ends = ends.take(np.zeros(len(boards), np.intp))
            ends.codes[:] += boards - placed
            payoffs = self._worth(evaluator(turn.rules).values(ends))
            self._latest = turn.round, Strategy(dice, payoffs.astype(float))
        return self._latest[1]


def _after(turn: Turn, before: Positions, moves: Sequence[Move]) -> Positions:
    faces, counts, stops = np.array(moves).T
    neutral = np.array(turn.neutral_roll)[faces - 1]
    return before.take(np.zeros_like(faces)).after(faces - 1, counts - neutral, neutral, stops > 0)
