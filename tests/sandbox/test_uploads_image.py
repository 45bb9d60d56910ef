"""What a competition's uploads can reach in their image, and what an organiser's own bots can."""

import pytest

from croupier.rules import Rules
from croupier_server.launchers.docker.engine import engine
from croupier_tournaments.store import Store
from croupier_tournaments.submissions.images.contents import sandbox_contents
from croupier_tournaments.submissions.images.lookup import substitute
from croupier_tournaments.submissions.images.uploads import uploads_image
from croupier_tournaments.submissions.pipeline import Intake, submit
from entries import python_bot, write_zip

pytestmark = [
    pytest.mark.docker,
    pytest.mark.xdist_group("docker"),
    pytest.mark.usefixtures("python_image"),
]

SEARCH = "find /opt -path '*croupier_solver*' -o -path '*croupier_bot/[hs]o*' | wc -l"


def take_in(folder, files, house_bots):
    intake = Intake(rules=Rules(rounds=1), house_bots=house_bots)
    with Store.open(folder / "croupier.db", create=True) as store:
        return submit(store, write_zip(folder / "a.zip", files), None, intake)


def test_only_an_organisers_own_bots_can_import_the_house_bots(tmp_path):
    copier = python_bot(setup="import croupier_bot.house.greedy", build=["sh", "-c", SEARCH])
    own, upload = (take_in(tmp_path, copier, house_bots) for house_bots in (True, False))
    assert own.accepted, own.explanation
    assert int(own.build_log) > 0
    assert (upload.failed_step, upload.build_log) == ("starts", "0\n")
    assert "No module named 'croupier_bot.house'" in upload.problem
    assert take_in(tmp_path, python_bot(setup="import numpy"), house_bots=False).accepted


def test_an_image_of_the_organisers_is_stripped_too(tmp_path, make_image):
    language = "test-stripped"
    substitute(language, make_image("ENV OWN=1"))
    try:
        bot = python_bot(language=language, build=["sh", "-c", f"{SEARCH}; exit 1"])
        assert take_in(tmp_path, bot, house_bots=False).build_log == "0\n"
        first = uploads_image(language)
        assert uploads_image(language) == first
        substitute(language, make_image("ENV NEWER=1"))
        assert uploads_image(language).id != first.id
        engine().remove_image(first.id)
    finally:
        for tag in ("uploads", "latest"):
            engine().remove_image(f"croupier-{language}:{tag}")


def test_the_sandbox_says_what_it_has():
    python = sandbox_contents()["python"]
    assert next(iter(python)) == "python"
    assert python["python"].startswith("3.11.")
    assert {"numpy", "grpcio", "protobuf"} <= python.keys()
    assert "scipy" not in python
