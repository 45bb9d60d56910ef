"""The evaluator restates parts of the rules in arrays, so it is held to the forward model."""

from dataclasses import replace
from itertools import product
from random import Random

import numpy as np
import pytest

from croupier import Move, Rules, State, throws
from croupier.arrays.turns import Turns
from croupier.replay import positions
from croupier_solver.evaluator import learning, network
from croupier_solver.evaluator.last_turn import Solving
from croupier_solver.evaluator.network import CHANCE, LEAD, WEIGHTS, Weights, weights_file
from croupier_solver.evaluator.positions import Positions, turned
from croupier_solver.evaluator.replay import Replay
from croupier_solver.evaluator.search import evaluator
from croupier_solver.evaluator.throws import rank_chances
from croupier_solver.evaluator.training import GENERATIONS, train

EVERY_TABLE = [
    *(Rules(name, n) for name in ("standard", "single-throw", "classic") for n in range(2, 6)),
    *(Rules(seats=seats, pass_leftovers=True) for seats in range(2, 6)),
    *(Rules("classic", seats, neutral_dice=True) for seats in range(2, 5)),
]


def test_every_table_has_weights_that_the_training_command_makes():
    assert set(GENERATIONS) == set(EVERY_TABLE)
    files = list(WEIGHTS.glob("*.npz"))
    assert {file.name for file in files} == set(map(weights_file, EVERY_TABLE))
    assert sum(file.stat().st_size for file in files) < 3_000_000


@pytest.mark.parametrize(("own", "neutral"), [(1, 0), (8, 0), (0, 2), (4, 3)])
def test_the_chance_of_each_best_option_agrees_with_every_throw(own, neutral):
    ranks = np.random.default_rng(1).permutation(270).reshape(1, 9, 5, 6)
    expected = np.zeros(270)
    for (owns, first), (neutrals, second) in product(throws(own), throws(neutral)):
        expected[ranks[0, owns, neutrals, range(6)].max()] += first * second
    assert rank_chances(ranks, own, neutral)[0] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("rules", EVERY_TABLE, ids=weights_file)
def test_a_move_leads_to_the_next_turn_and_the_last_to_the_result(recorded, rules, monkeypatch):
    monkeypatch.setattr("croupier_solver.evaluator.replay._FEW_GAMES", 0)
    record = recorded(replace(rules, rounds=2), 1, slips=0.3)
    replay = Replay.of([record])
    shown = Positions.of(Turns.gather([turn for turn, _ in positions(record)]))
    after = replay.after()
    going = np.flatnonzero(after.dice_left)
    following = after.take(going).turned(after.take(going).steps_to_next())
    assert len(going) == len(record.movers) - 2
    for name in Positions._fields[1:]:
        assert (getattr(replay.before, name) == getattr(shown, name)).all(), name
        assert (getattr(following, name) == getattr(shown, name)[going + 1]).all(), name
    last = after.take(np.array([-1]))
    shares, money = (turned(each, -last.seat)[0] for each in last.win_shares())
    assert (money.tolist(), np.flatnonzero(shares).tolist()) == (record.money, record.winners)


@pytest.mark.parametrize("name", ["standard", "classic"])
def test_ties_in_money_are_broken_as_the_rules_say(recorded, name):
    deck = () if name == "classic" else (5,) * 6
    records = [recorded(Rules(name, 3, 1, deck), number, slips=0.5) for number in range(150)]
    after = Replay.of(records).after()
    last = after.take(after.dice_left == 0)
    shares = turned(last.win_shares()[0], -last.seat)
    assert [np.flatnonzero(row).tolist() for row in shares] == [r.winners for r in records]
    assert any(r.money[:].count(max(r.money)) > len(r.winners) for r in records)


@pytest.mark.parametrize(
    "rules", [Rules(), Rules("single-throw", 3), Rules("classic", 3, neutral_dice=True)]
)
def test_a_throws_best_move_is_legal_and_has_the_value_that_it_has_alone(recorded, rules):
    record = recorded(rules, 2)
    replay, judge = Replay.of([record]), evaluator(rules)
    values, (casinos, own, neutral) = judge.options(replay.before).best(replay.own, replay.neutral)
    for (turn, _), casino, count in zip(positions(record), casinos, own + neutral, strict=True):
        assert Move(casino + 1, count) in turn.legal
    alone = judge.values(replay.before.after(casinos, own, neutral))
    assert values[own <= 5] == pytest.approx(alone[own <= 5], abs=1e-4)
    assert values[:, CHANCE].sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_a_games_last_dice_are_valued_exactly():
    cards = (10, 20, 30, 40, 50, 60)
    state = State(Rules(rounds=1, deck=cards), cards)
    for roll, move in [((0, 0, 0, 0, 8, 0), Move(5, 1, True)), ((6, 2, 0, 0, 0, 0), Move(1, 6))]:
        state.throw(roll)
        state.apply(move)

    def chance(state):
        if state.over:
            return (1 in state.outcome().winners) / len(state.outcome().winners)
        total = 0
        for roll, odds in throws(state.to_throw[0]):
            (thrown := state.copy()).throw(roll)
            futures = {move: thrown.copy() for move in thrown.legal}
            for move, future in futures.items():
                future.apply(move)
            total += odds * max(map(chance, futures.values()))
        return total

    exact = chance(state)
    state.throw_random(Random(1))
    options = evaluator(state.rules).options(Positions.of(Turns.gather([state.turn()])))
    assert 0.5 < exact < 1
    assert options.expected()[0, CHANCE, 0] == pytest.approx(exact, abs=1e-6)


def test_the_last_turn_is_solved_as_a_search_to_its_end_solves_it(recorded, monkeypatch):
    rules = Rules(seats=3, rounds=1)
    before = Replay.of([recorded(rules, number, slips=0.1) for number in range(12)]).before
    before = before.take((before.starter == 1) & (before.own[:, 0] <= 3))
    solved = Solving(evaluator(rules).weights).options(before).expected()[:, CHANCE]
    monkeypatch.setattr("croupier_solver.evaluator.search.is_ending", lambda a: a.dice_left <= 3)
    searched = evaluator(rules).options(before).expected()[:, CHANCE]
    assert ((searched[:, 0] > 0.05) & (searched[:, 0] < 0.95)).any()
    assert solved[:, 0] == pytest.approx(searched[:, 0], abs=0.002)
    assert np.abs(solved - searched).mean() < 0.01  # a mover that cannot win may favour any rival


def test_the_gradients_are_the_slopes_of_the_loss(recorded):
    rules, rng = Rules("classic", 3), np.random.default_rng(1)
    after = Replay.of([recorded(rules, 3)]).after()
    weights = Weights(*(each.astype(float) for each in learning.random_weights(after, rng)))
    targets = rng.dirichlet(np.ones(3), size=(len(after.seat), 2))
    targets[:, LEAD] -= 1 / 3

    def loss(weights):
        casinos, setting = network.read_casinos(after, after.codes), network.read_setting(after)
        board = network.casino_layers(weights, casinos, setting)[1].sum(1, keepdims=True)
        up = network.board_layers(weights, board, casinos.paid.sum(1, keepdims=True), setting)
        entropy = -(targets[:, CHANCE] * np.log(network.softmax(up.logits[:, 0]))).sum()
        squares = ((up.leads[:, 0] - targets[:, LEAD]) ** 2).sum()
        return (entropy + learning._LEAD_WEIGHT * squares / 2) / len(targets)

    for name, gradient in learning.gradients(weights, after, targets)._asdict().items():
        matrix, step = getattr(weights, name), rng.normal(size=gradient.shape) * 1e-7
        above, below = (loss(weights._replace(**{name: matrix + s})) for s in (step, -step))
        assert (above - below) / 2 == pytest.approx((gradient * step).sum(), rel=1e-3), name


@pytest.mark.slow
def test_training_learns_and_repeats():
    rules = Rules("single-throw")
    _, errors = train(rules, 12, games=160)
    assert errors[-1] < max(errors) / 3
    first, second = (train(rules, 1)[0] for _ in range(2))
    assert all(map(np.array_equal, first, second))
