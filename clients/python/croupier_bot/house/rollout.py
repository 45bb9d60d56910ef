"""A Monte Carlo search: tries each promising move, and plays the round out on the forward model."""

from random import Random

from croupier_bot import Bot, Move, State, Turn, run
from croupier_bot.house.policy import spiteful


class Rollout(Bot):
    playouts = 12
    """How many times the round is played out for each candidate move."""
    candidates = 3

    def act(self, turn: Turn) -> Move:
        rated = sorted(spiteful(turn.rules).rated(turn), reverse=True)
        moves = [entry[-1] for entry in rated[: self.candidates]]
        if len(moves) == 1:
            return moves[0]
        start, seed = State.from_turn(turn), self.rng.getrandbits(32)
        return max(moves, key=lambda move: self._total_lead(start, move, Random(seed)))

    def _total_lead(self, start: State, move: Move, rng: Random) -> int:
        choose, lead = spiteful(start.rules).choose, 0
        for _ in range(self.playouts):
            state = start.copy()
            state.apply(move)
            while state.round == start.round and not state.over:
                state.throw_random(rng)
                state.apply(choose(state))
            lead += state.money[start.seat] * start.rules.seats - sum(state.money)
        return lead


if __name__ == "__main__":
    run(Rollout)
