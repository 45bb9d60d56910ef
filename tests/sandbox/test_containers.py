"""A container's life: what it reports, and that it is removed however the run ends."""

import asyncio
import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress

import psutil
import pytest
from docker.errors import APIError
from requests import Response

from croupier_server.launchers.base import Exit, MachineError
from croupier_server.launchers.docker import cleanup
from croupier_server.launchers.docker.cleanup import sweep
from croupier_server.launchers.docker.confinement import Box
from croupier_server.launchers.docker.container import start_container
from croupier_server.launchers.docker.engine import engine
from croupier_server.terms import Limits
from croupier_tournaments.bots.resolve import program_at
from entries import python_bot, write_zip
from helpers import by_name, house, standings, start, wait_until, write_tournament

pytestmark = [pytest.mark.docker, pytest.mark.xdist_group("docker")]

SMALL = Limits(memory_mb=64, processes=16)
OWNER = """
import asyncio, sys
from pathlib import Path
from croupier_server.launchers.docker.confinement import Box
from croupier_server.launchers.docker.container import start_container
from croupier_server.terms import Limits
async def main():
    box = Box(sys.argv[1], ("sleep", "600"), Limits(), {"/bot": Path(sys.argv[2])})
    await start_container(box, print, print)
    print("started", flush=True)
    await asyncio.sleep(600)
asyncio.run(main())
"""
# Two forks of a process that has imported Croupier, as `multiprocessing` makes them.
FORKS = f"""
import os, sys
import croupier_server.launchers.docker.container
sys.argv[2] += "/first" if os.fork() else "/second"
{OWNER}
"""


def mounting(folder):
    return [
        container
        for container in engine().containers(all=True)
        if str(folder) in (mount["Source"] for mount in container["Mounts"])
    ]


def run_box(box, during=None):
    """Returns its exit, its stdout and its stderr."""

    async def main():
        out, err = bytearray(), bytearray()
        process = await start_container(box, out.extend, err.extend)
        try:
            if during:
                await during(process, out)
            return await process.wait(), out, err
        finally:
            await process.kill()

    return asyncio.run(main())


async def until(condition):
    while not condition():
        await asyncio.sleep(0.02)


@pytest.mark.parametrize(
    ("command", "words", "over_limit"),
    [
        (("sh", "-c", "exit 3"), "exited with status 3", False),
        (("sh", "-c", "kill -SEGV $$"), "was ended by signal 11", False),
        (("sh", "-c", "kill -KILL $$"), "was ended by signal 9", False),
        (("no-such-tool",), "could not run no-such-tool in its image (No such file", False),
        (("tail", "/dev/zero"), "ran out of memory; the limit is 64 MB", True),
        (("sh", "-c", "while :; do sleep 9 & done"), "the limit of 16 processes", True),
    ],
)
def test_each_ending_is_named(python_image, command, words, over_limit):
    ended, _, _ = run_box(Box(python_image, command, SMALL))
    assert words in ended.reason
    assert (ended.clean, ended.over_limit) == (False, over_limit)


def test_input_and_output_pass_whole_and_no_log_is_kept(python_image, tmp_path):
    data = os.urandom(5 << 20)

    async def feed(process, _):
        (container,) = mounting(tmp_path)
        assert not engine().inspect_container(container["Id"])["LogPath"]
        await process.write(data)
        process.close_stdin()

    command = ("sh", "-c", "cat; echo bye >&2")
    ended, out, err = run_box(
        Box(python_image, command, SMALL, {"/bot": tmp_path}, stdin=True), feed
    )
    assert (ended, out == data, err) == (Exit("exited with status 0", clean=True), True, b"bye\n")
    assert not mounting(tmp_path)


def test_cpu_time_is_read_and_sleep_is_told_from_work(python_image):
    code = "import time\ninput()\nwhile time.process_time() < 0.5: pass\nprint(); input()"

    async def watch(process, out):
        await process.write(b"\n")
        await until(lambda: out)
        assert 0.5 <= process.cpu_seconds() < 5
        await until(lambda: not process.runnable())
        await process.write(b"\n")

    assert run_box(Box(python_image, ("python", "-c", code), SMALL, stdin=True), watch)[0].clean


def test_the_share_of_a_core_is_enforced(python_image):
    command = ("sh", "-c", "cd /sys/fs/cgroup; cat cpu.max cpu/cpu.cfs_quota_us")
    assert run_box(Box(python_image, command, Limits(cpus=0.5)))[1].split()[0] == b"50000"


def test_a_start_that_is_cancelled_leaves_nothing(python_image, tmp_path):
    async def main():
        box = Box(python_image, ("sleep", "600"), SMALL, {"/bot": tmp_path})
        starting = asyncio.create_task(start_container(box, print, print))
        await asyncio.sleep(0.01)
        starting.cancel()
        await asyncio.wait([starting])

    asyncio.run(main())
    assert not mounting(tmp_path)


def test_the_engines_failures_are_the_hosts(python_image, tmp_path):
    async def remove(*_):
        engine().remove_container(mounting(tmp_path)[0]["Id"], force=True)

    with pytest.raises(MachineError, match="failed to make a container"):
        run_box(Box("croupier-no-such-image", ("true",), SMALL))
    with pytest.raises(MachineError, match="Docker engine"):
        run_box(Box(python_image, ("sleep", "600"), SMALL, {"/bot": tmp_path}), remove)


@pytest.mark.parametrize("status", [409, 500])
def test_a_removal_that_meets_the_containers_end_is_tried_again(
    python_image, tmp_path, monkeypatch, status
):
    def refuse_once(*_, **__):
        monkeypatch.undo()
        (response := Response()).status_code = status
        raise APIError("container state improper: stopped", response)

    monkeypatch.setattr(engine(), "remove_container", refuse_once)
    assert run_box(Box(python_image, ("true",), SMALL, {"/bot": tmp_path}))[0].clean
    assert not mounting(tmp_path)


@contextmanager
def owner_of(image, folder):
    folder.mkdir()
    command = [sys.executable, "-c", OWNER, image, folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == b"started\n"
            yield psutil.Process(process.pid)
        finally:
            process.kill()


def test_only_a_dead_owners_containers_are_removed(python_image, tmp_path):
    mounts = {"Binds": [f"{tmp_path}:/x"], "NetworkMode": "none"}
    foreign = engine().create_container(python_image, "true", host_config=mounts)
    try:
        with owner_of(python_image, tmp_path / "live"):
            with owner_of(python_image, tmp_path / "dead") as dead:
                (reaper,) = dead.children()
                reaper.kill()
            sweep()
            assert not mounting(tmp_path / "dead")
            assert [each["State"] for each in mounting(tmp_path / "live")] == ["running"]
        wait_until(lambda: not mounting(tmp_path / "live"))  # by its reaper, with no sweep
        assert len(mounting(tmp_path)) == 1
    finally:
        engine().remove_container(foreign)


def test_a_fork_that_dies_takes_only_its_own_containers(python_image, tmp_path):
    for name in "first", "second":
        (tmp_path / name).mkdir()
    command = [sys.executable, "-c", FORKS, python_image, tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as parent:
        try:
            assert [parent.stdout.readline() for _ in range(2)] == [b"started\n"] * 2
            parent.kill()
            wait_until(lambda: not mounting(tmp_path / "first"))
            sweep()
            assert [each["State"] for each in mounting(tmp_path / "second")] == ["running"]
        finally:
            os.killpg(parent.pid, signal.SIGKILL)
    wait_until(lambda: not mounting(tmp_path / "second"))


def ending_with(last_lines, image, folder):
    """An owner that runs those lines once its container has started."""
    code = OWNER.replace("await start_container", "container = await start_container")
    code = code.replace("await asyncio.sleep(600)", last_lines)
    command = [sys.executable, "-c", f"import os\n{code}", image, folder]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


@pytest.mark.parametrize("removed", [True, False])
def test_the_reaper_asks_the_engine_only_if_containers_are_left(python_image, tmp_path, removed):
    """A worker ends without its exit handlers. The reaper would remove anything with its label."""
    last_lines = "input(); " + "await container.kill(); " * removed + "os._exit(0)"
    with ending_with(last_lines, python_image, tmp_path) as process:
        assert process.stdout.readline() == b"started\n"
        (reaper,), (its,) = psutil.Process(process.pid).children(), mounting(tmp_path)
        mounts = {"Binds": [f"{tmp_path}:/x"], "NetworkMode": "none"}
        labels = {cleanup.OWNER: its["Labels"][cleanup.OWNER]}
        decoy = engine().create_container(python_image, "true", labels=labels, host_config=mounts)
        process.communicate(b"\n")
    reaper.wait(120)
    assert [each["Id"] for each in mounting(tmp_path)] == [decoy["Id"]] * removed
    if removed:
        engine().remove_container(decoy)


def test_a_fork_that_exits_leaves_the_containers_from_before_it(python_image, tmp_path):
    fork = "os.wait() if os.fork() else (__import__('atexit')._run_exitfuncs(), os._exit(0))"
    last_lines = f"{fork}; print('exited', flush=True); input()"
    with ending_with(last_lines, python_image, tmp_path) as process:
        assert [process.stdout.readline() for _ in range(2)] == [b"started\n", b"exited\n"]
        assert [each["State"] for each in mounting(tmp_path)] == ["running"]
        process.communicate(b"\n")
    assert not mounting(tmp_path)  # An ordinary exit does not leave this to the reaper.


@contextmanager
def long_run(folder, env=None):
    """Gives the runner and the bot's folder, once games are being stored."""
    bot = write_zip(folder / "ada.zip", python_bot(setup=f"# {folder}"))
    bots = [{"name": "ada", "path": "ada.zip"}, house("greedy")]
    file = write_tournament(folder, bots, deals=1_000_000)
    with start("run", file, "--workers", 1, cwd=folder, env=env) as runner:
        try:
            frozen = program_at(bot).folder
            wait_until(lambda: len(mounting(frozen)) > 1 and standings(folder)["games"])
            yield runner, frozen
        finally:
            runner.kill()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_run_that_is_stopped_leaves_no_container(python_image, tmp_path, ending):
    with long_run(tmp_path) as (runner, frozen):
        os.killpg(runner.pid, ending)
        wait_until(lambda: not mounting(frozen))
    assert by_name(standings(tmp_path))["ada"]["faults"] == 0


@contextmanager
def way_to_the_engine(path):
    """Relays connections from `path` to the engine, until the block ends and cuts them all."""
    target = os.environ.get("DOCKER_HOST", "/var/run/docker.sock").removeprefix("unix://")
    opened = [socket.create_server(str(path), family=socket.AF_UNIX)]

    def relay(source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def serve():
        with suppress(OSError):
            while True:
                pair = opened[0].accept()[0], socket.socket(socket.AF_UNIX)
                opened.extend(pair)
                pair[1].connect(target)
                for ends in (pair, pair[::-1]):
                    threading.Thread(target=relay, args=ends, daemon=True).start()

    def cut():
        for each in opened:
            with each, suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    threading.Thread(target=serve, daemon=True).start()
    try:
        yield cut
    finally:
        cut()


def test_losing_the_engine_stops_the_run_and_is_no_bots_fault(python_image, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lost")
    with (
        way_to_the_engine(folder / "s") as cut,
        long_run(folder, {"DOCKER_HOST": f"unix://{folder}/s"}) as (runner, frozen),
    ):
        cut()
        _, errors = runner.communicate()
    assert runner.returncode == 1
    assert "Docker engine" in errors
    assert "Traceback" not in errors
    assert by_name(standings(folder))["ada"]["faults"] == 0
    wait_until(lambda: sweep() or not mounting(frozen))
