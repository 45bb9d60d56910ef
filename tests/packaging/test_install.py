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
    run(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=tmp_path)
    python, croupier = (tmp_path / "venv" / "bin" / name for name in ("python", "croupier"))
    pip, uv = ((sys.executable, "-m", tool) for tool in ("pip", "uv"))
    run(*pip, "wheel", "--no-deps", "--no-build-isolation", source, cwd=tmp_path)
    source = source.rename(tmp_path / "moved")  # so that nothing can point back at it
    work.mkdir()

    # uv installs the dependencies in a tenth of pip's time.
    run(*uv, "pip", "install", "--python", python, *tmp_path.glob("*.whl"), cwd=work)
    run(croupier, "init", cwd=work)
    assert "600 games" in run(croupier, "run", "tournament.toml", cwd=work)

    again = "install", "--no-compile", "--force-reinstall", "--no-deps"
    run(*pip, "--python", python, *again, f"git+file://{source}", cwd=work)
    shutil.rmtree(source)
    (house,) = tmp_path.glob("venv/lib/*/site-packages/croupier_tournaments/config/house.toml")
    house.write_text(house.read_text().replace("deals = 100", "deals = 2"))  # 100 take 45 s
    shown = run(croupier, "run", cwd=work)
    assert shown.startswith("house: standard, 2 seats, 24 games")
    assert all(name in shown for name in ("random", "greedy", "blocker", "rollout"))
    run(croupier, "report", "--out", "site", cwd=work)
    assert (work / "site" / "index.html").exists()
