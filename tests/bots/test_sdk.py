"""What the Python SDK gives a bot, and what it sends for one."""

import os
import subprocess
import sys
import time
from struct import iter_unpack

import numpy as np
import pytest

from croupier import Move, Rules
from croupier.clock import Clock
from croupier.v1 import play_pb2
from croupier_bot import Bot
from croupier_bot.current import current
from croupier_bot.games import SingleGames
from croupier_bot.replies import ROW_FORMAT, ReplyDraft
from helpers import by_name, house, play, standings


def turns(games, **fields):
    return [play_pb2.Turn(game=game, roll=[1, 0, 0, 0, 0, 0], **fields) for game in games]


def replies(games, turns, results=()):
    sent = games.answer(play_pb2.Batch(turns=turns, results=results))
    return [play_pb2.PlayRequest.FromString(request).moves for request in sent]


def notes(bot, turns, clock=Clock()):  # noqa: B008
    sent = replies(SingleGames(bot, Rules(), clock, ReplyDraft()), turns)
    assert [failure.message for moves in sent for failure in moves.failures] == []
    return {note.game: note.text for moves in sent for note in moves.notes}


def noting(text):
    class Noter(Bot):
        def act(self, turn):
            if (noted := text(self, turn)) is not None:
                self.note("replaced")
                self.note(noted)
            return turn.legal[0]

    return Noter


def spin(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass


@pytest.mark.parametrize(
    ("answer", "sent"),
    [
        ((1, 2), [1, 2, False]),
        ([np.int8(-1), np.uint64(2), np.True_], [-1, 2, True]),
        (Move(1, 2, "yes"), [1, 2, True]),
        *((answer, None) for answer in (None, (1,), Move(1.0, 1), Move(1, 2**31), "12")),
    ],
)
def test_what_may_stand_for_a_move(answer, sent):
    bot = type("Fixed", (Bot,), {"act": lambda self, turn: answer})
    [moves] = replies(SingleGames(bot, Rules(), Clock(), ReplyDraft()), turns([2**32 - 1]))
    assert [list(row[1:]) for row in iter_unpack(ROW_FORMAT, moves.rows)] == (
        [sent] if sent else []
    )
    assert ["act must return one of" in each.message for each in moves.failures] == [True] * (
        not sent
    )


def test_a_note_goes_with_its_own_move_and_is_cut_to_the_cap():
    texts = iter(["é" * 300, None, 0.76, "\ud800"])
    sent = notes(noting(lambda bot, turn: next(texts)), turns([1, 2, 3, 4]))
    assert sent == {1: "é" * 200, 3: "0.76", 4: "\\ud800"}


def test_time_left_is_what_the_server_sent():
    bot = noting(lambda bot, turn: turn.time_left)
    assert notes(bot, turns([1], time_left=0.25), Clock(move=2.0, bank=3.0)) == {1: "0.25"}


def test_elapsed_counts_this_moves_cpu_time_and_no_waiting():
    def measure(bot, turn):
        before = bot.elapsed()
        spin(0.003)
        time.sleep(0.05 * (bot.seed == 1))
        return f"{before} {bot.elapsed()}"

    current.restart()
    sent = notes(noting(measure), turns([1, 2]) + turns([3], seed=1))
    for before, after in (map(float, sent[game].split()) for game in (2, 3)):
        assert before < 0.003 <= after < 0.05


def test_a_bot_keeps_its_own_meaning_of_the_sdks_names():
    class Tuned:
        params = (1, 2)

        def note(self):
            return "mine"

    class Old(Bot, Tuned):
        def __init__(self):
            self.elapsed = 3

        def act(self, turn):
            assert (self.params, self.note(), self.elapsed) == ((1, 2), "mine", 3)
            return turn.legal[0]

    assert notes(Old, turns([1])) == {}


def test_time_in_end_or_a_constructor_makes_a_reply_due():
    ended = []

    class Ender(Bot):
        def __init__(self):
            time.sleep(0.002)

        def act(self, turn):
            return turn.legal[0]

        def end(self, result):
            ended.append(result.money[0])
            self.note("of no move")
            time.sleep(0.002)

    games = SingleGames(Ender, Rules(), Clock(move=0.002), ReplyDraft())
    replies(games, turns(range(7)))
    results = [play_pb2.Result(game=game, money=[game]) for game in range(6)]
    sent = replies(games, turns([6, 7, 8]), results)
    answered = [[row[0] for row in iter_unpack(ROW_FORMAT, moves.rows)] for moves in sent]
    assert answered == [[6], [7], [8]] and not any(moves.notes for moves in sent)
    assert ended == list(range(6))


@pytest.mark.slow
def test_params_reach_setup_and_act_and_numpy_is_not_loaded(tmp_path):
    (tmp_path / "bot.py").write_text(
        "import os, sys\n"
        "os.environ['CROUPIER_PARAMS'] = '{\"pick\": -1}'\n"
        "from croupier_bot import Bot, run\n"
        "class Mine(Bot):\n"
        "    @classmethod\n"
        "    def setup(cls, rules, clock):\n"
        "        assert cls.params == {'pick': -1}\n"
        "    def act(self, turn):\n"
        "        assert 'numpy' not in sys.modules and self.elapsed() < turn.time_left\n"
        "        return turn.legal[self.params['pick']]\n"
        "run(Mine)\n"
    )
    play(tmp_path, [{"name": "a", "command": "python bot.py"}, house("random")], "--workers", 1)
    row = by_name(standings(tmp_path))["a"]
    assert (row["games"], row["faults"]) == (10, 0)


def test_params_that_are_not_an_object_are_refused():
    told = {"CROUPIER_ADDRESS": "unix:/none", "CROUPIER_TOKEN": "t", "CROUPIER_PARAMS": "[1"}
    command = [sys.executable, "-m", "croupier_bot.house.random"]
    done = subprocess.run(command, env=os.environ | told, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("CROUPIER_PARAMS must be a JSON object")
