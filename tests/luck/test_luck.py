from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from croupier import Rules
from croupier import throws as every_throw
from croupier.arrays.rolls import Moves
from croupier_solver.evaluator.luck import game_luck, throws
from croupier_solver.evaluator.network import weights_file
from croupier_solver.evaluator.replay import Replay
from croupier_solver.evaluator.training import GENERATIONS


def behind(state):
    return state.round > 1 and state.money[state.seat] == min(state.money) < max(state.money)


def shares(records):
    return np.array(
        [[(s in r.winners) / len(r.winners) for s in range(len(r.seats))] for r in records]
    )


def with_other_throws(replay, row, own, neutral):
    """Games that are the same up to that row, and end with one of these throws and a move."""
    rows = np.tile(np.arange(row + 1), len(own))
    games = Replay(
        np.repeat(np.arange(len(own)), row + 1),
        replay.before.take(rows),
        replay.own[rows],
        replay.neutral[rows],
        Moves(*(column[rows] for column in replay.moves)),
        replay.out[rows],
    )
    last = slice(row, None, row + 1)
    games.own[last], games.neutral[last], games.moves.stop[last] = own, neutral, False
    games.moves.face[last] = (own + neutral).argmax(axis=1) + 1
    games.moves.count[last] = (own + neutral).max(axis=1)
    return throws(games).luck[last]


@pytest.mark.parametrize(
    "rules",
    [
        Rules(),
        Rules("classic", 3),
        pytest.param(Rules("classic", 3, neutral_dice=True), marks=pytest.mark.slow),
    ],
    ids=weights_file,
)
def test_over_all_throws_luck_is_exactly_zero_before_and_after_a_forfeit(recorded, rules):
    def quits(state):
        return state.seat == 1 and state.held[1] <= 3

    record = recorded(replace(rules, rounds=1), 1, slips=0.1, quits=quits)
    replay, spread = Replay.of([record]), 0
    few = np.flatnonzero((replay.own + replay.neutral).sum(axis=1) <= 3)
    for row in {few[0], record.faults[0].move, few[-1]}:
        hands = (every_throw(int(each[row].sum())) for each in (replay.own, replay.neutral))
        cases = [(a, b, p * q) for (a, p), (b, q) in product(*hands)]
        own, neutral, chances = map(np.array, zip(*cases, strict=True))
        luck = with_other_throws(replay, row, own, neutral)
        assert chances @ luck == pytest.approx(0, abs=1e-5)
        spread = max(spread, luck.std())
    assert spread > 0.001


def test_a_seat_keeps_the_luck_of_the_throw_that_it_quits_at_and_has_none_after(recorded):
    rules = Rules("classic", 3)
    played, quit = recorded(rules, 4), recorded(rules, 4, quits=behind)
    fault = quit.faults[0]
    going_on, stopped = (throws(Replay.of([record])) for record in (played, quit))
    until = fault.move + 1
    assert stopped.luck[:until] == pytest.approx(going_on.luck[:until], abs=1e-5)
    assert stopped.luck[fault.move, fault.seat] != 0
    assert not stopped.luck[until:, fault.seat].any()
    assert not stopped.chances[until:, fault.seat].any()


def test_a_game_that_all_forfeit_has_finite_luck(recorded):
    record = recorded(Rules(seats=3), 1, quits=lambda state: True)
    assert not record.winners
    assert np.isfinite(game_luck([record])).all()


def test_a_games_luck_does_not_depend_on_the_others_in_its_batch(recorded):
    records = [recorded(Rules(seats=3, rounds=2), number, slips=0.3) for number in range(3)]
    together = game_luck(records)
    assert together.sum(axis=1) == pytest.approx(0, abs=1e-5)
    assert together[1] == pytest.approx(game_luck(records[1:2])[0], abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("rules", GENERATIONS, ids=weights_file)
def test_luck_explains_some_of_even_weak_bots_results_at_every_table(recorded, rules):
    """With `pass_leftovers` and three seats, the first always wins: there is nothing to explain."""
    records = [recorded(rules, number) for number in range(40)]
    won = shares(records)
    assert (won - game_luck(records)).var(axis=0).sum() < 0.85 * won.var(axis=0).sum() + 0.001


@pytest.mark.parametrize(
    "rules",
    [
        Rules(rounds=1),
        Rules(rounds=20),
        Rules("classic", rounds=9),
        Rules(deck=tuple(range(1, 60)), rounds=6),
    ],
    ids=["one round", "a deck that runs out", "notes that come back", "a deck of its own"],
)
@pytest.mark.slow
def test_luck_still_helps_under_unusual_rules(recorded, rules):
    records = [recorded(rules, number) for number in range(30)]
    won = shares(records)
    assert (won - game_luck(records)).var(axis=0).sum() < 0.8 * won.var(axis=0).sum()


@pytest.mark.parametrize("name", ["standard", "single-throw"])
def test_extreme_cards_and_empty_casinos_give_finite_luck(recorded, name):
    rules = Rules(name, 3, deck=(1, 1, 2, 7, 10**6, 10**12, 10**12))
    luck = game_luck([recorded(rules, number, slips=0.5) for number in range(3)])
    assert 0 < np.abs(luck).max() < 3
