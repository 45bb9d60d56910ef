"""Stored games must replay for ever, so a change to any of these is a change of the rules or dice.

A move is written as its face and count, with "." for a stop.
"""

import json
from pathlib import Path

import pytest

from croupier import Move, Rules
from croupier.dice import Deal
from croupier.game import Game

GAMES = json.loads(Path(__file__).with_name("pinned_games.json").read_text())


@pytest.mark.parametrize("pinned", GAMES, ids=lambda pinned: pinned["key"])
def test_a_recorded_game_replays(pinned):
    game = Game(Rules(**pinned["rules"]), Deal(pinned["key"].encode()))
    for moves in pinned["rounds"]:
        for text in moves.split():
            game.play(Move(int(text[0]), int(text[1:].rstrip(".")), text.endswith(".")))
    assert game.outcome() == (tuple(pinned["money"]), tuple(pinned["winners"]))
