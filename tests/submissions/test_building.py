"""Frozen copies, built once, without the sandbox."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from croupier.errors import CroupierError, InputError
from croupier_tournaments.bots.resolve import program_at
from entries import manifest, python_bot, write_folder, write_zip
from helpers import wait_until


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CROUPIER_CACHE", str(tmp_path / "cache"))


def building(folder, script, **more):
    return write_folder(folder, python_bot(build=["sh", "-c", script], **more))


def build_elsewhere(folder):
    code = "from croupier_tournaments.bots.resolve import program_at; from pathlib import Path"
    return subprocess.Popen([sys.executable, "-c", f"{code}; program_at(Path({str(folder)!r}))"])


def test_a_program_is_a_frozen_copy(tmp_path):
    folder = write_folder(tmp_path / "ada", python_bot(language="Python", protocol="STDIO"))
    program = program_at(folder, "other")
    (folder / "bot.py").write_text("changed")
    assert (program.name, program.command) == ("other", ("python", "bot.py"))
    assert (program.protocol, program.image, program.files) == ("stdio", None, (".",))
    assert (program.folder / "bot.py").read_bytes() == python_bot()["bot.py"]
    assert program_at(folder).version != program.version


def test_a_crlf_script_with_no_run_bit_runs(tmp_path):
    files = {"bot.toml": manifest(build="./make"), "make": b"#!/bin/sh\r\necho ok >made\r\n"}
    program = program_at(write_zip(tmp_path / "a.zip", files), sandbox=False)
    assert (program.folder / "made").read_text() == "ok\n"


@pytest.mark.slow
def test_threads_and_processes_share_one_build(tmp_path):
    folder = building(tmp_path / "ada", f"echo >>{tmp_path}/builds; sleep 1; touch made")
    other = build_elsewhere(folder)
    with ThreadPoolExecutor() as pool:
        (program,) = set(pool.map(program_at, [folder] * 3))
    assert other.wait() == 0
    assert (tmp_path / "builds").read_text() == "\n"
    assert (program.folder / "made").exists()
    assert not (folder / "made").exists()


@pytest.mark.slow
def test_a_killed_build_ends_and_is_started_afresh(tmp_path):
    pid = tmp_path / "pid"
    script = f"test ! -e half && touch half && test -e {pid} || {{ echo $$ >{pid}; sleep 600; }}"
    folder = building(tmp_path / "ada", f"{script}; touch made")
    first = build_elsewhere(folder)
    shell = int(wait_until(lambda: pid.exists() and pid.read_text()))
    first.kill()
    first.wait()
    wait_until(lambda: not psutil.pid_exists(shell))
    assert (program_at(folder).folder / "made").exists()


def test_a_failed_build_shows_the_end_of_its_log_and_is_not_kept(tmp_path):
    folder = building(tmp_path / "ada", f"test -e {tmp_path}/fixed || {{ seq 100 >&2; exit 3; }}")
    with pytest.raises(InputError) as caught:
        program_at(folder)
    lines = str(caught.value).splitlines()
    assert lines[0] == f"{folder}: the build exited with status 3. The end of its log:"
    assert lines[1:] == [f"  {number}" for number in range(71, 101)]
    (tmp_path / "fixed").touch()
    assert program_at(folder).name == "ada"


def test_a_missing_toolchain_is_named(tmp_path):
    with pytest.raises(InputError, match=r"could not be run: no-such-tool.*is it installed"):
        program_at(write_folder(tmp_path / "ada", python_bot(build="no-such-tool")))


def test_an_edit_keeps_compiled_dependencies_and_the_times_of_other_files(tmp_path):
    script = (
        "mkdir -p target/release/deps; test -e target/release/deps/a || echo cold >target/how; "
        "test target/release/deps/a -nt same.rs && echo warm >target/how; "
        "touch target/release/deps/a"
    )
    folder = building(tmp_path / "ada", script, language="rust")
    write_folder(folder, {"same.rs": b"", "old.rs": b""})
    first = program_at(folder)
    (folder / "old.rs").rename(folder / "new.rs")
    second = program_at(folder)
    assert (first.folder / "target/how").read_text() == "cold\n"
    assert (second.folder / "target/how").read_text() == "warm\n"
    assert {path.name for path in second.folder.glob("*.rs")} == {"same.rs", "new.rs"}
    assert not (second.folder / "target/release/deps").exists()


def test_builds_unused_for_a_month_make_way(tmp_path):
    old, used = (program_at(write_folder(tmp_path / n, python_bot(n))) for n in ("old", "used"))
    for slot in (tmp_path / "cache/builds").iterdir():
        os.utime(slot, (0, 0))
    program_at(tmp_path / "used")
    program_at(write_folder(tmp_path / "new", python_bot("new")))
    assert (old.folder.exists(), used.folder.exists()) == (False, True)


def test_an_archive_never_falls_back_to_running_unsandboxed(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")
    path = write_zip(tmp_path / "a.zip", python_bot(build=f"touch {tmp_path}/ran"))
    with pytest.raises(CroupierError, match=r'needs a Docker engine.*Start one.*sandbox = "none"'):
        program_at(path)
    assert not (tmp_path / "ran").exists()
