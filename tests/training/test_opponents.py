"""House bots as opponents, and the game that an environment finds by itself."""

import subprocess
import sys
from collections import Counter
from random import Random

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from arrays.cases import RULES, name_of
from croupier import Rules, State
from croupier.arrays.turns import Turns
from croupier.errors import InputError
from croupier_bot import training
from croupier_bot.bot import new_bot
from croupier_bot.house.blocker import Blocker
from croupier_bot.house.expert import Expert
from croupier_bot.house.greedy import Greedy
from croupier_bot.house.master import Master
from croupier_bot.house.rollout import Rollout
from croupier_bot.training import house
from croupier_server.program import HOUSE_BOTS
from croupier_solver.round import Solver
from entries import manifest
from training.test_vector import first_legal, random_actions


def turns_of_a_game(rules, seed):
    rng = Random(seed)
    state = State(rules, rng.sample(rules.deck, len(rules.deck)))
    while not state.over:
        state.throw_random(rng)
        yield state.turn()
        state.apply(rng.choice(state.legal))


def test_every_house_bot_can_be_named():
    assert house.HOUSE_POLICIES.keys() == HOUSE_BOTS.keys()


@pytest.mark.parametrize("rules", RULES, ids=name_of)
def test_the_simple_bots_make_their_tournament_moves(rules):
    turns = [turn for seed in range(3) for turn in turns_of_a_game(rules, seed)]
    for name, bot in ("greedy", Greedy()), ("blocker", Blocker()):
        moves = house.house_policy(name, rules, 1)(Turns.gather(turns))
        assert [(*move, False) for move in moves.tolist()] == list(map(bot.act, turns))


@pytest.mark.parametrize(
    ("bot_class", "rules"),
    [
        (Expert, Rules(rounds=1)),
        (Expert, Rules("single-throw", 3, 1)),
        (Rollout, Rules("classic", 2, 1)),
        (Master, Rules("classic", 2, 1)),
    ],
)
def test_the_thinking_bots_make_theirs_and_forget_each_game(bot_class, rules):
    policy = house.house_policy(bot_class.__name__, rules, 1)
    for game in range(2):
        bots = [new_bot(bot_class, game) for _ in range(rules.seats)]
        for turn in turns_of_a_game(rules, game):
            [move] = policy(Turns.gather([turn], [game], [game]))
            assert tuple(move) == bots[turn.seat].act(turn)


def test_random_favours_no_move():
    turn = next(turns_of_a_game(Rules(), 1))
    policy = house.house_policy("random", Rules(), 1)
    moves = [policy(Turns.gather([turn] * 100, seeds=[seed] * 100)) for seed in range(30)]
    counts = Counter(map(tuple, np.concatenate(moves).tolist()))
    assert counts.keys() == set(turn.legal)
    assert max(counts.values()) < 1.5 * min(counts.values())


def test_a_solved_layout_is_read_back_and_a_damaged_one_is_solved_again(tmp_path, monkeypatch):
    monkeypatch.setenv("CROUPIER_CACHE", str(tmp_path))
    solver, prizes = house._solver_with_memory(), Rules().deck[::4]
    solved = solver.opening_payoffs(prizes)
    [file] = (tmp_path / "openings").iterdir()
    file.write_bytes(file.read_bytes()[:80])
    np.testing.assert_equal(solver.opening_payoffs(prizes), solved)
    monkeypatch.delattr(Solver, "opening_payoffs")
    np.testing.assert_equal(solver.opening_payoffs(prizes), solved)


def test_a_mix_seats_each_opponent_by_its_weight_for_a_whole_game():
    def played():
        asked, rng = set(), np.random.default_rng(1)

        def watched(turns):
            asked.update(zip(turns.game.tolist(), turns.seat.tolist(), strict=True))
            return first_legal(turns)

        mix = {"Blocker": 2, "random": 1, watched: 1, "greedy": 0}
        env = training.vector_env(300, Rules("classic", 3, 1), opponent=mix)
        (seen, _), seated = env.reset(seed=1), {}
        for _ in range(9):
            games = env.turns().game
            seen, _, terminated, _, info = env.step(random_actions(seen, rng))
            for slot in np.flatnonzero(terminated):
                assert info["opponents"][slot, info["seat"][slot]] == -1
                for seat, number in enumerate(info["opponents"][slot]):
                    seated[games[slot], seat] = number
        assert {place for place in seated if seated[place] == 2} == asked & seated.keys()
        return Counter(seated.values()), seen["observation"].tolist()

    counts, _ = first = played()
    shares = [counts[number] / (2 * counts[-1]) for number in range(4)]
    assert shares == pytest.approx([0.5, 0.25, 0.25, 0], abs=0.06)
    assert played() == first


@pytest.mark.filterwarnings("ignore::UserWarning")  # as in test_environment.py
@pytest.mark.parametrize("rules", [Rules(rounds=2), Rules("single-throw", 5, 2)], ids=name_of)
def test_pettingzoo_with_an_opponent_has_one_agent_who_is_paid_for_every_round(rules):
    def make():
        return training.env(rules, reward="money", opponent=["blocker", "random"])

    api_test(make(), 30)
    seed_test(make, 30)
    env, agents = make(), set()
    for game in range(3 * rules.seats):
        env.reset(seed=None if game else 1)
        [agent], total = env.agents, 0
        for _ in env.agent_iter():
            seen, reward, over, _, _ = env.last()
            total += reward
            env.step(None if over else seen["action_mask"].argmax())
        money = list(env._game.money)
        assert total == pytest.approx((money.pop(int(agent[-1])) - np.mean(money)) / 100_000)
        agents.add(agent)
    assert len(agents) > 1


@pytest.mark.parametrize(
    ("opponent", "problem"),
    [
        ("bloker", 'Did you mean "blocker"'),
        ([], "at least one opponent"),
        ({"greedy": -1}, "a weight is a number"),
        (Greedy, "or a function such as act_many"),
    ],
)
def test_a_bad_opponent_is_refused(opponent, problem):
    with pytest.raises((ValueError, TypeError), match=problem):
        training.vector_env(1, Rules(), opponent=opponent)


def test_the_game_is_found_in_a_bots_folder_or_a_file(tmp_path, monkeypatch, capsys):
    def rules(*game):
        found = training.vector_env(1, *game).rules
        assert training.env(*game).rules == found
        return found

    monkeypatch.chdir(tmp_path)
    assert rules() == Rules() and "no bot.toml here names a game" in capsys.readouterr().err
    game = b'Rules = "Classic"\r\nseats = 3\r\nclock = { move = 1 }\r\n'
    (tmp_path / "cup.toml").write_bytes(game + b"deals = 5\n")
    (tmp_path / "bot.toml").write_bytes(b"\xef\xbb\xbf" + manifest() + b"[game]\n" + game)
    assert rules() == rules(tmp_path) == rules("cup.toml") == Rules("classic", 3)
    assert "Training on classic, 3 seats, 4 rounds (from bot.toml)" in capsys.readouterr().err
    assert rules(Rules()) == Rules()
    for line, problem in ("seat = 3", 'Did you mean "seats"'), ('seats = "3"', "cannot be '3'"):
        (tmp_path / "bot.toml").write_bytes(manifest() + f"[game]\n{line}".encode())
        with pytest.raises(InputError, match=problem):
            rules()


def test_a_trained_bot_loads_no_house_bot_and_nothing_else_that_its_sandbox_lacks():
    lacking = "croupier_bot.house", "croupier_solver", "webencodings", "platformdirs", "pydantic"
    code = f"import sys, croupier_bot.training; assert not sys.modules.keys() & {set(lacking)}"
    subprocess.run([sys.executable, "-c", code], check=True)
