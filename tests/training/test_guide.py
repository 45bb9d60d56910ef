"""Runs the files and commands of docs/training.md as they are printed."""

import re
import shlex
import subprocess
import sys

import numpy as np
import pytest

from croupier.replay import positions
from croupier_bot import training
from croupier_tournaments.store import Store
from helpers import ROOT, by_name, croupier, standings

pytestmark = pytest.mark.slow

GUIDE = (ROOT / "docs" / "training.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guide")
    for name, text in re.findall(r"```\w+\n# (\S+)\n(.*?)```", GUIDE, re.DOTALL):
        (folder / name).write_text(text, encoding="utf-8")
    for program, *args in map(
        shlex.split, re.search(r"```sh\n(.*?)\n```", GUIDE, re.DOTALL)[1].splitlines()
    ):
        if program == "python":
            subprocess.run([sys.executable, *args], cwd=folder, check=True)
        else:
            croupier(*args, cwd=folder)
    return folder


def test_the_trained_policy_beats_random_in_a_tournament(folder):
    trained = by_name(standings(folder))["trained"]
    assert (trained["games"], trained["faults"]) == (100, 0)
    assert trained["win_share"] > 0.8


def test_the_bot_saw_over_the_wire_what_the_rules_show(folder):
    weights = np.load(folder / "weights.npy")
    with Store.open(str(folder / "croupier.db")) as store:
        records = [game.record for game in store.find_games(store.tournament(None))]
    played, expected = [], []
    for record in records:
        for turn, move in positions(record):
            if record.seats[turn.seat] == "trained":
                seen = training.observe(turn)
                logits = np.where(seen["action_mask"], seen["observation"] @ weights, -np.inf)
                played.append(training.action_of(turn, move))
                expected.append(logits.argmax())
    assert len(played) > 400
    assert played == expected
