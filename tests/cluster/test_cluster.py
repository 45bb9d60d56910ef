"""Commands and pools, against one real Dask scheduler whose workers come and go."""

import asyncio
import io
import os
import platform
import re
import secrets
import shutil
import signal
import subprocess
import tarfile
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import docker
import psutil
import pytest

from authoring.test_tune import write
from croupier import Rules
from croupier.errors import InputError
from croupier_server.launchers.base import MachineError
from croupier_server.launchers.docker.confinement import Box
from croupier_server.launchers.docker.container import start_container
from croupier_server.launchers.docker.engine import engine
from croupier_server.program import Program, house_program
from croupier_server.terms import Limits
from croupier_tournaments.cluster import relay
from croupier_tournaments.cluster.cargo import ImageCargo
from croupier_tournaments.cluster.connection import Cluster
from croupier_tournaments.cluster.pool import ClusterPool
from croupier_tournaments.cluster.shipping import PIECE_BYTES, Depot
from croupier_tournaments.runner.loop import ERRANDS_AT_ONCE, PlayLoop
from croupier_tournaments.store import Store
from croupier_tournaments.sums.part import GameRow
from croupier_tournaments.sums.spans import Demand
from entries import write_folder
from helpers import ROOT, croupier, house, standings, start, wait_until, write_tournament
from refereeing import terms

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("dask")]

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
SHELL_BOT = """\
while read -r turn; do
    moves=${turn#*legal*[}
    echo "${moves%%\\}*}}"
done
"""
HOUSE = {name: house_program(name, name) for name in ("greedy", "random")}


def stored(db):
    with Store.open(db, create=True) as store:
        return sum(map(store.stored_games, store.tournaments()))


def test_losing_a_worker_still_gives_the_games_of_a_local_run(tmp_path, dask):
    address = dask.with_only("one", "two").address
    (folder := tmp_path / "organiser").mkdir()
    (folder / "bot.py").write_text(BOT)
    (folder / "strategy.py").write_text("CHOICE = -1")
    (tmp_path / "weights").write_text("42")
    command = ["python", str(folder / "bot.py"), "../weights"]
    bots = [house("greedy"), {"name": "shipped", "command": command, "files": ["strategy.py"]}]
    file = write_tournament(folder, bots, deals=1500, rounds=2)
    croupier("run", file, "--db", "local.db", cwd=tmp_path)

    with start("run", file, "--cluster", address, cwd=tmp_path) as runner:
        victim, survivor = (psutil.Process(dask.processes[name].pid) for name in ("one", "two"))
        wait_until(lambda: len(victim.children(recursive=True)) > 4 or runner.poll() is not None)
        wait_until(lambda: stored(tmp_path / "croupier.db") or runner.poll() is not None)
        shutil.rmtree(folder)  # from here on, only the workers' copies exist
        orphans = victim.children(recursive=True)
        dask.kill("one")
        assert 0 < stored(tmp_path / "croupier.db") < 3000
        _, log = runner.communicate()

    assert runner.returncode == 0, log
    local = croupier("export", "--db", "local.db", cwd=tmp_path).stdout
    assert croupier("export", cwd=tmp_path).stdout == local
    assert standings(tmp_path)["games"] == 3000
    output = croupier("logs", "shipped", cwd=tmp_path).stdout
    assert f"from {dask.folder / 'two'}" in output
    assert "with 42" in output
    assert survivor.children() == []
    wait_until(lambda: all(not p.is_running() or p.status() == "zombie" for p in orphans))


def test_compare_tune_and_league_give_on_a_cluster_what_they_give_here(tmp_path, dask):
    before = dask.with_only("two").shipped_to("two")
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
            for where in (["--workers", 1], ["--cluster", dask.address])
        )
        if command[0] == "league":
            editions = (f"{standings(tmp_path)['tournament']}@{edition}" for edition in (1, 2))
            here, there = (croupier("export", "--tournament", e, cwd=tmp_path) for e in editions)
        assert here.stdout == there.stdout != "", there.stderr
    assert len(dask.shipped_to("two")) > len(before)


def ready(cluster, usable, unfit=0):
    def as_expected():
        states = [node.usable for node in cluster.nodes if node.usable or node.fault]
        return sorted(states) == [False] * unfit + [True] * usable

    wait_until(as_expected)
    return cluster


def play(pool, programs, deals, after_a_game=lambda: None):
    """Every worker is given something. Each deal must come back once, and with no fault."""
    loop, games = PlayLoop(pool, terms(Rules(rounds=1), move=5), b"secret"), []
    each_worker = [next(iter(programs.values()))] * ERRANDS_AT_ONCE * len(pool.workers())
    assert not loop.start(each_worker).no_starts
    loop.demand(programs, "", [Demand(tuple(programs), range(deals))])
    for report in loop.play():
        games += (GameRow._make(game) for part in report.parts for game in part.games)
        assert not any(game.faulted for game in games)
        if games:
            after_a_game()
    loop.finish()
    assert sorted(game.number for game in games) == sorted([*range(deals)] * 2)


def fault_of(dask, cluster, name):
    return {node.address: node.fault for node in cluster.nodes}[dask.addresses[name]]


def test_a_frozen_worker_is_set_aside_and_plays_again_when_it_thaws(dask, monkeypatch):
    frozen = dask.with_only("one", "two").processes["one"]
    with Cluster(dask.address) as cluster:
        ready(cluster, 2)
        monkeypatch.setattr(relay, "PATIENCE_SECONDS", 4)
        frozen.send_signal(signal.SIGSTOP)
        try:
            with ClusterPool(cluster) as pool:
                play(pool, HOUSE, 5)
            assert fault_of(dask, cluster, "one") == "it does not answer"
        finally:
            monkeypatch.undo()
            frozen.send_signal(signal.SIGCONT)
        with ClusterPool(ready(cluster, 2)) as pool:
            play(pool, HOUSE, 5)
        assert fault_of(dask, cluster, "one") == ""


def test_small_pools_spread_over_the_workers_and_leave_nothing_behind(dask):
    processes = [dask.with_only("one", "two").processes[name] for name in ("one", "two")]
    with Cluster(dask.address) as cluster:
        with ClusterPool(ready(cluster, 2), 1) as first, ClusterPool(cluster, 1) as second:
            for pool in first, second:
                assert not PlayLoop(pool, terms(), b"").start([HOUSE["random"]]).no_starts
            assert [len(psutil.Process(each.pid).children()) for each in processes] == [1, 1]
        assert [psutil.Process(each.pid).children() for each in processes] == [[], []]


def test_a_worker_with_other_code_gets_no_games_and_is_named(dask, tmp_path, caplog):
    shutil.copytree(ROOT / "core" / "croupier", tmp_path / "newer" / "croupier")
    (tmp_path / "newer" / "croupier" / "new.py").write_text("# The version's number is the same.")
    write_folder(tmp_path / "older", {"croupier_tournaments/__init__.py": b""})
    with Cluster(dask.with_only("two").address) as cluster:
        ready(cluster, 1)
        for name in "newer", "older":
            dask.start_worker(name, PYTHONPATH=tmp_path / name)
        with ClusterPool(ready(cluster, 1, unfit=2)) as pool:
            assert [name.split()[0] for name in pool.workers()] == [dask.addresses["two"]]
            dask.kill("two")
            with pytest.raises(MachineError, match="no workers that can play") as error:
                play(pool, HOUSE, 5)
    for text in caplog.text, str(error.value):
        assert re.search(rf"{dask.addresses['newer']}.*: it has Croupier .*, and needs", text)
        assert re.search(rf"{dask.addresses['older']}.*: it needs Croupier .*No module", text)


@pytest.mark.parametrize("address", ["", "nowhere", "http://127.0.0.1:1", "tcp://127.0.0.1:x"])
def test_a_bad_address_is_refused_at_once(address):
    with pytest.raises(InputError, match="cluster"):
        Cluster(address)


@pytest.fixture
def tiny_image():
    """It holds only a shell."""
    libraries = subprocess.run(["ldd", "/bin/sh"], capture_output=True, text=True, check=True)
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w", dereference=True) as tar:
        for file in "/bin/sh", *re.findall(r"/\S+", libraries.stdout):
            tar.add(file)
    engine().import_image_from_data(data.getvalue(), name := f"tiny-{secrets.token_hex(4)}")
    yield (id := engine().inspect_image(name)["Id"])
    engine().remove_image(id, force=True)


@pytest.fixture
def second_engine(tmp_path_factory):
    script, folder = ROOT / ".ci" / "docker", tmp_path_factory.mktemp("engine")
    stop = partial(subprocess.run, [script, "stop", folder], check=True)
    try:
        subprocess.run([script, "start-empty", folder], check=True)
        yield f"unix://{folder}/socket", stop
    finally:
        stop()


@pytest.mark.docker
def test_an_image_and_files_go_once_to_a_machine_that_has_an_engine(
    dask, tiny_image, second_engine, tmp_path, monkeypatch
):
    (folder := tmp_path / "bot").mkdir()
    folder.chmod(0o755)
    (folder / "bot.sh").write_text(f"[ -e /bot/weights -a ! -e /etc/passwd ] || exit\n{SHELL_BOT}")
    (folder / "weights").write_bytes(weights := os.urandom(2 * PIECE_BYTES + 1))
    bot = Program("a", "1", ("/bin/sh", "bot.sh"), folder, "stdio", tiny_image, files=(".",))
    programs, sent, pieces = {name: replace(bot, name=name) for name in "ab"}, [], Depot.pieces
    monkeypatch.setattr(Depot, "pieces", lambda *args: sent.append(args[1]) or pieces(*args))
    dask.with_only()
    address, stop_engine = second_engine
    dask.start_worker("bare", DOCKER_HOST=f"unix://{tmp_path}/no-engine")
    for name in "far", "beside":
        dask.start_worker(name, DOCKER_HOST=address, CROUPIER_CACHE=dask.folder / "far")
    theirs = docker.APIClient(address)
    assert theirs.images() == []

    for _ in range(2):
        with Cluster(dask.address) as cluster, ClusterPool(ready(cluster, 3)) as pool:
            play(pool, programs, 3)
            assert "needs a Docker engine" in fault_of(dask, cluster, "bare")

    assert sorted(type(cargo).__name__ for cargo in sent) == ["FilesCargo", "ImageCargo"]
    assert [image["Id"] for image in theirs.images()] == [tiny_image]
    [root] = dask.shipped_to("far")
    assert Path(f"{root}{folder}/weights").read_bytes() == weights
    assert theirs.containers(all=True) == []
    assert "Run " not in (dask.folder / "bare.log").read_text()

    with (
        Cluster(dask.address, sandbox=True) as cluster,
        ClusterPool(ready(cluster, 2, unfit=1)) as pool,
        pytest.raises(MachineError, match=r"(?s)no workers that can play(.*Docker engine){3}"),
    ):
        play(pool, programs, 1_000_000, after_a_game=stop_engine)


@pytest.mark.docker
def test_an_image_is_found_under_another_id_but_not_for_another_processor(tiny_image):
    image = ImageCargo(f"sha256:{secrets.token_hex(32)}", platform.machine())
    assert image.find() is None
    image.install(io.BytesIO(b"".join(engine().get_image(tiny_image))))
    assert image.find() == tiny_image
    with pytest.raises(MachineError, match="the images are for vax"):
        ImageCargo(tiny_image, "vax").find()


@pytest.mark.docker
def test_a_bot_is_not_blamed_when_its_engine_shuts_down(tiny_image, second_engine, monkeypatch):
    archive, (address, stop_engine) = b"".join(engine().get_image(tiny_image)), second_engine
    box = Box(tiny_image, ("/bin/sh", "-c", "read line"), Limits(), stdin=True)

    async def outlive_the_engine():
        container = await start_container(box, print, print)
        stopping = asyncio.create_task(asyncio.to_thread(stop_engine))
        with pytest.raises(MachineError):
            await container.wait()
        await stopping
        with suppress(MachineError):
            await container.kill()

    with monkeypatch.context() as patch:
        patch.setenv("DOCKER_HOST", address)
        list(engine().load_image(archive))
        asyncio.run(outlive_the_engine())
