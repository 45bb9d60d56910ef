"""Bots that define `act_many`."""

import struct

import numpy as np
import pytest

from croupier import Move, Rules
from croupier.arrays.dealt import DealtGames
from croupier.clock import Clock
from croupier.dice import Deal
from croupier.v1 import play_pb2
from croupier_bot import Bot, batch_games
from croupier_bot.batch_games import BatchGames
from croupier_bot.replies import ReplyDraft
from helpers import croupier, export, house, play

LOWEST_FACE = """
import numpy as np
from croupier_bot import Bot, run

class Many(Bot):
    def act_many(self, turns):
        face = (turns.roll > 0).argmax(axis=1)
        self.note([f"round {round}" for round in turns.round])
        return np.column_stack((face + 1, turns.roll[np.arange(len(turns)), face]))

run(Many)
"""
ONE_AT_A_TIME = """
from croupier_bot import Bot, run

class One(Bot):
    def act(self, turn):
        face = turn.legal[0].face
        return face, turn.roll[face - 1]

run(One)
"""


def batch(count, columns=True):
    games = DealtGames(Rules())
    slots = games.start([Deal(b"%d" % number) for number in range(count)])
    ids, time_left = slots + 10, np.ones(count)
    if columns:
        return play_pb2.Batch.FromString(games.columns(slots, ids, time_left))
    return play_pb2.Batch.FromString(b"".join(games.entries(slots, ids, time_left)))


def playing(act_many, **members):
    bot = type("Many", (Bot,), {"act_many": act_many, **members})
    games = BatchGames(bot, Rules(), Clock(), ReplyDraft())
    return lambda sent: [play_pb2.PlayRequest.FromString(r).moves for r in games.answer(sent)]


def last_legal(self, turns):
    return [turn.legal[-1] for turn in turns]


def answered(replies):
    return [row for moves in replies for row in struct.iter_unpack("<4i", moves.rows)]


def test_a_batch_gets_the_same_moves_as_columns_and_as_turns():
    first, second = (answered(playing(last_legal)(batch(9, columns=c))) for c in (True, False))
    assert first == second and len(first) == 9


@pytest.mark.parametrize(
    ("fixed", "each", "sizes"),
    [(0.001, 0, [1, 4, 16, 43]), (0, 0.09, [1] * 64), (0.02, 0.004, [1, 4, 12, 19, 21, 7])],
)
def test_calls_grow_only_as_far_as_the_clock_allows(monkeypatch, fixed, each, sizes):
    calls = []
    monkeypatch.setattr(batch_games, "perf_counter", lambda: fixed * len(calls) + each * sum(calls))
    monkeypatch.setattr(batch_games.current, "elapsed", lambda: 0)

    def act_many(self, turns):
        calls.append(len(turns))
        return np.ones((len(turns), 2), int)

    assert len(playing(act_many)(batch(64))) == len(sizes)
    assert calls == sizes


def test_an_exception_forfeits_only_the_games_that_raise_it():
    def act_many(self, turns):
        assert 17 not in turns.game and 25 not in turns.game
        return last_legal(self, turns)

    replies = playing(act_many)(batch(20))
    assert [failure.game for moves in replies for failure in moves.failures] == [17, 25]
    assert [row[0] for row in answered(replies)] == [g for g in range(10, 30) if g not in (17, 25)]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (None, "integers of shape (1, 3), not object"),
        ([[1.0, 1.0]], "not float64"),
        ([[1, 2**32 + 1]], "far too large"),
        ((np.ones(1, int),) * 3, "np.column_stack"),
    ],
)
def test_what_is_not_moves_is_explained(answer, message):
    [moves] = playing(lambda self, turns: answer)(batch(1))
    assert message in moves.failures[0].message


def test_notes_and_results_go_with_their_games():
    ended = []

    def act_many(self, turns):
        self.note("alone" if len(turns) == 1 else [g if g % 2 else None for g in turns.game])
        return last_legal(self, turns)

    answer = playing(act_many, end=lambda self, result: ended.append((result.game, *result)))
    notes = {note.game: note.text for moves in answer(batch(5)) for note in moves.notes}
    assert notes.pop(10) == "alone" and notes.keys() >= {11, 13}
    assert all(text in ("alone", str(game)) for game, text in notes.items())
    results = [play_pb2.Result(game=game, money=[5, 0], winners=[0]) for game in (12, 99)]
    assert answer(play_pb2.Batch(results=results)) == []
    assert ended == [(12, (5, 0), (0,), "")]


def test_a_batch_bot_can_be_asked_for_one_move():
    games = DealtGames(Rules("classic"))
    turn = games.turn(games.start([Deal(b"key")])[0])
    move = type("Many", (Bot,), {"act_many": last_legal})().act(turn)
    assert (type(move), move) == (Move, turn.legal[-1])


@pytest.mark.slow
def test_it_plays_as_any_bot_does_under_every_command(tmp_path):
    for name, text in (("many", LOWEST_FACE), ("one", ONE_AT_A_TIME)):
        (tmp_path / f"{name}.py").write_text(text)
        bots = [{"name": "a", "command": f"python {name}.py"}, house("random")]
        play(tmp_path, bots, "--db", f"{name}.db", "--workers", 1, deals=40)
    many, one = (export(tmp_path, "--db", f"{name}.db") for name in ("many", "one"))
    assert [game["checksum"] for game in many] == [game["checksum"] for game in one]
    assert len(many) == 80 and not any(game["faults"] for game in many)
    croupier("check", "many.py", "--rules", "classic", "--seats", 3, cwd=tmp_path)
    asked = ("--db", "many.db", "--bot", "python many.py", "--seat", many[0]["seats"].index("a"))
    assert "differs in 0 of" in croupier("replay", many[0]["game"], *asked, cwd=tmp_path).stdout
