"""Plays each round of two-seat "standard" exactly, and searches under any other rules."""

from croupier.rules import DICE, STANDARD
from croupier_bot import Bot, Clock, Move, Rules, Turn, run
from croupier_bot.house.search.casinos import casinos
from croupier_bot.house.search.playouts import best_by_playouts
from croupier_bot.house.search.standard import plan_turn
from croupier_solver.chance import reuse_memory
from croupier_solver.plan import Plan, placements
from croupier_solver.round import dice_of, shared_solver, solvable


class Expert(Bot):
    """An open game keeps only the plan of its latest turn. All other tables are the process's."""

    def __init__(self) -> None:
        self._planned: tuple[int, Plan] | None = None

    @classmethod
    def setup(cls, rules: Rules, clock: Clock) -> None:
        """Builds the shared tables now, so that no game's clock pays for them."""
        reuse_memory()
        if solvable(rules):
            shared_solver(rules.pass_leftovers)
        if rules.name == STANDARD:
            placements(DICE)
        else:
            casinos(rules)

    def act(self, turn: Turn) -> Move:
        if len(turn.legal) == 1:
            return turn.legal[0]
        if turn.rules.name != STANDARD:
            return best_by_playouts(turn, self.rng)
        return self._plan(turn).best(dice_of(turn, turn.seat), turn.legal)

    def _plan(self, turn: Turn) -> Plan:
        if self._planned is None or self._planned[0] != turn.round:
            rules = turn.rules
            planner = shared_solver(rules.pass_leftovers).plan if solvable(rules) else plan_turn
            self._planned = turn.round, planner(turn)
        return self._planned[1]


if __name__ == "__main__":
    run(Expert)
