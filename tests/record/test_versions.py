"""With a seed, each version of a bot plays the same deals, under the same ids."""

import json
import re

import pytest

from authoring.reading import read
from authoring.sample_bots import FIRST, LAST, write_bot
from croupier_tournaments import run_tournament
from croupier_tournaments.results.verify import VerificationError, verify_export
from helpers import house


@pytest.fixture(scope="module")
def reverted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reverted")
    for body in (FIRST, LAST, FIRST):
        mine = {"name": "mine", "command": write_bot(folder, "mine", body)}
        settings = {"bots": [mine, house("random")], "deals": 2, "seed": 7}
        run_tournament(settings, db=folder / "croupier.db", workers=1, progress=False)
    return folder, list(map(json.loads, read([folder], "export", "--all").stdout.splitlines()))


def test_an_export_of_both_versions_verifies(reverted):
    games = reverted[1]
    assert len({game["game"] for game in games}) == 4
    assert verify_export(enumerate(games)).games == 8


def test_only_one_copy_of_a_deal_may_count(reverted):
    all_counted = [{k: v for k, v in game.items() if k != "counted"} for game in reverted[1]]
    for games in (all_counted, reverted[1] + reverted[1][-1:]):
        with pytest.raises(VerificationError, match="twice"):
            verify_export(enumerate(games))


def test_replay_shows_the_game_that_is_listed_under_an_id(reverted):
    counted, every = (
        json.loads(read(reverted, "games", "--format", "json", *flags).stdout)
        for flags in ([], ["--all"])
    )
    assert [game for game in every if "." not in game["game"]] == counted
    assert len({game["game"] for game in every}) == 8
    assert len({(game["game"][:18], *game["money"]) for game in every}) > 4
    for game in every:
        shown = read(reverted, "replay", game["game"]).stdout.partition("Final:")[2]
        assert [1000 * int(k) for k in re.findall(r"\$(\d+)", shown)] == game["money"]
