"""Plays each round of two-seat "standard" exactly. Under other rules it makes the move that the
evaluator values most, or searches where that is stronger.
"""

import os
from random import Random

if __name__ == "__main__":  # before NumPy loads: a bot is charged for the time of every thread
    os.environ["OPENBLAS_NUM_THREADS"] = "1"

from croupier import State
from croupier.arrays.turns import Turns
from croupier.rules import DICE, MAX_SEATS, STANDARD
from croupier_bot import Bot, Clock, Move, Rules, Turn, run
from croupier_bot.house.search.casinos import casinos
from croupier_bot.house.search.playouts import best_by_playouts
from croupier_bot.house.search.standard import turn_strategy
from croupier_solver.chance import reuse_memory
from croupier_solver.evaluator.advice import best_at_a_glance
from croupier_solver.round import Solver, dice_of, shared_solver, solvable
from croupier_solver.strategy import Strategy, placements


def asks_evaluator(rules: Rules) -> bool:
    """The evaluator is quicker than the searches. But it was measured to be weaker in "standard"
    against careless rivals, with a deck that it was not trained on, and in "classic" with five
    colours of dice.
    """
    crowded = rules.classic and rules.colours == MAX_SEATS
    return not (rules.name == STANDARD or rules.custom_deck or crowded)


class Expert(Bot):
    """An open game keeps only its latest turn's strategy. All games share the solver's arrays."""

    def __init__(self) -> None:
        self._latest: tuple[int, Strategy] | None = None

    @classmethod
    def setup(cls, rules: Rules, clock: Clock) -> None:
        """Builds the shared arrays now, so that no game's clock pays for them."""
        reuse_memory()
        if solvable(rules):
            cls.solver(rules)
        if asks_evaluator(rules):
            state = State(rules)
            state.throw_random(Random(0))
            best_at_a_glance(Turns.gather([state.turn()]))
        elif rules.name == STANDARD:
            placements(DICE)
        else:
            casinos(rules)

    @classmethod
    def solver(cls, rules: Rules) -> Solver:
        return shared_solver(rules.pass_leftovers)

    def act(self, turn: Turn) -> Move:
        if len(turn.legal) == 1:
            return turn.legal[0]
        if asks_evaluator(turn.rules):
            [(face, count)] = best_at_a_glance(Turns.gather([turn])).tolist()
            return Move(face, count)
        if turn.rules.name != STANDARD:
            return best_by_playouts(turn, self.rng)
        return self._strategy(turn).best(dice_of(turn, turn.seat), turn.legal)

    def _strategy(self, turn: Turn) -> Strategy:
        if self._latest is None or self._latest[0] != turn.round:
            rules = turn.rules
            solve = self.solver(rules).strategy if solvable(rules) else turn_strategy
            self._latest = turn.round, solve(turn)
        return self._latest[1]


if __name__ == "__main__":
    run(Expert)
