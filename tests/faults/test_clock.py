import asyncio
import subprocess
import sys
import time
from types import SimpleNamespace

import psutil
import pytest

from croupier import Rules
from croupier_server.games.meter import FREE_SLEEP, CpuMeter, SleepAllowance
from croupier_server.launchers import usage
from croupier_server.referee.referee import Referee
from helpers import export, house, misbehaving, play, standings, start, write_tournament
from refereeing import ONE_MOVE, RANDOM, bad, match, play_on, seated, terms, written


@pytest.mark.slow
def test_seventy_percent_is_enough_with_eight_workers_and_a_paused_runner(tmp_path):
    bots = [misbehaving("thinker", 0.07) | {"name": name} for name in "ab"]
    settings = {"rules": "single-throw", "rounds": 1, "clock": {"move": 0.1, "bank": 0}}
    file = write_tournament(tmp_path, bots, deals=40, **settings)
    with start("run", file, "--workers", 8, cwd=tmp_path) as runner:
        while "0 of 80 games" not in (line := runner.stderr.readline()):
            assert line
        pauses = 0
        while pauses < 2 and runner.poll() is None:
            time.sleep(1.5)
            paused = [top := psutil.Process(runner.pid), *top.children()]
            for process in paused:
                process.suspend()
            time.sleep(2)
            for process in paused:
                process.resume()
            pauses += 1
        runner.communicate()
    assert pauses == 2
    assert [game["faults"] for game in export(tmp_path)] == [[]] * 80
    for row in standings(tmp_path)["standings"]:
        assert 0.07 <= row["seconds"] / row["decisions"] < 0.1


def charged(records, name="bot"):
    return sum(record.seconds[record.seats[:].index(name)] for record in records)


def test_set_up_is_not_charged_to_a_move():
    played = match(bad("thinker", 0, 0.5), 1, terms(bank=0), shared=True)
    assert played.kinds == []
    assert charged(played.records, "thinker") < 0.25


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


@pytest.mark.slow
def test_work_on_open_turns_is_not_charged_to_the_answered_one(tmp_path):
    """As on a busy machine, the first reply is read late, and the next is slow to follow."""
    (tmp_path / "bot.py").write_text(LATE_REPLIES)
    bots = [house("random"), {"name": "late", "command": "python bot.py", "protocol": "stdio"}]
    settings = {"rules": "single-throw", "rounds": 1, "clock": {"move": 0.25, "bank": 0}}
    play(tmp_path, bots, "--workers", 1, deals=4, **settings)
    assert [game["faults"] for game in export(tmp_path)] == [[]] * 8


@pytest.mark.parametrize(("looks", "lag", "charged"), [(60, 0, 2.45), (3, 0, 0), (60, 1, 1.45)])
def test_waiting_for_a_busy_referee_is_not_sleep(looks, lag, charged):
    """A bot is idle for 3 s, in which the referee looks at every tick, or hardly gets to."""
    now, idle = [0.0], SimpleNamespace(cpu_seconds=lambda: 1.0, runnable=lambda **_: False)
    meter = CpuMeter(SimpleNamespace(now=lambda: now[0], lag=lag), idle, SleepAllowance())
    for _ in range(looks):
        now[0] += 3 / looks
        meter.watch()
    assert meter.take() == pytest.approx(charged)


def test_nor_is_waiting_for_turns_that_the_referee_has_yet_to_send():
    async def wait():
        async with Referee() as referee:
            lane = referee.launched(RANDOM, terms(move=0.01, bank=0))
            assert await lane.started() is None
            link = lane.link
            await asyncio.sleep(0.1)
            lane.queue.append(1)  # as while it waits for the turnstile
            await asyncio.sleep(2 * FREE_SLEEP)
            lane.queue.clear()
            return link.failure.done()

    assert not asyncio.run(wait())


@pytest.mark.slow
def test_a_crash_that_does_not_repeat_costs_no_game_if_the_bank_pays_for_the_restart(tmp_path):
    code = """
        class Restarter(First):
            @classmethod
            def setup(cls, rules, clock):
                time.sleep(0.8)
            def act(self, turn):
                if not os.path.exists("crashed"):
                    os.mkdir("crashed")
                    os._exit(1)
                return turn.legal[0]
        run(Restarter)
    """
    played = match(written(code, folder=tmp_path), 3, terms(bank=5), shared=True)
    assert (tmp_path / "crashed").exists()
    assert sorted(charged([game]) > 0.5 for game in played.records) == [False] * 5 + [True]
    assert (len(played.records), played.kinds) == (6, [])


@pytest.mark.parametrize("batch", [1, 1024])
@pytest.mark.parametrize(
    "bot", [("thinker", 0.06), ("sleeper",), ("ponderer",)], ids=lambda bot: bot[0]
)
@pytest.mark.slow
def test_too_slow_is_timed_out_batched_or_not(bot, batch):
    quick = terms(Rules(), batch, move=0.02, bank=0.2, restarts=0)
    played = match(bad(*bot), 2, quick, shared=True)
    assert played.kinds == ["timeout"] * 4
    assert {game.seats[game.faults[0].seat] for game in played.records} == {bot[0]}


SLEEPER = """
    class Sleeper(First):
        def act(self, turn):
            time.sleep(0.45)
            return turn.legal[0]
    run(Sleeper)
"""


def test_sleep_is_free_for_a_game_and_not_for_every_move():
    played = match(written(SLEEPER), 1, terms(Rules(), move=0.05, bank=0.2))
    assert played.kinds == ["timeout"] * 2


def test_one_nap_in_each_game_is_free():
    played = match(written(SLEEPER.replace("0.45", "0.2")), 2, terms(ONE_MOVE, bank=0), True)
    assert played.kinds == []


def test_free_sleep_is_not_saved_up():
    allowance = SleepAllowance()
    for _ in range(100):
        allowance.grant(new_games=1, open_games=1)
    assert [allowance.spend(FREE_SLEEP) for _ in range(2)] == [0, FREE_SLEEP]


def test_a_wait_that_cannot_be_interrupted_is_charged_as_sleep(tmp_path):
    """posix_spawn holds its caller in state D while the child waits to open a pipe."""
    code = """
        os.mkfifo(pipe := str(os.getpid()))
        class Blocked(First):
            def act(self, turn):
                opening = [(os.POSIX_SPAWN_OPEN, 0, pipe, os.O_RDONLY, 0)]
                os.posix_spawn("/bin/true", ["true"], {}, file_actions=opening)
        run(Blocked)
    """
    bot = written(code, folder=tmp_path)
    played = match(bot, 1, terms(ONE_MOVE, bank=0, restarts=0), shared=True)
    assert played.kinds == ["timeout"] * 2
    assert charged(played.records) > 0.2  # the last resort would have charged nothing


@pytest.mark.parametrize(("thinking", "bank"), [(0.3, 5), pytest.param(1e9, 0.3, id="for ever")])
@pytest.mark.slow
def test_cpu_time_between_matches_is_charged(tmp_path, thinking, bank):
    code = f"""
        import threading
        def ponder():
            while not os.path.exists("idle"):
                time.sleep(0.02)
            os.remove("idle")
            compute({thinking})
            open("done", "w").close()
        threading.Thread(target=ponder, daemon=True).start()
        run(First)
    """

    async def play():
        async with Referee() as referee:
            bots = written(code, folder=tmp_path), RANDOM
            lanes = {b.name: seated(referee, b, terms(ONE_MOVE, bank=bank), True) for b in bots}
            before = await play_on(lanes, 1)
            (tmp_path / "idle").touch()
            while lanes["bot"][0].link and not (tmp_path / "done").exists():
                await asyncio.sleep(0.05)
            return before, await play_on(lanes, 1, first=1), lanes["bot"][0].log.tail()

    before, after, log = asyncio.run(asyncio.wait_for(play(), 120))
    assert charged(before) < 0.1 and charged(after) > 0.25
    assert ("with no turn open" in log) == (thinking > bank)


@pytest.mark.slow
@pytest.mark.parametrize("batch", [8, 1024])
def test_ninety_percent_of_the_time_left_is_never_a_timeout_on_a_busy_machine(batch):
    code = """
        class Spender(First):
            def act(self, turn):
                while self.elapsed() < 0.9 * turn.time_left:
                    pass
                self.note(turn.time_left)
                return turn.legal[0]
        run(Spender)
    """
    busy = [sys.executable, "-c", "import time\nwhile time.process_time() < 60: pass"]
    burners = [subprocess.Popen(busy) for _ in range(2)]
    try:
        played = match(written(code), 4, terms(batch=batch, move=0.04, bank=0.16), shared=True)
    finally:
        for burner in burners:
            burner.kill()
            burner.wait()
    assert played.kinds == []
    left = [float(note) for record in played.records for note in record.notes.values()]
    assert max(left) == pytest.approx(0.2) and min(left) < 0.1


@pytest.fixture
def macos(monkeypatch):
    """psutil as it is there: every process is running, and ended children have used no time."""
    real = psutil.Process.cpu_times

    def cpu_times(process):
        return real(process)._replace(children_user=0.0, children_system=0.0)

    monkeypatch.setattr(usage, "_LINUX", False)
    monkeypatch.setattr(psutil.Process, "cpu_times", cpu_times)
    monkeypatch.setattr(psutil.Process, "status", lambda _: psutil.STATUS_RUNNING)


@pytest.mark.slow
def test_on_macos_sleep_is_charged(macos):
    played = match(written(SLEEPER), 1, terms(Rules(), move=0.05, bank=0.2))
    assert played.kinds == ["timeout"] * 2


@pytest.mark.parametrize("system", ["linux", "macos"])
@pytest.mark.slow
def test_children_that_have_ended_are_charged(request, system):
    if system == "macos":
        request.getfixturevalue("macos")
    code = """
        import subprocess
        class Parent(First):
            def act(self, turn):
                work = "import time\\nwhile time.process_time() < 0.3: pass\\ntime.sleep(0.3)"
                subprocess.run([sys.executable, "-S", "-c", work])
                return turn.legal[0]
        run(Parent)
    """
    played = match(written(code), 1, terms(ONE_MOVE, move=5), shared=True)
    assert 0.55 < charged(played.records) < 1.5


def test_on_macos_grpc_is_told_to_leave_forks_alone():
    code = (
        "import os, sys; sys.platform = 'darwin'; import croupier_server; "
        "print(os.environ['GRPC_ENABLE_FORK_SUPPORT'], 'grpc' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "0 False\n"
