from functools import cache
from itertools import product
from random import Random
from statistics import fmean, stdev

import numpy as np
import pytest

from croupier import Move, Rules, State, throws
from croupier.moves import LEGAL_MOVES
from croupier_solver.chance import mean_best
from croupier_solver.round import Solver, dice_of, shared_solver
from croupier_solver.strategy import placements

EMPTY = (0,) * 6


class BruteForce:
    """Expectimax over every throw and legal move, stops included, with nothing merged."""

    def __init__(self, prizes, dice, pass_leftovers):
        self.prizes, self.dice, self.pass_leftovers = prizes, dice, pass_leftovers
        self.value = cache(self.value)

    def value(self, own, rival, held):
        """For the mover, before its throw. `rival` is None while the rival has yet to play."""
        if held == 0 and rival is None:
            return -self.value(EMPTY, own, self.dice - self.pass_leftovers * sum(own))
        if held == 0:
            casinos = zip(self.prizes, own, rival, strict=True)
            return sum(prize * ((a > b) - (a < b)) for prize, a, b in casinos)
        return sum(
            chance * max(self.after(own, rival, held, m) for m in LEGAL_MOVES["standard"][roll])
            for roll, chance in throws(held)
        )

    def after(self, own, rival, held, move):
        placed = (*own[: move.face - 1], own[move.face - 1] + move.count, *own[move.face :])
        return self.value(placed, rival, 0 if move.stop else held - move.count)


@pytest.mark.parametrize(
    ("dice", "prizes", "pass_leftovers"),
    [
        (3, (50, 100, 10, 60, 50, 30), False),
        (3, (0, 0, 70, 0, 20, 0), False),
        (3, (10**12, 1, 5, 10**11, 3, 10**12), False),
        pytest.param(4, (90, 20, 60, 100, 40, 10), False, marks=pytest.mark.slow),
        (4, (90, 20, 60, 100, 40, 10), True),
    ],
)
def test_every_position_agrees_with_brute_force(dice, prizes, pass_leftovers):
    solver = Solver(dice, pass_leftovers=pass_leftovers)
    brute = BruteForce(prizes, dice, pass_leftovers)
    close = {"abs": max(prizes) * 1e-12}
    first = solver.first(prizes)
    for own in placements(dice).number:
        assert first.value(own) == pytest.approx(brute.value(own, None, dice - sum(own)), **close)
    for rival in placements(dice).number:
        second, hand = solver.second(prizes, rival), dice - pass_leftovers * sum(rival)
        positions = list(placements(hand).number)
        expected = [brute.value(own, rival, hand - sum(own)) for own in positions]
        np.testing.assert_allclose(
            list(map(second.value, positions)), expected, rtol=0, atol=close["abs"]
        )


def test_the_chosen_move_is_as_good_as_any_by_brute_force():
    prizes = (50, 100, 10, 60, 50, 30)
    strategy, brute = Solver(3).first(prizes), BruteForce(prizes, 3, False)
    for roll, _ in throws(3):
        legal = LEGAL_MOVES["standard"][roll]
        values = {move: brute.after(EMPTY, None, 3, move) for move in legal}
        assert values[strategy.best(EMPTY, legal)] == pytest.approx(max(values.values()))


def test_the_mean_of_the_best_face_agrees_with_every_ordered_throw():
    values = np.random.default_rng(1).normal(size=(6, 5, 3))
    bests = [
        np.max([values[face, : dice.count(face)].max(axis=0) for face in set(dice)], axis=0)
        for dice in product(range(6), repeat=5)
    ]
    assert mean_best(values) == pytest.approx(np.mean(bests, axis=0))


@pytest.mark.parametrize("pass_leftovers", [False, True])
def test_the_predicted_value_is_the_mean_of_simulated_rounds(pass_leftovers):
    cards = (60_000, 10_000, 100_000, 50_000, 80_000, 50_000)
    rules = Rules(rounds=1, deck=cards, pass_leftovers=pass_leftovers)
    solver, rng, leads = shared_solver(pass_leftovers), Random(1), []
    first, second = solver.first(cards), cache(solver.second)
    for _ in range(4000):
        state = State(rules, cards)
        while not state.over:
            state.throw_random(rng)
            strategy = second(cards, tuple(dice_of(state, 0))) if state.seat else first
            state.apply(strategy.best(dice_of(state, state.seat), state.legal))
        leads.append(state.money[0] - state.money[1])
    error = stdev(leads) / len(leads) ** 0.5
    assert error < 1500
    assert fmean(leads) == pytest.approx(first.value(), abs=3 * error)


def test_layouts_that_differ_only_in_order_share_a_solution():
    solver = Solver(3)
    strategy, mirrored = solver.first((1, 2, 3, 4, 5, 9)), solver.first((9, 5, 4, 3, 2, 1))
    assert strategy._values is mirrored._values
    assert strategy.value((0, 1, 0, 0, 0, 1)) == mirrored.value((1, 0, 0, 0, 1, 0))


def test_a_second_mover_that_stops_is_valued_by_the_board_as_it_stands(position):
    cards = (10, 20, 30, 40, 50, 60)
    steps = [((0, 0, 0, 0, 0, 8), Move(6, 2, True))]
    turn = position(Rules(deck=cards), cards, steps, (0, 0, 0, 0, 6, 2))
    solver = shared_solver(False)
    strategy = solver.strategy(turn)
    assert solver.move_value(turn, Move(5, 1, True), strategy) == 50 - 60
    assert solver.move_value(turn, Move(6, 2, True), strategy) == 0


def test_a_first_mover_that_stops_is_valued_after_the_best_reply(position):
    cards = (60, 50, 40, 30, 20, 10)
    turn = position(Rules(deck=cards, pass_leftovers=True), cards, [], (7, 0, 0, 0, 0, 1))
    solver = shared_solver(True)
    # The rival gets one die, which takes any card but the first.
    value = solver.move_value(turn, Move(1, 7, True), solver.strategy(turn))
    assert value == pytest.approx(60 - (50 + 40 + 30 + 20 + 10) / 6)
