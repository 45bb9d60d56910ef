"""The kits as `croupier new` writes them."""

import subprocess
import sys
from collections import defaultdict

import pytest

from croupier_tournaments.kits.files import LANGUAGES
from helpers import ROOT, croupier, export, play, standings

pytestmark = [pytest.mark.toolchains, pytest.mark.xdist_group("kits"), pytest.mark.timeout(1800)]

RUFF = f"'{sys.executable}' -m ruff"
FORMAT_CHECKS = {
    "python": f"{RUFF} check --no-cache --select E,F . && {RUFF} format --no-cache --check .",
    "typescript": "npm run lint",
    "go": '! gofmt -d bot.go croupier conformance examples 2>&1 | grep ""',
    "rust": "cargo fmt --check",
    "java": "mvn --batch-mode fmt:check -DadditionalSourceDirectories=conformance,examples",
    "cpp": "clang-format --dry-run --Werror bot.cc croupier/* conformance/* examples/*",
    "perl": "perltidy --noprofile --assert-tidy -st -se bot.pl",
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_kit_passes_check(language, folders, kits):
    assert not folders[language].is_relative_to(ROOT)
    lines = croupier("check", folders[language]).stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["ok"] * 9


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_kit_is_formatted(language, kits):
    done = subprocess.run(
        FORMAT_CHECKS[language],
        shell=True,
        cwd=kits[language].folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_all_seven_tie_at_every_table(folders, kits, tmp_path):
    bots = [{"name": name, "path": str(path), "sandbox": "none"} for name, path in folders.items()]
    play(tmp_path, bots, "--workers", 1, deals=10)
    rows = standings(tmp_path)["standings"]
    assert {row["name"]: (row["games"], row["win_share"], row["faults"]) for row in rows} == (
        dict.fromkeys(LANGUAGES, (120, 0.5, 0))
    )
    rotations = defaultdict(list)
    for game in export(tmp_path):
        rotations[game["deal"]].append(game["rounds"])
    assert len(rotations) == 21 * 10
    for rounds, swapped in rotations.values():
        assert rounds == swapped
