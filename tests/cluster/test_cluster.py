"""Against a real Dask scheduler and two workers, each a process of its own."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from authoring.test_tune import write
from croupier_tournaments.store import Store
from helpers import croupier, house, standings, start, wait_until, write_tournament

DASK = str(Path(sys.executable).with_name("dask"))
BOT = """\
import os, sys
import strategy
from croupier_bot import Bot, run

class Shipped(Bot):
    def act(self, turn):
        return turn.legal[strategy.CHOICE]

print("in", os.getcwd(), "from", __file__, "with", open(sys.argv[1]).read())
run(Shipped)
"""


@pytest.fixture
def cluster(tmp_path):
    quiet = {"cwd": tmp_path, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    file, local = tmp_path / "scheduler.json", ["--host", "127.0.0.1", "--no-dashboard"]
    local += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", file]
    processes = [subprocess.Popen([DASK, "scheduler", "--port", "0", *local], **quiet)]
    try:
        for name in ("one", "two"):
            own = ["--nthreads", "1", "--no-nanny", "--local-directory", tmp_path / name]
            processes.append(subprocess.Popen([DASK, "worker", *own, *local], **quiet))
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        yield json.loads(file.read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def stored(db):
    with Store.open(db, create=True) as store:
        return sum(map(store.stored_games, store.tournaments()))


@pytest.mark.slow
def test_losing_a_worker_still_gives_the_games_of_a_local_run(tmp_path, cluster):
    address, workers = cluster
    (folder := tmp_path / "organiser").mkdir()
    (folder / "bot.py").write_text(BOT)
    (folder / "strategy.py").write_text("CHOICE = -1")
    (tmp_path / "weights").write_text("42")
    command = ["python", str(folder / "bot.py"), "../weights"]
    bots = [house("greedy"), {"name": "shipped", "command": command, "files": ["strategy.py"]}]
    file = write_tournament(folder, bots, deals=4000, rounds=2)
    croupier("run", file, "--db", "local.db", cwd=tmp_path)

    with start("run", file, "--cluster", address, cwd=tmp_path) as runner:
        victim, survivor = (psutil.Process(worker.pid) for worker in workers)
        wait_until(lambda: len(victim.children(recursive=True)) > 4 or runner.poll() is not None)
        wait_until(lambda: stored(tmp_path / "croupier.db") or runner.poll() is not None)
        shutil.rmtree(folder)  # from here on, only the workers' copies exist
        orphans = victim.children(recursive=True)
        victim.kill()
        assert 0 < stored(tmp_path / "croupier.db") < 8000
        _, log = runner.communicate()

    assert runner.returncode == 0, log
    local = croupier("export", "--db", "local.db", cwd=tmp_path).stdout
    assert croupier("export", cwd=tmp_path).stdout == local
    assert standings(tmp_path)["games"] == 8000
    output = croupier("logs", "shipped", cwd=tmp_path).stdout
    assert f"from {tmp_path / 'two'}" in output
    assert "with 42" in output
    assert survivor.children() == []
    wait_until(lambda: all(not p.is_running() or p.status() == "zombie" for p in orphans))


@pytest.mark.slow
def test_compare_tune_and_league_give_on_a_cluster_what_they_give_here(tmp_path, cluster):
    folder = write(tmp_path, 'style = ["shy", "eager"]')
    croupier("snapshot", folder, "first", cwd=tmp_path)
    for command in (
        ["compare", folder, "greedy", "--max-deals", 20, "--format", "json"],
        ["tune", folder, "--against", "random", "--games", 400, "--format", "json"],
        ["league", folder, "--against", "random", "--deals", 5, "--fresh"],
    ):
        command += ["--seed", 1, "--rounds", 1]
        here, there = (
            croupier(*command, *where, cwd=tmp_path, status=None)
            for where in (["--workers", 1], ["--cluster", cluster[0]])
        )
        if command[0] == "league":
            editions = (f"{standings(tmp_path)['tournament']}@{edition}" for edition in (1, 2))
            here, there = (croupier("export", "--tournament", e, cwd=tmp_path) for e in editions)
        assert here.stdout == there.stdout != "", there.stderr
    assert any(tmp_path.glob("*/dask-scratch-space/*/bots/*"))
