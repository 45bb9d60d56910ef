"""From `croupier new`, through a zip and `submit`, to a sandboxed tournament.

`make test-images` runs this for every language.
"""

import os
import shutil

import pytest

from croupier_tournaments.kits.files import LANGUAGES
from helpers import by_name, croupier, export, house, standings, write_tournament

pytestmark = [pytest.mark.docker, pytest.mark.xdist_group("docker"), pytest.mark.timeout(3600)]

QUICKEST = ("python", "perl", "typescript", "java")


@pytest.mark.parametrize("language", LANGUAGES if os.environ.get("EVERY_IMAGE") else QUICKEST)
def test_a_kit_plays_the_same_games_in_the_sandbox_as_out_of_it(tmp_path, need_image, language):
    need_image(language)
    croupier("new", "ada", "--language", language, cwd=tmp_path)
    archive = shutil.make_archive(tmp_path / "entry", "zip", tmp_path, "ada")
    settings = {"deals": 20, "clock": {"startup": 30.0, "bank": 5.0}}
    boxed = write_tournament(tmp_path, [house("greedy")], all_registered=True, **settings)
    entered = [house("greedy"), {"name": "ada", "path": "ada"}]
    plain = write_tournament(tmp_path, entered, "plain.toml", **settings)

    croupier("submit", archive, "--for", boxed, cwd=tmp_path)
    croupier("run", boxed, "--workers", 1, cwd=tmp_path)
    croupier("run", plain, "--workers", 1, "--db", "plain.db", cwd=tmp_path)

    inside, outside = (
        by_name(standings(tmp_path, *db))["ada"] for db in ([], ["--db", "plain.db"])
    )
    assert (inside["games"], inside["faults"], inside["version"]) == (40, 0, outside["version"])
    assert games(tmp_path) == games(tmp_path, "--db", "plain.db")


def games(folder, *flags):
    return {
        (game["deal"], *game["seats"]): (game["rounds"], game["money"])
        for game in export(folder, *flags)
    }
