from random import Random

import numpy as np
import pytest

from croupier import IllegalMoveError, Move, Rules, State
from croupier_bot.arrays import playouts


def turn_of(rules, seed=1):
    state = State(rules)
    state.throw_random(Random(seed))
    return state.turn()


def highest_face(turns):
    face = 6 - (turns.roll[:, ::-1] > 0).argmax(axis=1)
    return np.column_stack((face, turns.roll[np.arange(len(turns)), face - 1]))


@pytest.mark.parametrize(
    "rules",
    [Rules(rounds=2), Rules("single-throw", 4), Rules("classic", 3, rounds=2, neutral_dice=True)],
    ids=lambda rules: rules.name,
)
def test_random_playouts_end_as_those_of_the_forward_model(rules):
    turn, rng, money = turn_of(rules), Random(2), []
    for _ in range(600):
        state = State.from_turn(turn, rng)
        state.apply(turn.legal[-1])
        while not state.over:
            state.throw_random(rng)
            state.apply(rng.choice(state.legal))
        money.append(state.money)
    ended = playouts(turn, 3000, rng, moves=turn.legal[-1:])
    error = np.std(money, axis=0) / np.sqrt(500)
    assert (abs(ended.money[0].mean(axis=0) - np.mean(money, axis=0)) < 4 * error).all()
    assert ended.win_share.sum(axis=2) == pytest.approx(1)


def test_every_move_meets_the_same_chance_and_a_seed_repeats_it():
    turn = turn_of(Rules("classic", 3, neutral_dice=True))
    twice = [turn.legal[0], turn.legal[1], turn.legal[0]]
    first, again = (playouts(turn, 20, 3, moves=twice, policy=highest_face) for _ in range(2))
    assert first.money.shape == (3, 20, 3)
    assert (first.money == again.money).all() and (first.money[0] == first.money[2]).all()
    assert len(np.unique(first.money[0], axis=0)) == 20


def test_playouts_can_stop_with_the_round():
    state = State(Rules(), order=[10, 20, 30, 40, 50, 60, 70])
    state.throw((0, 0, 0, 0, 0, 8))
    state.apply(Move(6, 2, stop=True))
    state.throw((5, 0, 0, 0, 0, 3))
    moves = [Move(6, 3, stop=True), Move(1, 5, stop=True)]
    money, win_share = playouts(state.turn(), 2, moves=moves, until="round")
    assert money.tolist() == [[[0, 60]] * 2, [[60, 10]] * 2]
    assert win_share.tolist() == [[[0, 1]] * 2, [[1, 0]] * 2]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"moves": [Move(1, 9)]}, IllegalMoveError, "count=9"),
        ({"moves": []}, ValueError, "at least one move"),
        ({"until": "turn"}, ValueError, "until"),
        ({"policy": lambda turns: [(2, 9)] * len(turns)}, IllegalMoveError, "face=2, count=9"),
        ({"policy": lambda turns: turns.seat}, TypeError, "a move for each turn"),
    ],
)
def test_mistakes_are_named(options, error, message):
    with pytest.raises(error, match=message):
        playouts(turn_of(Rules()), 2, **options)
