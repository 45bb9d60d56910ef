"""The store works on SQLite 3.26, which Enterprise Linux 8 has. micromamba fetches it."""

import os
import sqlite3
import subprocess
import sys

import psutil
import pytest

from helpers import ROOT

TESTS = [
    "tests/store/test_store.py",
    "tests/tournament/test_out.py::test_the_last_bot_left_is_first_and_a_new_version_comes_back",
    "tests/released/test_0003.py::test_its_submissions_and_logs_are_there",
]


@pytest.mark.slow
@pytest.mark.toolchains
def test_the_stores_tests_pass_on_it(tmp_path):
    fetch = [
        "micromamba",
        "create",
        "-qy",
        "-p",
        tmp_path / "old",
        "-c",
        "conda-forge",
        "sqlite=3.26",
    ]
    subprocess.run(fetch, check=True, capture_output=True)
    # Python's module links to a few later functions that are never called. The system's has them.
    system = next(each.path for each in psutil.Process().memory_maps() if "libsqlite3" in each.path)
    old = os.environ | {"LD_PRELOAD": f"{tmp_path}/old/lib/libsqlite3.so.0 {system}"}

    def python(*arguments):
        done = subprocess.run(
            [sys.executable, *arguments], cwd=ROOT, env=old, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    assert sqlite3.sqlite_version != "3.26.0"
    assert python("-c", "import sqlite3; print(sqlite3.sqlite_version)") == "3.26.0\n"
    python("-m", "pytest", "-q", "-p", "no:cacheprovider", "-m", "not postgres", *TESTS)
