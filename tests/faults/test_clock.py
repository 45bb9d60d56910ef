import time
from types import SimpleNamespace

import psutil
import pytest

from croupier_server.games.meter import CpuMeter, SleepAllowance
from helpers import by_name, export, house, misbehaving, play, standings, start, write_tournament

OPPONENT = house("random")


def kinds(folder):
    return [[fault["kind"] for fault in game["faults"]] for game in export(folder)]


@pytest.mark.slow
def test_seventy_percent_is_enough_with_eight_workers_and_a_paused_runner(tmp_path):
    bots = [misbehaving("thinker", 0.07) | {"name": name} for name in "ab"]
    settings = {"rules": "single-throw", "rounds": 1, "clock": {"move": 0.1, "bank": 0}}
    file = write_tournament(tmp_path, bots, deals=80, **settings)
    with start("run", file, "--workers", 8, cwd=tmp_path) as runner:
        while "0 of 160 games" not in (line := runner.stderr.readline()):
            assert line
        pauses = 0
        while pauses < 2 and runner.poll() is None:
            time.sleep(3)
            paused = [top := psutil.Process(runner.pid), *top.children()]
            for process in paused:
                process.suspend()
            time.sleep(2)
            for process in paused:
                process.resume()
            pauses += 1
        runner.communicate()
    assert pauses == 2
    assert kinds(tmp_path) == [[]] * 160
    for row in standings(tmp_path)["standings"]:
        assert 0.07 <= row["seconds"] / row["decisions"] < 0.1


def test_set_up_is_not_charged_to_a_move(tmp_path):
    bots = [OPPONENT, misbehaving("thinker", 0, 3)]
    play(tmp_path, bots, "--workers", 1, deals=1, clock={"move": 0.1, "bank": 0})
    assert kinds(tmp_path) == [[], []]
    assert by_name(standings(tmp_path))["thinker"]["seconds"] < 1


LATE_REPLIES = """\
import json, os, time, psutil

referee = psutil.Process().parent().parent()
while turns := [json.loads(line) for line in os.read(0, 1 << 20).splitlines()]:
    if late := turns[0]["seat"] == 0:
        referee.suspend()
        end = time.process_time() + 0.1 * len(turns)
        while time.process_time() < end:
            pass
    for turn in turns:
        print(json.dumps(turn["legal"][0]), flush=True)
        if late:
            referee.resume()
            time.sleep(0.4)
"""


def test_work_on_open_turns_is_not_charged_to_the_answered_one(tmp_path):
    """As on a busy machine, the first reply is read late, and the next is slow to follow."""
    (tmp_path / "bot.py").write_text(LATE_REPLIES)
    bots = [OPPONENT, {"name": "late", "command": "python bot.py", "protocol": "stdio"}]
    settings = {"rules": "single-throw", "rounds": 1, "clock": {"move": 0.25, "bank": 0}}
    play(tmp_path, bots, "--workers", 1, deals=4, **settings)
    assert kinds(tmp_path) == [[]] * 8


@pytest.mark.parametrize(("looks", "charged"), [(60, 2.45), (3, 0)])
def test_waiting_for_a_busy_referee_is_not_sleep(looks, charged):
    """A bot is idle for 3 s, in which the referee looks at every tick, or hardly gets to."""
    now, idle = [0.0], SimpleNamespace(cpu_seconds=lambda: 1.0, runnable=lambda **_: False)
    meter = CpuMeter(SimpleNamespace(now=lambda: now[0]), idle, SleepAllowance())
    for _ in range(looks):
        now[0] += 3 / looks
        meter.watch()
    assert meter.take() == pytest.approx(charged)


RESTARTER = """\
import os, time
from croupier_bot import Bot, run

class Restarter(Bot):
    @classmethod
    def setup(cls, rules, clock):
        time.sleep(1.5)

    def act(self, turn):
        if not os.path.exists("crashed"):
            os.mkdir("crashed")
            os._exit(1)
        return turn.legal[0]

run(Restarter)
"""


def test_nor_after_a_restart_and_a_crash_that_does_not_repeat_costs_no_game(tmp_path):
    (tmp_path / "bot.py").write_text(RESTARTER)
    bots = [OPPONENT, {"name": "restarter", "command": "python bot.py"}]
    play(tmp_path, bots, "--workers", 1, deals=3, clock={"move": 0.1, "bank": 0})
    assert (tmp_path / "crashed").exists()
    assert kinds(tmp_path) == [[]] * 6


@pytest.mark.parametrize("batch", [1, 1024])
@pytest.mark.parametrize(
    "bot", [("thinker", 0.06), ("sleeper",), ("ponderer",)], ids=lambda bot: bot[0]
)
def test_too_slow_is_timed_out_batched_or_not(tmp_path, bot, batch):
    settings = {"clock": {"move": 0.02, "bank": 0.2}, "limits": {"restarts": 1}}
    play(tmp_path, [OPPONENT, misbehaving(*bot)], "--workers", 1, deals=3, batch=batch, **settings)
    assert kinds(tmp_path) == [["timeout"]] * 6
    assert by_name(standings(tmp_path))["random"]["faults"] == 0
