"""Plays to win the game, not for money: it searches on the evaluator, under any rules."""

import os
from random import Random

if __name__ == "__main__":  # Set before NumPy loads: a bot is charged for every thread's time.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"

from croupier import State
from croupier_bot import Bot, Clock, Move, Rules, Turn, run
from croupier_solver.chance import reuse_memory
from croupier_solver.evaluator.advice import Adviser


class Master(Bot):
    def __init__(self) -> None:
        self._adviser = Adviser()

    @classmethod
    def setup(cls, rules: Rules, clock: Clock) -> None:
        """Plays a round, which builds the shared arrays, so that no game's clock pays for them."""
        reuse_memory()
        state, adviser, rng = State(rules), Adviser(), Random(0)
        while state.round == 1 and not state.over:
            state.throw_random(rng)
            state.apply(adviser.best(state.turn()))

    def act(self, turn: Turn) -> Move:
        return self._adviser.best(turn) if len(turn.legal) > 1 else turn.legal[0]


if __name__ == "__main__":
    run(Master)
