from collections import Counter
from dataclasses import replace
from itertools import product
from random import Random

import pytest

from croupier import Move, Rules, State, throws
from croupier.dice import Deal
from croupier.game import Game
from croupier_bot.bot import new_bot
from croupier_bot.house.blocker import Blocker
from croupier_bot.house.expert import Expert
from croupier_bot.house.greedy import Greedy
from croupier_bot.house.master import Master
from croupier_bot.house.random import RandomBot
from croupier_bot.house.rollout import Rollout
from croupier_server.program import HOUSE_BOTS

BOTS = {
    "random": RandomBot,
    "greedy": Greedy,
    "blocker": Blocker,
    "rollout": Rollout,
    "expert": Expert,
    "master": Master,
}
EVERY_TABLE = [
    *(
        Rules(name, seats)
        for name in ("standard", "single-throw", "classic")
        for seats in range(2, 6)
    ),
    *(Rules(seats=seats, pass_leftovers=True) for seats in range(2, 6)),
    *(Rules("classic", seats, neutral_dice=True) for seats in range(2, 5)),
]
EVERYDAY = Rules(), Rules("single-throw", 3), Rules("classic")
CARDS = (10_000, 20_000, 30_000, 40_000, 50_000, 100_000)


def label(rules):
    return f"{rules.name}-{rules.seats}" + "-option" * (rules.pass_leftovers or rules.neutral_dice)


def test_every_house_bot_is_tested():
    assert BOTS.keys() == HOUSE_BOTS.keys()


@pytest.mark.parametrize("name", BOTS)
@pytest.mark.parametrize(
    "rules",
    [pytest.param(r, marks=[pytest.mark.slow] * (r not in EVERYDAY)) for r in EVERY_TABLE],
    ids=label,
)
def test_play_is_legal_and_repeats(play_game, rules, name):
    rules = replace(rules, rounds=2)
    table = [BOTS[name]] + [RandomBot] * (rules.seats - 1)
    assert play_game(rules, table, 1).moves == play_game(rules, table, 1).moves


@pytest.mark.parametrize("name", BOTS)
@pytest.mark.parametrize(
    ("rule_set", "seats"), [("standard", 2), ("standard", 3), ("single-throw", 3)]
)
def test_extreme_cards_and_empty_casinos_are_played(play_game, rule_set, seats, name):
    rules = Rules(rule_set, seats, deck=(1, 1, 2, 7, 10**6, 10**12, 10**12))
    game = play_game(rules, [BOTS[name]] * seats, 2)
    assert () in game.prizes[-6:]
    assert sum(game.state.money) > 0


@pytest.mark.parametrize("rules", [Rules(), Rules(seats=3), Rules("classic", rounds=1)], ids=label)
def test_expert_plays_interleaved_games_as_it_plays_them_alone(play_game, rules):
    alone = [play_game(rules, [Expert] * rules.seats, number) for number in range(3)]
    games = [Game(rules, Deal(game.deal.key)) for game in alone]
    bots = {g: [new_bot(Expert, g.deal.seed(seat)) for seat in range(rules.seats)] for g in games}
    while waiting := [game for game in games if not game.state.over]:
        for game in waiting:
            game.play(bots[game][game.state.seat].act(game.state.turn()))
    assert [game.moves for game in games] == [game.moves for game in alone]


@pytest.mark.parametrize("bot", [Expert, Master])
@pytest.mark.parametrize("seats", [2, 4])
def test_a_search_that_starts_in_mid_turn_chooses_the_same(play_game, seats, bot):
    rules = Rules(seats=seats, rounds=1)
    played = play_game(rules, [bot] * seats, 3)
    game = Game(rules, played.deal)
    for move in zip(*[iter(played.moves)] * 3, strict=True):
        assert new_bot(bot, 0).act(game.state.turn()) == move
        game.play(move)


def test_greedy_takes_the_most_money_for_a_die(position):
    turn = position(Rules(deck=CARDS), CARDS, [], (3, 0, 0, 2, 3, 0))
    assert new_bot(Greedy, 0).act(turn) == Move(5, 1)


def test_blocker_values_a_tie_that_denies_a_rival_and_greedy_does_not(position):
    rival = [((0, 0, 0, 0, 0, 8), Move(6, 1, True))]
    turn = position(Rules(deck=CARDS), CARDS, rival, (0, 7, 0, 0, 0, 1))
    assert new_bot(Blocker, 0).act(turn) == Move(6, 1)
    assert new_bot(Greedy, 0).act(turn) == Move(2, 1)


def test_random_reaches_every_legal_move(position):
    turn, bot = position(Rules(), Rules().deck, [], (2, 0, 3, 0, 0, 3)), new_bot(RandomBot, 0)
    assert {bot.act(turn) for _ in range(300)} == set(turn.legal)


@pytest.mark.parametrize("bot", [Rollout, Expert, Master])
def test_a_search_takes_the_only_move_that_wins(position, bot):
    # The last move of the game: anything less than both sixes leaves 100,000 unwon.
    rival = [((0, 0, 0, 0, 0, 8), Move(6, 1))]
    turn = position(Rules("single-throw", rounds=1, deck=CARDS), CARDS, rival, (0, 0, 0, 0, 5, 2))
    assert new_bot(bot, 0).act(turn) == Move(6, 2)


@pytest.mark.slow
def test_master_plays_for_the_win_where_expert_plays_for_money():
    cards = (10, 20, 30, 40, 50, 100)
    rules, turns = Rules(rounds=1, deck=cards), []
    rng = Random(1)
    while len(turns) < 100:
        state = State(rules, cards)
        while not state.over:
            state.throw_random(rng)
            turns += [state.turn()] * (state.seat == 1 and state.held[1] == 2)
            state.apply(rng.choice([move for move in state.legal if not move.stop]))

    def chance(state, move):
        (state := state.copy()).apply(move)
        if state.over:
            return (1 in state.outcome().winners) / len(state.outcome().winners)
        total = 0
        for roll, odds in throws(1):
            (thrown := state.copy()).throw(roll)
            total += odds * chance(thrown, thrown.legal[0])
        return total

    missed = Counter()
    for turn, bot in product(turns, [Master, Expert]):
        chances = {move: chance(State.from_turn(turn), move) for move in turn.legal}
        missed[bot] += chances[new_bot(bot, 0).act(turn)] < max(chances.values()) - 1e-9
    assert missed[Master] == 0 < missed[Expert]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "rival", "least"),
    [(Rules(), Blocker, 0.75), (Rules(seats=4), Blocker, 0.5), (Rules("classic"), Greedy, 0.65)],
    ids=["standard-2", "standard-4", "classic-2"],
)
@pytest.mark.parametrize("bot", [Expert, Master])
def test_the_searching_bots_are_stronger(play_game, rules, rival, least, bot):
    """Only wide gaps show in ten deals. benchmarks/strength.py measures the narrow ones."""
    wins = 0
    for number in range(10):
        for seat in range(rules.seats):
            table = [bot if other == seat else rival for other in range(rules.seats)]
            wins += play_game(rules, table, number).outcome().winners == (seat,)
    assert wins / (10 * rules.seats) >= least
