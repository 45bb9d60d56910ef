"""`croupier check` names the right step, and says what to fix."""

import shlex
import zipfile
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from croupier.clock import Clock
from croupier.rules import Rules
from croupier_server.program import Program, house_program
from croupier_server.terms import Limits
from croupier_tournaments.check.steps import check
from helpers import MISBEHAVING, croupier

STEPS = ["starts", "handshake", "rules standard", "batches", "timing", "limits", "clean exit"]
SDK_BOT = """
import os, sys, time
from croupier_bot import Bot, run
class Mine(Bot):
    def act(self, turn):
        {}
        return turn.legal[0]
run(Mine)
{}
"""
STDIO_BOT = """
import json, sys
for line in sys.stdin:
    turn = json.loads(line)
    print({}, flush=True)
"""
ALL_AT_THE_END = """
import time, croupier_bot.games
croupier_bot.games.perf_counter = lambda: 0
""" + SDK_BOT.format("time.sleep(0.04)", "")


def misbehaving(name, *args):
    return Program(name, "", ("python", str(MISBEHAVING / f"{name}.py"), *args))


def script(source, protocol="grpc"):
    return Program("script", "", ("python", "-c", source), protocol=protocol)


def failure(program, clock=None, limits=None, rules=None):
    """The one step that failed."""
    steps = list(check(program, clock or Clock(), limits or Limits(), rules=rules or Rules()))
    assert [step.passed for step in steps] == [True] * (len(steps) - 1) + [False], steps
    assert "\nFix: " in steps[-1].detail
    return steps[-1]


@pytest.mark.parametrize(
    ("bot", "step", "said"),
    [
        ("no_start", "starts", "no module named 'model'"),
        ("protocol token", "handshake", "CROUPIER_TOKEN"),
        pytest.param("protocol version", "handshake", "protocol = 99", marks=pytest.mark.slow),
        ("crash", "rules standard", "about to crash"),
        ("exception", "rules standard", "no idea what to do"),
        ("illegal", "rules standard", "one of the turn's legal moves"),
        ("protocol stray", "rules standard", "no open turn"),
        pytest.param("protocol twice", "rules standard", "twice", marks=pytest.mark.slow),
        pytest.param(
            "protocol ragged", "rules standard", "differ in length", marks=pytest.mark.slow
        ),
        pytest.param(
            "protocol garbage", "rules standard", "not a PlayRequest", marks=pytest.mark.slow
        ),
        pytest.param("protocol flood", "rules standard", "protocol", marks=pytest.mark.slow),
        pytest.param(
            "protocol ready", "rules standard", "Ready where Moves", marks=pytest.mark.slow
        ),
        pytest.param("hang", "timing", "silent", marks=pytest.mark.slow),
        pytest.param("sleeper", "timing", "timeout", marks=pytest.mark.slow),
        pytest.param("thinker", "timing", "left in the bank", marks=pytest.mark.slow),
        pytest.param("lingerer", "clean exit", "did not exit", marks=pytest.mark.slow),
    ],
)
def test_a_misbehaving_bot_fails_the_right_step(bot, step, said):
    failed = failure(misbehaving(*bot.split()))
    assert failed.name == step
    assert said in failed.detail


@pytest.mark.slow
def test_a_bot_that_is_never_ready_fails_the_handshake():
    failed = failure(misbehaving("never_ready"), Clock(startup=2))
    assert failed.name == "handshake"
    assert "did not send Ready" in failed.detail


@pytest.mark.slow
def test_a_bot_that_thinks_off_turn_fails_timing():
    assert failure(misbehaving("ponderer"), Clock(move=0.005, bank=0.2)).name == "timing"


@pytest.mark.slow
def test_a_hog_fails_limits():
    failed = failure(misbehaving("hog"), Clock(move=30), Limits(memory_mb=200))
    assert failed.name == "limits"
    assert "the limit is 200 MB" in failed.detail


@pytest.mark.slow
def test_a_bot_that_starts_only_once_fails_the_next_rules(tmp_path):
    steps = check(misbehaving("starts_once", str(tmp_path / "started")))
    failed = next(step for step in steps if not step.passed)
    assert failed.name == "rules standard"
    assert "FileExistsError" in failed.detail


def test_a_fault_shows_the_position_and_an_inert_log():
    failed = failure(script(SDK_BOT.format(r"print('\x1b[2Jbye'); os._exit(1)", "")))
    assert '"roll": [' in failed.detail
    assert r"\x1b[2Jbye" in failed.detail


def test_a_noisy_bot_passes():
    assert all(step.passed for step in check(misbehaving("noisy"), Clock(move=5), rules=Rules()))


@pytest.mark.slow
def test_a_bot_that_answers_only_at_the_end_of_a_batch_fails_batches():
    failed = failure(script(ALL_AT_THE_END), rules=Rules("single-throw", rounds=1))
    assert failed.name == "batches"
    assert "every 10 ms" in failed.detail


def test_a_bot_that_mixes_up_its_games_fails_batches():
    mixes = "assert getattr(Mine, 'now', self) is self or not hasattr(self, 'on'); "
    assert (
        failure(script(SDK_BOT.format(mixes + "Mine.now = self.on = self", ""))).name == "batches"
    )


def test_a_bad_exit_status_fails_clean_exit():
    failed = failure(script(SDK_BOT.format("", "sys.exit(4)")))
    assert failed.name == "clean exit"
    assert "status 4" in failed.detail


@pytest.mark.slow
def test_one_rule_set_can_fail_alone_and_is_not_tried_unless_asked_for():
    bot = script(SDK_BOT.format("assert turn.rules.seats != 4 or not turn.rules.classic", ""))
    [failed] = [step for step in check(bot) if not step.passed]
    assert failed.name == "rules classic"
    assert "4 seats" in failed.detail
    steps = list(check(bot, rules=Rules(seats=4)))
    assert [step.name for step in steps if step.passed] == STEPS


@pytest.mark.parametrize(
    ("source", "step", "said"),
    [
        ("raise SystemExit('no model')", "starts", "no model"),
        (STDIO_BOT.format("'thinking...'"), "handshake", "must go to stderr"),
        ("import sys; sys.stdin.read()", "handshake", "flushed"),
        (STDIO_BOT.format("json.dumps({'error': 'lost \\ud800'})"), "rules standard", "lost"),
        (STDIO_BOT.format("json.dumps({'face': 7, 'count': 1})"), "rules standard", "legal"),
    ],
    ids=["exits", "chatters", "mute", "error", "illegal"],
)
def test_a_stdio_bot_fails_the_right_step(source, step, said):
    failed = failure(script(source, "stdio"), Clock(startup=2))
    assert failed.name == step
    assert said in failed.detail


@pytest.mark.slow
def test_several_threads_can_check_at_once():
    def passed(house):
        return [s.name for s in check(house_program(house, house), rules=Rules()) if s.passed]

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(passed, ["greedy", "random", "blocker"])) == [STEPS] * 3


def test_a_check_that_is_dropped_leaves_no_process():
    before = set(psutil.Process().children(recursive=True))
    steps = check(misbehaving("hang"), Clock(move=600))
    assert next(steps).passed
    assert set(psutil.Process().children(recursive=True)) - before
    steps.close()
    assert not set(psutil.Process().children(recursive=True)) - before


@pytest.mark.slow
def test_the_command_exits_with_1_on_a_finding():
    command = shlex.join(misbehaving("thinker", "0.05").command)
    done = croupier("check", command, "--move", 0.01, "--bank", 0, status=1)
    assert done.stdout.splitlines()[2].split()[:2] == ["FAILED", "timing"]
    assert "failed: timing" in done.stderr


@pytest.mark.slow
def test_the_command_takes_a_folder_an_archive_or_a_stdio_command(tmp_path):
    croupier("new", "my bot", cwd=tmp_path)
    with zipfile.ZipFile(tmp_path / "bot.zip", "w") as archive:
        for name in ("bot.py", "bot.toml"):
            archive.write(tmp_path / "my bot" / name, name)
    (tmp_path / "lines.py").write_text(STDIO_BOT.format("json.dumps(turn['legal'][0])"))
    for bot in (["my bot"], ["bot.zip", "--sandbox", "none"], ["python lines.py", "--stdio"]):
        done = croupier("check", *bot, "--rules", "classic", "--seats", 3, cwd=tmp_path)
        assert "ok rules classic 3 seats" in " ".join(done.stdout.split())


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["greedy", "--rules", "clasic"], 'Did you mean "classic"?'),
        (["greedy", "--seats", 6], "2 to 5"),
        (["greedy", "--move", 0], "clock.move"),
        (["no-such-bot"], "no-such-bot"),
        (["."], "bot.toml"),
    ],
)
@pytest.mark.slow
def test_a_bad_call_exits_with_2(tmp_path, args, said):
    assert said in croupier("check", *args, cwd=tmp_path, status=2).stderr
