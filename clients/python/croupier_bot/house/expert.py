"""Plays each round of two-seat "standard" exactly, and searches under any other rules."""

from croupier.rules import DICE, STANDARD
from croupier_bot import Bot, Clock, Move, Rules, Turn, run
from croupier_bot.house.search.casinos import casinos
from croupier_bot.house.search.playouts import best_by_playouts
from croupier_bot.house.search.standard import turn_strategy
from croupier_solver.chance import reuse_memory
from croupier_solver.round import Solver, dice_of, shared_solver, solvable
from croupier_solver.strategy import Strategy, placements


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
        if rules.name == STANDARD:
            placements(DICE)
        else:
            casinos(rules)

    @classmethod
    def solver(cls, rules: Rules) -> Solver:
        return shared_solver(rules.pass_leftovers)

    def act(self, turn: Turn) -> Move:
        if len(turn.legal) == 1:
            return turn.legal[0]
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
