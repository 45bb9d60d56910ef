"""From `croupier new`, through a zip and `submit`, to a sandboxed tournament.

`make test-images` runs this for every language, and also with the kits of the first release.
"""

import os
import shutil
import subprocess

import pytest

from croupier_tournaments.kits.files import LANGUAGES
from helpers import ROOT, by_name, croupier, export, house, standings, write_tournament
from kit_layout import AUTHORS_FILES, SEARCH_EXAMPLES

pytestmark = [pytest.mark.docker, pytest.mark.xdist_group("docker"), pytest.mark.timeout(3600)]

QUICKEST = ("python", "perl", "typescript", "java")
RELEASE = "573d2a5"
EVERY_IMAGE = bool(os.environ.get("EVERY_IMAGE"))
KITS = [(language, "current") for language in (LANGUAGES if EVERY_IMAGE else QUICKEST)]
if EVERY_IMAGE:
    KITS += [(language, "released") for language in LANGUAGES]


def write_current(language, folder):
    """With its search example, if it has one."""
    croupier("new", folder, "--language", language)
    if language in SEARCH_EXAMPLES:
        shutil.copy(folder / SEARCH_EXAMPLES[language], folder / AUTHORS_FILES[language])


def write_released(language, folder):
    kit = "clients/python/kit" if language == "python" else f"clients/{language}"
    folder.mkdir()
    for tree in ([f"{RELEASE}:{kit}"], [RELEASE, "proto/croupier/v1/[gp]*.proto"]):
        packed = subprocess.check_output(["git", "archive", *tree], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=packed, cwd=folder, check=True)


def lock_another_version(folder):
    """The Cargo.lock of a local build, on a day when a crate was older than the image's."""
    for command in ("generate-lockfile", "update itoa --precise 1.0.11"):
        subprocess.run(["cargo", *command.split()], cwd=folder, check=True)


@pytest.mark.parametrize(("language", "kit"), KITS)
def test_a_kit_plays_the_same_games_in_the_sandbox_as_out_of_it(
    tmp_path, need_image, language, kit
):
    need_image(language)
    # With this name it is the bot that tests/kits builds too, so the two share one local build.
    folder = tmp_path / language
    {"current": write_current, "released": write_released}[kit](language, folder)
    if (language, kit) == ("rust", "released"):
        lock_another_version(folder)
    archive = shutil.make_archive(tmp_path / "entry", "zip", tmp_path, language)
    settings = {"deals": 10, "clock": {"startup": 30.0}}
    boxed = write_tournament(tmp_path, [house("greedy")], all_registered=True, **settings)
    entered = [house("greedy"), {"name": "ada", "path": language}]
    plain = write_tournament(tmp_path, entered, "plain.toml", **settings)

    croupier("submit", archive, "--name", "ada", "--for", boxed, cwd=tmp_path)
    croupier("run", boxed, "--workers", 1, cwd=tmp_path)
    croupier("run", plain, "--workers", 1, "--db", "plain.db", cwd=tmp_path)

    inside, outside = (
        by_name(standings(tmp_path, *db))["ada"] for db in ([], ["--db", "plain.db"])
    )
    assert (inside["games"], inside["faults"], inside["version"]) == (20, 0, outside["version"])
    assert games(tmp_path) == games(tmp_path, "--db", "plain.db")
    if kit == "current" and language in SEARCH_EXAMPLES:
        assert inside["win_share"] >= 0.75


def games(folder, *flags):
    return {
        (game["deal"], *game["seats"]): (game["rounds"], game["money"])
        for game in export(folder, *flags)
    }
