import json
import os
from collections import Counter

import pytest

from helpers import by_name, house
from tournament.commands import croupier, export, play, standings

pytestmark = pytest.mark.slow

BOTS = [house("random"), house("greedy"), house("blocker")]

REMEMBERER = """\
import json, os, sys
from croupier_bot import Bot, run

class Rememberer(Bot):
    def __init__(self):
        self.first = True

    def act(self, turn):
        if self.first:
            self.first = False
            seen = {"seed": self.seed, "seat": turn.seat, "environment": dict(os.environ)}
            with open(f"seen-{os.getpid()}.jsonl", "a") as file:
                print(json.dumps(seen | {"stdin": sys.stdin.read()}), file=file)
        return self.rng.choice(turn.legal)

run(Rememberer)
"""


def test_games_depend_on_neither_workers_batch_order_nor_process_cap(tmp_path):
    play(tmp_path / "one", BOTS, "--workers", 1)
    play(tmp_path / "two", BOTS[::-1], "--workers", 2, "--max-processes", 2)
    play(tmp_path / "unbatched", BOTS, batch=1)
    games = export(tmp_path / "one")
    assert len(games) == 30
    assert export(tmp_path / "two") == export(tmp_path / "unbatched") == games


def test_without_a_seed_every_tournament_has_other_dice(tmp_path):
    play(tmp_path, BOTS[:2], seed=None, deals=1)
    before = export(tmp_path)
    play(tmp_path, BOTS[:2], "--fresh", seed=None, deals=1)
    assert export(tmp_path)[0]["key"] != before[0]["key"]
    assert export(tmp_path, "--tournament", "test@1") == before


@pytest.mark.parametrize(
    ("seats", "options"), [(2, {}), (3, {"rules": "classic", "neutral_dice": True})]
)
def test_copies_of_one_bot_tie_exactly(tmp_path, seats, options):
    bots = [house(f"copy {n}", "random") for n in range(seats)]
    play(tmp_path, bots, "--workers", 1, seats=seats, deals=21, **options)
    rows = standings(tmp_path)["standings"]
    assert len({(r["rank"], r["win_share"], r["mean_money"], r["rating"]) for r in rows}) == 1
    assert rows[0]["win_share"] == pytest.approx(1 / seats)
    assert rows[0]["rating_high"] > rows[0]["rating_low"]
    croupier("verify", cwd=tmp_path)


def test_no_process_meets_a_deal_twice_or_is_told_a_key(tmp_path):
    from croupier.dice import Deal, new_secret

    (tmp_path / "bot.py").write_text(REMEMBERER)
    bots = [{"name": name, "command": "python bot.py"} for name in "ab"]
    play(tmp_path, [*bots, house("random")], "--workers", 1, seats=3, deals=40)
    games = export(tmp_path)
    deal_of = {Deal(bytes.fromhex(g["key"])).seed(s): g["deal"] for g in games for s in range(3)}
    files = list(tmp_path.glob("seen-*"))
    assert len(files) == 6
    for file in files:
        seen = list(map(json.loads, file.read_text().splitlines()))
        assert len({deal_of[each["seed"]] for each in seen}) == len(seen) == 40
        assert len({each["seat"] for each in seen}) == 1
        assert seen[0]["stdin"] == ""
        ours = {name for name in seen[0]["environment"] if name.startswith("CROUPIER_")}
        assert ours == {"CROUPIER_ADDRESS", "CROUPIER_PARAMS", "CROUPIER_TOKEN"}
        assert new_secret(7).hex() not in file.read_text()
    assert "CROUPIER_CACHE" in os.environ  # so one was there to be withheld
    orders = Counter(tuple(game["seats"]) for game in games)
    assert list(orders.values()) == [20] * 6
    assert by_name(standings(tmp_path))["a"]["faults"] == 0
