"""Code from an upload or from another's database runs in the sandbox, or not at all."""

import pytest
from sqlalchemy import update

from authoring.reading import read
from croupier.errors import CroupierError, InputError
from croupier_tournaments.bots.resolve import Resolver
from croupier_tournaments.bots.snapshots import take_snapshot
from croupier_tournaments.store import Store
from croupier_tournaments.store.schema.submissions import contents
from croupier_tournaments.submissions.registry import Registry
from croupier_tournaments.submissions.submission import Submission
from croupier_tournaments.submissions.unpack.content import Content
from entries import manifest, python_bot, write_zip
from helpers import croupier, house, write_tournament
from released.releases import Release
from sandbox_fixtures import need_image, python_image  # noqa: F401

NO_SNAPSHOT = ("run all.toml", "compare theirs greedy", "compare theirs.zip greedy")


@pytest.fixture
def store(tmp_path, monkeypatch):
    """Somebody else's. A build that gets out of the sandbox leaves the file `ran`."""
    monkeypatch.chdir(Release("0006").copied(tmp_path))
    monkeypatch.setenv("CROUPIER_CACHE", str(tmp_path / "cache"))
    files = python_bot("theirs", build=["sh", "-c", f"touch {tmp_path}/ran; true"])
    write_zip(tmp_path / "theirs.zip", files)
    with Store.open("croupier.db") as store:
        for label in (None, "v1"):
            add(store, Content(files), label)
        yield store


def add(store, content, label):
    entry = Submission("theirs", "theirs", content.digest, "python", snapshot=label)
    Registry(store).record(entry, content)


def named(store, text):
    return Resolver(lambda: store).named(text)


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        "run snapshot.toml",
        "run snapshot.toml --dry-run",
        "run all.toml",
        "host hosted.toml --listen 127.0.0.1:0",
        "compare theirs@v1 greedy",
        "compare greedy random --field theirs@v1",
        "compare theirs greedy",
        "compare theirs.zip greedy",
        "tune mine --against theirs@v1",
        "league theirs --against greedy",
        "check theirs@v1",
        "play theirs@v1",
        "replay GAME --seat 0 --bot theirs@v1",
    ],
)
def test_with_no_sandbox_no_command_runs_it(store, tmp_path, command):
    snapshot = {"name": "a", "registered": "theirs@v1"}
    write_tournament(tmp_path, [snapshot, house("greedy")], "snapshot.toml")
    write_tournament(tmp_path, [house("greedy")], "all.toml", all_registered=True)
    hosted = {"name": "Cup", "deadline": "2999-01-01T00:00:00Z", "baselines": [snapshot]}
    write_tournament(tmp_path, None, "hosted.toml", deals=None, seed=None, **hosted)
    words = command.replace("GAME", Release("0006").games("first@1")[0]["game"]).split()
    nowhere = {"DOCKER_HOST": f"unix://{tmp_path}/none"}
    done = croupier(*words, cwd=tmp_path, env=nowhere, status=None)
    assert done.returncode and "Docker" in done.stderr
    assert ("--trust" in done.stderr) == (command not in NO_SNAPSHOT)
    assert not (tmp_path / "ran").exists()


@pytest.mark.docker
@pytest.mark.usefixtures("python_image")
def test_with_one_it_runs_there(store, tmp_path):
    assert named(store, "theirs@v1").image == "croupier-python:latest"
    assert not (tmp_path / "ran").exists()


def test_its_owner_can_vouch_for_a_snapshot_but_not_for_an_upload(store, tmp_path):
    read([tmp_path], "bots", "theirs", "--trust")
    assert named(store, "theirs@v1").image is None
    assert (tmp_path / "ran").exists()
    with pytest.raises(InputError, match="only a snapshot can be trusted"):
        read([tmp_path], "bots", "Ada", "--trust")


def test_a_database_cannot_give_a_trusted_snapshot_another_command_or_other_files(store, tmp_path):
    def forge(**values):
        with store.writing() as connection:
            connection.execute(
                update(contents).where(contents.c.digest == own.digest).values(values)
            )

    take_snapshot(store, own := Content(python_bot("own")), tmp_path, "v1")
    forge(manifest=manifest("own", run="touch ran"))
    assert named(store, "own@v1").command == ("python", "bot.py")
    forge(archive=Content(python_bot("own", run="touch ran")).packed())
    with pytest.raises(CroupierError, match="do not match their hash"):
        named(store, "own@v1")


def test_its_stored_files_cannot_leave_their_folder(store, tmp_path):
    add(store, Content(python_bot("theirs") | {"../../../../ran": b""}), "v2")
    with pytest.raises(InputError, match="leaves the bot's folder"):
        Resolver(lambda: store, "none").named("theirs@v2")
    assert not (tmp_path / "ran").exists()
