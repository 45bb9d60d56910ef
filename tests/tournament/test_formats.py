from collections import Counter

import pytest

from helpers import house, write_tournament
from tournament.commands import croupier, export, play, standings

pytestmark = pytest.mark.slow

FIELD = [house("greedy"), house("blocker"), *(house(f"random {n}", "random") for n in range(3))]


def tables(games):
    return Counter(frozenset(game["seats"]) for game in games)


def test_balanced_keeps_to_its_budget_and_makes_room_for_a_newcomer(tmp_path):
    settings = {"format": "balanced", "games_per_bot": 8, "deals": 2}
    play(tmp_path, FIELD[:4], **settings)
    table, before = standings(tmp_path), export(tmp_path)
    assert table["ranked_by"] == "rating"
    assert [row["games"] for row in table["standings"]] == [8] * 4
    ratings = [row["rating"] for row in table["standings"]]
    assert ratings == sorted(ratings, reverse=True)
    assert all(row["best_rank"] <= row["rank"] <= row["worst_rank"] for row in table["standings"])
    assert "nothing left" in play(tmp_path, FIELD[:4], **settings).stderr
    play(tmp_path, FIELD, **settings)
    assert sorted(row["games"] for row in standings(tmp_path)["standings"]) == [8, 8, 8, 12, 12]
    after = export(tmp_path)
    assert all(game in after for game in before)


def test_a_gauntlet_has_the_challenger_at_every_table(tmp_path):
    play(tmp_path, FIELD[:4], format="gauntlet", challengers=["blocker"], deals=1)
    others = ["greedy", "random 0", "random 1"]
    assert tables(export(tmp_path)) == {frozenset(["blocker", name]): 2 for name in others}


def test_swiss_pairs_the_leaders_and_goes_on_with_more_rounds(tmp_path):
    play(tmp_path, FIELD[:4], format="swiss", swiss_rounds=2)
    met = tables(export(tmp_path))
    assert list(met.values()) == [10] * 4
    assert frozenset(["greedy", "blocker"]) in met
    assert "40 of 60 games" in play(tmp_path, FIELD[:4], format="swiss", swiss_rounds=3).stderr
    assert list(tables(export(tmp_path)).values()) == [10] * 6
    assert standings(tmp_path)["finished"]


def test_the_top_go_on_to_a_final_with_fresh_deals(tmp_path):
    settings = {"deals": 4, "stages": [{"name": "final", "top": 2, "deals": 6}]}
    play(tmp_path, FIELD[:4], **settings)
    games, table = export(tmp_path), standings(tmp_path)
    final = [game for game in games if game["stage"] == "final"]
    assert tables(final) == {frozenset(["greedy", "blocker"]): 12}
    assert len({game["deal"] for game in games}) == 6 * 4 + 6
    assert table["games"] == 60
    assert [(row["stage"], row["games"]) for row in table["standings"]] == [
        *[("final", 12)] * 2,
        *[("main", 24)] * 2,
    ]
    assert standings(tmp_path, "--stage", "main")["games"] == 48
    croupier("verify", cwd=tmp_path)

    croupier("disqualify", "blocker", cwd=tmp_path)
    play(tmp_path, FIELD[:4], **settings)
    finalists = [row["name"] for row in standings(tmp_path, "--stage", "final")["standings"]]
    assert finalists[0] == "greedy"
    assert finalists[1].startswith("random")


def test_a_dry_run_counts_what_is_left_and_stores_nothing(tmp_path):
    file = write_tournament(tmp_path, FIELD[2:], deals=10, stages=[{"top": 2, "deals": 3}])
    said = croupier("run", file, "--dry-run", cwd=tmp_path).stdout
    assert "3 bots, 66 games, 66 still to play" in said
    assert "Estimated time: about" in said
    assert list(tmp_path.iterdir()) == [file]
    play(tmp_path, FIELD[2:], deals=4)
    file = write_tournament(tmp_path, FIELD[2:], deals=10)
    assert "60 games, 36 still" in croupier("run", file, "--dry-run", cwd=tmp_path).stdout
    assert standings(tmp_path)["games"] == 24


COUNTER = """\
import os
from pathlib import Path
from croupier_bot import Bot, run

def alive(file):
    try:
        os.kill(int(file.suffix[1:]), 0)
    except ProcessLookupError:
        return False
    return True

class Counter(Bot):
    def act(self, turn):
        return turn.legal[0]

Path(f"pid.{os.getpid()}").touch()
Path(f"pid.{os.getpid()}").write_text(str(sum(map(alive, Path().glob("pid.*")))))
run(Counter)
"""


def test_live_processes_are_capped(tmp_path):
    (tmp_path / "bot.py").write_text(COUNTER)
    bots = [{"name": name, "command": "python bot.py"} for name in "abcde"]
    play(tmp_path, bots, "--max-processes", 6, deals=1)
    assert max(int(file.read_text()) for file in tmp_path.glob("pid.*")) == 6
    assert standings(tmp_path)["games"] == 20
