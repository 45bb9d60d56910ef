"""Installed away from the checkout, with the declared dependencies alone."""

import os
import shutil
import subprocess
import sys

import pytest

from helpers import ROOT


def run(*command, cwd):
    environment = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "VIRTUAL_ENV")}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.slow
def test_a_wheel_and_a_git_url_both_play(tmp_path):
    source, work = tmp_path / "source", tmp_path / "work"
    for name in run("git", "ls-files", "-zco", "--exclude-standard", cwd=ROOT).split("\0")[:-1]:
        if os.path.lexists(ROOT / name):
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, source / name, follow_symlinks=False)
    author = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "Test"]):
        run("git", *command, cwd=source)
    run(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    pip, croupier = (tmp_path / "venv" / "bin" / name for name in ("pip", "croupier"))
    run(pip, "wheel", "--no-deps", source, cwd=tmp_path)
    work.mkdir()

    run(pip, "install", "--no-compile", f"git+file://{source}", cwd=work)
    shutil.rmtree(source)
    run(croupier, "init", cwd=work)
    assert "600 games" in run(croupier, "run", "tournament.toml", cwd=work)

    run(pip, "install", "--force-reinstall", "--no-deps", *tmp_path.glob("*.whl"), cwd=work)
    shown = run(croupier, "run", cwd=work)
    assert shown.startswith("house: standard, 2 seats, 1,")
    assert all(name in shown for name in ("random", "greedy", "blocker", "rollout"))
    run(croupier, "report", "--out", "site", cwd=work)
    assert (work / "site" / "index.html").exists()
