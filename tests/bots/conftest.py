from functools import cache

import pytest

from croupier import State
from croupier.dice import Deal, keyed
from croupier.game import Game
from croupier_bot import Clock
from croupier_bot.bot import new_bot


@pytest.fixture(scope="session")
def play_game():
    """Plays deal `number` in this process, with one bot class for each seat."""

    set_up = cache(lambda bot_class, rules: bot_class.setup(rules, Clock()))

    def play(rules, classes, number):
        deal = Deal(keyed(b"house bots", str(number)))
        for bot_class in classes:
            set_up(bot_class, rules)
        game = Game(rules, deal)
        bots = [new_bot(bot_class, deal.seed(seat)) for seat, bot_class in enumerate(classes)]
        while not game.state.over:
            game.play(bots[game.state.seat].act(game.state.turn()))
        return game

    return play


@pytest.fixture(scope="session")
def position():
    """The turn after some (roll, move) steps and one more roll, with `cards` dealt in order."""

    def turn_after(rules, cards, steps, roll):
        state = State(rules, cards)
        for earlier, move in steps:
            state.throw(earlier)
            state.apply(move)
        state.throw(roll)
        return state.turn()

    return turn_after
