"""The side-by-side playouts restate the rules in NumPy, so they are held to the forward model."""

from random import Random

import numpy as np
import pytest

from croupier import Move, Rules, State
from croupier_bot.house.search.playouts import RoundPlayouts

TABLES = [
    Rules("classic", 2, 1),
    Rules("classic", 5, 1),
    Rules("classic", 2, 1, neutral_dice=True),
    Rules("classic", 3, 1, neutral_dice=True),
    Rules("single-throw", 2, 1),
    Rules("single-throw", 5, 1),
]


class Watched(RoundPlayouts):
    """Notes each step's throws and chosen casinos."""

    def __init__(self, *args):
        self.steps, self._thrown = [], []
        super().__init__(*args)
        self.steps.clear()

    def _throw(self, held, rng):
        self._thrown.append(super()._throw(held, rng))
        return self._thrown[-1]

    def _place(self, casino, own, neutral):
        self.steps.append((self._seat, self._thrown, casino))
        self._thrown = []
        super()._place(casino, own, neutral)


@pytest.mark.parametrize("moves_made", [0, 1])
@pytest.mark.parametrize("rules", TABLES)
def test_each_playout_is_a_legal_round_with_the_right_payout(rules, moves_made):
    rng, copies = Random(5), 8
    start = State(rules, rng.sample(rules.deck, len(rules.deck)))
    start.throw_random(rng)
    for _ in range(moves_made):
        start.apply(start.legal[0])
        start.throw_random(rng)
    playouts = Watched(start.turn(), start.legal, copies)
    takings = playouts.finish(rng).reshape(-1, rules.seats)
    assert len(takings) == len(start.legal) * copies
    for board, paid in enumerate(takings):
        state = start.copy()
        state.apply(start.legal[board // copies])
        for seat, thrown, casinos in playouts.steps:
            rolls = [tuple(throw[:, board].tolist()) for throw in thrown]
            if any(map(any, rolls)):
                assert state.seat == seat
                state.throw(*rolls)
                state.apply(Move(int(casinos[board]) + 1, state.roll[casinos[board]]))
        assert state.over
        assert tuple(paid) == state.money


def test_the_dice_are_fair():
    state = State(Rules("classic"))
    state.throw((8, 0, 0, 0, 0, 0))
    playouts = Watched(state.turn(), state.legal, 20_000)
    playouts.finish(Random(1))
    _, (throw,), _ = playouts.steps[0]
    assert throw.mean(axis=1) == pytest.approx(np.full(6, 8 / 6), abs=0.03)
    assert throw.var(axis=1) == pytest.approx(np.full(6, 8 * 5 / 36), abs=0.05)
