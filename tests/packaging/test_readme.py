"""The README's example, and the Makefile's set-up."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from croupier_tournaments import compare_bots
from helpers import CROUPIER, ROOT

SECTION = (ROOT / "README.md").read_text().partition("## Write a bot")[2]
BOT, COMMANDS, *_ = re.findall(r"^```\w+\n(.*?)^```", SECTION, re.S | re.M)


def test_the_bot_plays(tmp_path):
    (tmp_path / "mine.py").write_text(BOT)
    result = compare_bots(tmp_path / "mine.py", "random", max_deals=5, workers=1, progress=False)
    assert (result.games, result.faults) == (10, [])


def test_the_commands_play(tmp_path):
    (tmp_path / ".venv").symlink_to(Path(CROUPIER).parents[1])
    done = subprocess.run(
        ["sh", "-ec", COMMANDS],
        cwd=tmp_path,
        env=os.environ | {"PATH": f"{Path(CROUPIER).parent}{os.pathsep}{os.environ['PATH']}"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 3, done.stdout + done.stderr
    assert "600 games" in done.stdout
    assert "Verdict: not stronger" in done.stdout


def test_make_recovers_from_a_python_that_could_not_make_a_venv(tmp_path):
    """Debian's, without python3-venv, links the interpreter and then fails at pip."""
    shutil.copy(ROOT / "Makefile", tmp_path)
    (lacking := tmp_path / "lacking").write_text(
        f'#!/bin/sh\n[ "$1" = -m ] || exit 0\n{sys.executable} "$@" --without-pip\nexit 1\n'
    )
    lacking.chmod(0o755)

    def make(*words):
        command = "make", ".venv/bin/pip", *words
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert "apt install python3-venv" in make(f"PYTHON={lacking}").stderr
    assert not (tmp_path / ".venv").exists()
    subprocess.run([lacking, "-m", "venv", ".venv"], cwd=tmp_path)  # as an older Makefile left it
    assert "-m venv --clear" in make("--dry-run").stdout
