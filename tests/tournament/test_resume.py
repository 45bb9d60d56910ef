import random
import resource
import signal
import sqlite3
import subprocess
import time

import psutil
import pytest

from croupier_tournaments.store import Store
from helpers import CROUPIER, by_name, house, misbehaving, start, wait_until, write_tournament
from tournament.commands import croupier, export, play, standings

pytestmark = pytest.mark.slow

PAIR = [house("random"), house("greedy")]
BOT = "from croupier_bot import *\nclass B(Bot):\n    def act(self, t): return t.legal[%d]\nrun(B)"


def stored(folder):
    if not Store.exists(folder / "croupier.db"):
        return 0
    with Store.open(folder / "croupier.db", create=True) as store:
        return sum(map(store.stored_games, store.tournaments()))


def timeless(table):
    return table | {"standings": [row | {"seconds": 0} for row in table["standings"]]}


def test_only_what_is_missing_is_played(tmp_path):
    play(tmp_path, PAIR, deals=3)
    assert "nothing left to play" in play(tmp_path, PAIR, deals=3).stderr
    assert "6 of 10 games" in play(tmp_path, PAIR, deals=5).stderr
    log = play(tmp_path, [*PAIR, house("blocker")], deals=2).stderr
    assert '"blocker" joins' in log
    assert "played up to 5 deals, so all do" in log
    assert "10 of 30 games" in log
    play(tmp_path / "at once", [*PAIR, house("blocker")], deals=5)
    assert export(tmp_path) == export(tmp_path / "at once")


def test_other_terms_are_refused_until_fresh(tmp_path):
    play(tmp_path, PAIR)
    before = export(tmp_path)
    file = write_tournament(tmp_path, PAIR, seed=8, rounds=3, clock={"move": 1}, format="swiss")
    error = croupier("run", file, cwd=tmp_path, status=2).stderr
    for difference in (
        "seed was 7 and is now 8",
        "rounds was 4",
        "clock.move",
        "format",
        "--fresh",
    ):
        assert difference in error
    croupier("run", file, "--fresh", cwd=tmp_path)
    assert len(export(tmp_path)[0]["rounds"]) == 3
    assert export(tmp_path, "--tournament", "test@1") == before


def test_a_changed_bot_plays_again_and_its_old_games_are_kept(tmp_path):
    bots = [*PAIR, {"name": "mine", "command": "python bot.py"}]
    (tmp_path / "bot.py").write_text(BOT % 0)
    play(tmp_path, bots, seed=None)
    old = export(tmp_path)
    (tmp_path / "bot.py").write_text(BOT % -1)
    log = play(tmp_path, bots, seed=None).stderr
    assert '"mine" has changed to a new version' in log
    assert "10 of 30 games" in log
    new = export(tmp_path)
    assert standings(tmp_path)["games"] == len(new) == 30
    assert len({game["deal"] for game in old} & {game["deal"] for game in new}) == 5
    assert sum(not game.get("counted", True) for game in export(tmp_path, "--all")) == 20
    assert "50 games verified" in croupier("verify", cwd=tmp_path).stdout
    (tmp_path / "bot.py").write_text(BOT % 0)
    log = play(tmp_path, bots, seed=None).stderr
    assert "whose games count again" in log
    assert "played again" not in log
    assert export(tmp_path) == old


def test_disqualifying_is_like_never_entering_and_can_be_undone(tmp_path):
    play(tmp_path, [*PAIR, house("blocker")])
    play(tmp_path / "without", PAIR)
    before = standings(tmp_path)
    croupier("disqualify", "Blocker", cwd=tmp_path)
    expected = timeless(standings(tmp_path / "without")) | {"excluded": {"blocker": "disqualified"}}
    assert timeless(standings(tmp_path)) == expected
    assert "nothing left" in play(tmp_path, [*PAIR, house("blocker")]).stderr
    croupier("disqualify", "blocker", "--undo", cwd=tmp_path)
    assert standings(tmp_path) == before


def test_during_a_run_and_on_ctrl_c(tmp_path):
    file = write_tournament(tmp_path, PAIR, deals=1_000_000)
    with start("run", file, "--fresh", "--workers", 1, cwd=tmp_path) as runner:
        try:
            wait_until(lambda: stored(tmp_path))
            family = psutil.Process(runner.pid).children(recursive=True)
            table = standings(tmp_path)
            assert "already being run" in croupier("run", file, cwd=tmp_path, status=1).stderr
            croupier("reveal", "--unfinished", cwd=tmp_path, status=1)
        finally:
            runner.send_signal(signal.SIGINT)
        _, log = runner.communicate()
    assert table["games"] % 2 == 0 < table["games"]
    assert not table["finished"]
    assert runner.returncode == 130
    assert log.endswith(f"To go on: croupier run {file} --workers 1\n")
    assert "Traceback" not in log
    assert len(family) > 4
    assert not any(process.is_running() for process in family)
    assert "has games to play" in croupier("reveal", cwd=tmp_path, status=2).stderr


def test_twenty_kills_lose_and_repeat_nothing(tmp_path):
    bots, rng = [*PAIR, house("other", "random")], random.Random(1)
    file = write_tournament(tmp_path, bots, deals=1500, rounds=2)
    began = time.monotonic()
    croupier("run", file, "--db", "whole.db", cwd=tmp_path)
    seconds, counts = time.monotonic() - began, []
    for kill in range(20):
        with start("run", file, "--workers", 1 + kill % 2, cwd=tmp_path) as runner:
            if kill % 3:
                time.sleep(rng.uniform(0, seconds / 3))
            else:  # whatever the machine's speed, these come while games are being stored
                before = stored(tmp_path)
                wait_until(lambda: stored(tmp_path) > before or runner.poll() is not None)  # noqa: B023
                time.sleep(rng.uniform(0, 0.03))
            runner.kill()
        counts.append(stored(tmp_path))
    assert len({count for count in counts if 0 < count < 9000}) >= 3
    croupier("run", file, cwd=tmp_path)
    whole = croupier("export", "--db", "whole.db", cwd=tmp_path).stdout
    assert croupier("export", cwd=tmp_path).stdout == whole
    assert timeless(standings(tmp_path)) == timeless(standings(tmp_path, "--db", "whole.db"))


def test_killing_a_worker_does_not_end_the_run_or_blame_a_bot(tmp_path):
    file = write_tournament(tmp_path, PAIR, deals=2000, rounds=2)
    with start("run", file, "--workers", 2, cwd=tmp_path) as runner:
        wait_until(lambda: stored(tmp_path))
        psutil.Process(runner.pid).children()[0].kill()
        _, log = runner.communicate()
    assert runner.returncode == 0
    assert "A worker failed" in log
    table = standings(tmp_path)
    assert table["games"] == 4000
    assert [row["faults"] for row in table["standings"]] == [0, 0]


@pytest.mark.parametrize("victims", ["nobody", "runner", "runner and workers"])
def test_no_bot_or_child_of_one_outlives_the_runner(tmp_path, victims):
    marker = f"marker-{tmp_path}"

    def marked():
        return [p for p in psutil.process_iter(["cmdline"]) if marker in (p.info["cmdline"] or ())]

    deals = 2 if victims == "nobody" else 1_000_000
    file = write_tournament(tmp_path, [PAIR[0], misbehaving("lingerer", marker)], deals=deals)
    with start("run", file, "--workers", 1, cwd=tmp_path) as runner:
        wait_until(lambda: stored(tmp_path))
        assert len(marked()) >= 4
        if victims != "nobody":
            workers = psutil.Process(runner.pid).children()
            runner.kill()
            for worker in workers if "workers" in victims else ():
                worker.kill()
        runner.communicate()
    wait_until(lambda: not marked(), 30)


def test_a_full_disk_is_named_and_leaves_the_database_intact(tmp_path):
    file = write_tournament(tmp_path, PAIR, deals=1500)
    with start("run", file, "--workers", 1, cwd=tmp_path) as runner:
        resource.prlimit(runner.pid, resource.RLIMIT_FSIZE, (600_000, 600_000))
        _, log = runner.communicate()
    assert runner.returncode == 1
    assert "the disk is full" in log
    assert "Traceback" not in log
    assert sqlite3.connect(tmp_path / "croupier.db").execute(
        "PRAGMA integrity_check"
    ).fetchall() == [("ok",)]
    assert 0 < stored(tmp_path) < 3000
    croupier("run", file, cwd=tmp_path)
    assert by_name(standings(tmp_path))["greedy"]["games"] == 3000


def test_a_closed_pipe_ends_an_export_quietly(tmp_path):
    play(tmp_path, PAIR, deals=100)
    command = f"'{CROUPIER}' export | head -c 1"
    done = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True)
    assert (done.stdout, done.stderr) == (b"{", b"")
