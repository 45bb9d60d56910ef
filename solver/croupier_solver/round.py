"""One round of two-seat "standard", solved for the expected difference in money."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from croupier import Move, Rules, Turn
from croupier.rules import CASINOS, DICE, STANDARD
from croupier_solver.chance import Floats, reuse_memory
from croupier_solver.replies import Replies
from croupier_solver.strategy import Strategy, placements, with_move

_LAYOUTS_KEPT = 2048  # 50 MB of solved prize layouts. The usual deck gives 3,253, many rare.


def solvable(rules: Rules) -> bool:
    return rules.name == STANDARD and rules.seats == 2


class Solver:
    """Solves a round. A value is the mover's takings less its rival's, if both play their best.

    `prizes` and a seat's dice have one number for each casino. Best play never needs to stop: a
    further die cannot lower the payout at its casino, and with `pass_leftovers` placing a die also
    keeps it from the rival.
    """

    def __init__(self, dice: int = DICE, *, pass_leftovers: bool = False) -> None:
        reuse_memory()
        self._dice = dice
        self._replies = None if pass_leftovers else Replies(dice)
        self._opening = lru_cache(_LAYOUTS_KEPT)(self._solve_opening)

    def first(self, prizes: Sequence[int]) -> Strategy:
        """The first mover's strategy, which allows for the second's best reply."""
        order = sorted(range(CASINOS), key=prizes.__getitem__)
        return self._opening(tuple(sorted(prizes))).reordered(order)

    def second(self, prizes: Sequence[int], rival: Sequence[int]) -> Strategy:
        """The second mover's strategy, once the first has left its dice at `rival`."""
        dice = self._dice if self._replies else self._dice - sum(rival)
        leads = np.sign(placements(dice).full - rival)
        return Strategy(dice, (leads @ np.array(prizes)).astype(float))

    def strategy(self, turn: Turn) -> Strategy:
        """The strategy for the seat to move, valid for the rest of that seat's turn."""
        if _moves_first(turn):
            return self.first(_prizes(turn))
        return self.second(_prizes(turn), dice_of(turn, 1 - turn.seat))

    def move_value(self, turn: Turn, move: Move, strategy: Strategy) -> float:
        """The value of any legal move, a stop included. `strategy` is the turn's strategy."""
        placed = with_move(dice_of(turn, turn.seat), move)
        if not move.stop:
            return strategy.value(placed)
        if _moves_first(turn):
            return -self.second(_prizes(turn), placed).value()
        return float(np.sign(np.subtract(placed, dice_of(turn, 1 - turn.seat))) @ _prizes(turn))

    def loss(self, turn: Turn, move: Move, strategy: Strategy) -> tuple[float, Move]:
        """Returns how much less `move` is worth than the best move, and that best move."""
        best = strategy.best(dice_of(turn, turn.seat), turn.legal)
        loss = self.move_value(turn, best, strategy) - self.move_value(turn, move, strategy)
        return (loss if loss > strategy.tolerance else 0.0), best

    def opening_payoffs(self, prizes: tuple[int, ...]) -> Floats:
        """The first mover's value for each of `placements(dice).full`. This is the slow part."""
        payoffs: Floats = (np.sign(placements(self._dice).full) @ np.array(prizes)).astype(float)
        if self._replies:
            payoffs -= self._replies.gains(np.array(prizes, float))
        return payoffs

    def _solve_opening(self, prizes: tuple[int, ...]) -> Strategy:
        return Strategy(self._dice, self.opening_payoffs(prizes))


@lru_cache(maxsize=2)
def shared_solver(pass_leftovers: bool) -> Solver:
    """The process's solver for real games, so that they share solved layouts."""
    return Solver(pass_leftovers=pass_leftovers)


def dice_of(turn: Turn, seat: int) -> list[int]:
    return [casino[seat] for casino in turn.board]


def _moves_first(turn: Turn) -> bool:
    return turn.seat == (turn.round - 1) % 2


def _prizes(turn: Turn) -> list[int]:
    return [sum(cards) for cards in turn.prizes]
