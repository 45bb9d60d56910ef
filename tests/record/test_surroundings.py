"""Closed or full outputs, and a database that cannot be written."""

import os
import shutil
import subprocess

import pytest

from helpers import CROUPIER, croupier, house, play

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("surroundings")
    play(folder, [house("a", "random"), house("b", "random")], "--workers", 1, deals=150)
    return folder


def shell(folder, words):
    return subprocess.run(["sh", "-c", f"{CROUPIER} {words}"], cwd=folder, capture_output=True)


@pytest.mark.parametrize("words", ["standings >&-", "export <&- >&- 2>&-", "export | head -c 1"])
def test_output_that_nobody_reads_is_no_error(folder, words):
    done = shell(folder, words)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_full_disk_is_one_line(folder):
    done = shell(folder, "games -n 1 --format ids >/dev/full")
    assert (done.returncode, done.stderr) == (1, b"croupier: [Errno 28] No space left on device\n")


def test_a_long_list_has_every_game_in_line(folder):
    heading, *rows = croupier("games", "-n", 0, cwd=folder).stdout.splitlines()
    assert len({row.split()[0] for row in rows}) == 300
    assert {row[heading.index("Won by")] for row in rows} == {"a", "b"}


def test_a_read_only_database_is_read_and_not_changed(folder, tmp_path):
    place = tmp_path / "a ?#%20"
    place.mkdir()
    shutil.copy(folder / "croupier.db", place)
    (place / "croupier.db").chmod(0o400)
    place.chmod(0o500)
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)

    def command(*words):
        words = [*unprivileged, CROUPIER, *words]
        return subprocess.run(words, cwd=place, capture_output=True, text=True)

    assert "300 games verified" in command("verify").stdout
    refused = command("disqualify", "a")
    assert (refused.returncode, "is read-only" in refused.stderr) == (2, True)
    assert list(place.iterdir()) == [place / "croupier.db"]
