import copy
import pickle
import subprocess
import sys
from random import Random

import numpy as np
import pytest
from pettingzoo.test import api_test, render_test, seed_test

from croupier import IllegalMoveError, Move, Rules, State
from croupier_bot import training

TABLES = {
    **{
        f"{name}-{seats}": Rules(name, seats)
        for name in ("standard", "single-throw", "classic")
        for seats in (2, 5)
    },
    "pass-leftovers": Rules(seats=3, pass_leftovers=True),
    "neutral-2": Rules("classic", 2, neutral_dice=True),
    "neutral-3": Rules("classic", 3, neutral_dice=True),
    "deck-runs-out": Rules(rounds=20, deck=(1, 2, 3, 4, 5, 6, 10**12)),
    "pile-comes-round": Rules("classic", 2, rounds=12),
}
every_table = pytest.mark.parametrize("rules", TABLES.values(), ids=TABLES)


def play(env, seed):
    """Plays a game at random, and yields what `last` gives before each step."""
    rng = Random(seed)
    env.reset(seed=seed)
    for agent in env.agent_iter():
        seen, reward, over, _, info = env.last()
        yield agent, seen, reward, over, info
        env.step(None if over else rng.choice(np.flatnonzero(seen["action_mask"])))


@every_table
@pytest.mark.filterwarnings("ignore:Action mask numpy array is all zeros")  # once a game is over
@pytest.mark.filterwarnings("ignore:Observation is not a NumPy array")  # a mask needs a dict
@pytest.mark.filterwarnings("ignore:Observation space for each agent probably")
def test_pettingzoo_accepts_the_environment(rules):
    api_test(training.env(rules))
    api_test(training.env(rules, reward="money"))
    seed_test(lambda: training.env(rules))


@every_table
def test_a_bot_and_an_agent_see_the_same(rules):
    env = training.env(rules)
    for agent, seen, _, over, _ in play(env, 1):
        assert env.observation_space(agent).contains(seen)
        if over:
            continue
        turn, allowed = env.turn(), np.flatnonzero(seen["action_mask"])
        np.testing.assert_equal(training.observe(turn), seen)
        assert sorted(training.move_of(turn, action) for action in allowed) == list(turn.legal)
        assert sorted(training.action_of(turn, move) for move in turn.legal) == allowed.tolist()
        assert not any(env.observe(a)["action_mask"].any() for a in env.agents if a != agent)


def test_the_encoding_is_the_documented_one():
    state = State(Rules(deck=(10, 10, 20, 20, 20, 20, 40, 60)), (20, 10, 40, 20, 20, 10, 60, 20))
    state.throw((0, 0, 8, 0, 0, 0))
    state.apply(Move(3, 2, True))
    state.throw((4, 0, 0, 0, 2, 2))
    assert training.observe(state.turn())["observation"] == pytest.approx(
        [
            *(0.5, 0, 0, 0, 0.25, 0.25),
            *(0, 0, 0, 0, 0, 0.25, 0, 0, 0, 0, 0, 0),
            *(card / 60 for card in (20, 10, 40, 20, 20, 10)),
            *(1, 0, 0, 0, 0, 0),
            *(1, 0, 0, 1, 0.25),
            *(0, 0.25, 0, 1),
        ]
    )
    sizes = {
        name: training.env(TABLES[name]).observation_space("seat_0")["observation"].shape
        for name in ("standard-2", "classic-2", "neutral-3")
    }
    assert sizes == {"standard-2": (45,), "classic-2": (59,), "neutral-3": (97,)}


@pytest.mark.parametrize(
    ("name", "move", "action", "actions"),
    [
        ("standard", Move(2, 3, True), 26, 96),
        ("standard", Move(6, 1), 80, 96),
        ("single-throw", Move(2, 3), 10, 48),
        ("classic", Move(6, 5), 5, 6),
    ],
)
def test_actions_have_the_documented_numbers(name, move, action, actions):
    state = State(Rules(name))
    state.throw((0, 3, 0, 0, 0, 5))
    assert training.action_of(state.turn(), move) == action
    assert training.env(Rules(name)).action_space("seat_0").n == actions


@pytest.mark.parametrize("seed", range(3))
def test_rewards_add_up_to_the_result(seed):
    rules = Rules("classic", 3)
    totals, money = {}, {}
    for kind in ("win", "money"):
        totals[kind] = dict.fromkeys(("seat_0", "seat_1", "seat_2"), 0)
        for agent, _, reward, over, info in play(training.env(rules, reward=kind), seed):
            totals[kind][agent] += reward
            if over:
                money[agent] = info["money"]
    assert sum(totals["win"].values()) == 1
    for agent, own in money.items():
        rival = (sum(money.values()) - own) / 2
        assert totals["money"][agent] == pytest.approx((own - rival) / 90_000)
        assert totals["win"][agent] == 0 or own == max(money.values())


def test_seeds_differ_and_carry_over_to_later_games():
    def second_game(seed):
        env = training.env()
        env.reset(seed=seed)
        first = env.turn().to_json()
        env.reset()
        assert env.turn().to_json() != first
        return env.turn().to_json()

    assert second_game(0) == second_game(np.int64(0)) != second_game(1)


def test_a_forbidden_action_changes_nothing():
    env = training.env()
    env.reset(seed=1)
    before = env.last()
    for action in (before[0]["action_mask"].argmin(), -1, 96):
        with pytest.raises(IllegalMoveError, match="the mask allows"):
            env.step(action)
    with pytest.raises(ValueError, match="game is over"):
        env.step(None)
    with pytest.raises(IllegalMoveError):
        training.action_of(env.turn(), Move(1, 9))
    np.testing.assert_equal(env.last(), before)


def test_mistakes_are_explained():
    with pytest.raises(ValueError, match='Did you mean "money"'):
        training.env(reward="mony")
    with pytest.raises(ValueError, match="ansi, human"):
        training.env(render_mode="rgb_array")
    with pytest.raises(TypeError, match=r'Rules\("classic"\)'):
        training.env("classic")
    env = training.env()
    with pytest.raises(RuntimeError, match="reset"):
        env.step(0)
    list(play(env, 1))
    with pytest.raises(RuntimeError, match="reset"):
        env.step(None)


def test_a_copy_plays_on_as_the_original_does():
    env = training.env()
    env.reset(seed=1)
    twins = [env, copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    for twin in twins:
        twin.step(twin.last()[0]["action_mask"].argmax())
        assert twin.turn().to_json() == env.turn().to_json()


def test_rendering(capsys):
    render_test(lambda render_mode=None: training.env(render_mode=render_mode))
    assert "round 1, seat 0 to move" in capsys.readouterr().out


def test_without_the_extra_only_the_environment_is_missing():
    script = """
import sys
sys.modules["pettingzoo"] = sys.modules["gymnasium"] = None
from croupier import Rules, State
from croupier_bot import training
state = State(Rules())
state.throw((8, 0, 0, 0, 0, 0))
print(training.move_of(state.turn(), training.observe(state.turn())["action_mask"].argmax()))
training.env()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "Move(face=1, count=1, stop=False)\n"
    assert "pip install gymnasium pettingzoo" in done.stderr.splitlines()[-1]
