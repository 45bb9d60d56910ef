"""Strangers' builds, and images that an organiser or an entrant brings."""

import secrets
import socket

import pytest

from croupier.errors import InputError
from croupier.rules import Rules
from croupier_server.launchers.docker.engine import engine
from croupier_tournaments.bots.resolve import image_program, program_at
from croupier_tournaments.store import Store
from croupier_tournaments.submissions.pipeline import Intake, submit
from entries import python_bot, write_zip
from helpers import by_name, croupier, house, play, standings

pytestmark = [
    pytest.mark.docker,
    pytest.mark.xdist_group("docker"),
    pytest.mark.usefixtures("python_image"),
]


@pytest.fixture
def take_in(tmp_path):
    with Store.open(tmp_path / "croupier.db", create=True) as store:
        yield lambda files, **terms: submit(
            store, write_zip(tmp_path / "a.zip", files), None, Intake(rules=Rules(), **terms)
        )


def test_a_build_is_confined_and_its_output_is_there_to_play_with(take_in, tmp_path, monkeypatch):
    monkeypatch.setenv("MARKER", "planted")
    (tmp_path / "marker").write_text("planted")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        script = f"""
            id -u; env; cat {tmp_path}/marker; touch {tmp_path}/x /run/source/x /x
            python -c "import socket; socket.create_connection({listener.getsockname()})"
            echo 'import numpy' >made.py; ln made.py hard.py; ln -s made.py soft.py
            ln -s {tmp_path}/marker out; mkfifo pipe
        """
        entry = take_in(python_bot(setup="import made, hard, soft", build=["sh", "-c", script]))
    assert entry.accepted, entry.explanation
    assert entry.build_log.startswith("65534\n")
    assert "planted" not in entry.build_log
    assert entry.build_log.count("Read-only file system") == 2
    assert "Connection refused" in entry.build_log
    assert not (tmp_path / "x").exists()
    kept = program_at(tmp_path / "a.zip").folder.iterdir()
    assert {path.name for path in kept} == {"bot.toml", "bot.py", "made.py", "hard.py", "soft.py"}


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("echo no such header; exit 2", "status 2. The end of its log:\n  no such header"),
        ("truncate -s 600M big", "larger than the limit of 512 MiB"),
        (r"touch '..\planted'", "leaves the bot's folder"),
    ],
)
def test_a_bad_build_is_refused(take_in, script, words):
    entry = take_in(python_bot(build=["sh", "-c", script]))
    assert entry.failed_step == "build"
    assert words in entry.explanation


def test_a_build_has_a_time_limit(take_in):
    entry = take_in(python_bot(build="sleep 601"), build_seconds=1)
    assert "longer than the limit of 1 s" in entry.problem
    assert not [each for each in engine().containers(all=True) if "sleep 601" in each["Command"]]


def test_a_language_plays_in_the_image_that_the_organiser_gives_it(take_in, make_image):
    language = f"test-{secrets.token_hex(4)}-own"
    bot = python_bot(language=language, setup="import os; os.environ['EXTRA']")
    refused = take_in(bot)
    assert refused.failed_step == "image"
    assert f"croupier images use {language} IMAGE" in refused.problem
    croupier("images", "use", language, make_image("ENV EXTRA=1"))
    try:
        assert language in croupier("images", "list").stdout
        assert take_in(bot).accepted
    finally:
        engine().remove_image(f"croupier-{language}")


def test_an_image_is_an_entry_and_gets_no_more_than_any_other(tmp_path, make_image):
    setup = "import os; assert os.getuid() == 65534 and not os.access('/data', os.W_OK)"
    steps = """
        COPY bot.py /app/
        WORKDIR /app
        USER root
        COPY --chown=65534 bot.py /data/
        VOLUME /data /tmp
        CMD ["python", "bot.py"]
    """
    image = make_image(steps, python_bot(setup=setup))
    play(tmp_path, [{"name": "boxed", "image": image}, house("greedy")], "--workers", 1)
    row = by_name(standings(tmp_path))["boxed"]
    assert (row["games"], row["faults"]) == (10, 0)
    assert engine().inspect_image(image)["Id"].startswith(f"sha256:{row['version']}")


def test_images_that_cannot_be_entries(make_image):
    with pytest.raises(InputError, match="has no image"):
        image_program("a", "croupier-no-such-image")
    with pytest.raises(InputError, match="not the name of an image"):
        image_program("a", "../containers")
    with pytest.raises(InputError, match="no CMD or ENTRYPOINT"):
        image_program("a", make_image("CMD []"))


def test_an_image_is_rebuilt_only_for_a_change_such_as_a_package(take_in, need_image):
    need_image("perl")
    assert croupier("images", "build", "perl").stdout == "perl: up to date\n"
    bot = python_bot(language="perl", build="hello")
    assert "hello: not found" in take_in(bot).build_log
    try:
        assert croupier("images", "build", "perl", "--apt", "hello").stdout == "perl: built\n"
        assert take_in(bot).build_log == "Hello, world!\n"
    finally:
        croupier("images", "build", "perl")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["pyton"], 'Did you mean "python"?'),
        (["perl", "--apt", "a; b"], "not the name of a Debian package"),
        (["go", "--pip", "scipy"], "python image only"),
    ],
)
def test_mistakes_in_asking_for_an_image(arguments, words):
    assert words in croupier("images", "build", *arguments, status=2).stderr


@pytest.mark.parametrize(
    ("setup", "first", "fix"),
    [
        ("open('q.table', 'w')", "OSError: [Errno 30] Read-only", "Write under /tmp"),
        ("import scipy", "ModuleNotFoundError", "image lacks it, and requirements.txt is not"),
    ],
)
def test_what_fails_only_in_the_sandbox_is_explained(take_in, setup, first, fix):
    entry = take_in(python_bot(setup=setup) | {"requirements.txt": b"scipy"})
    assert entry.problem.startswith(first)
    assert fix in entry.problem
    assert 'File "bot.py", line 2' in entry.problem
