"""The pipeline and the registry, without the sandbox."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from croupier.errors import InputError
from croupier.rules import Rules
from croupier_tournaments.bots.resolve import Resolver
from croupier_tournaments.config.bot import BotSection
from croupier_tournaments.store import Store
from croupier_tournaments.submissions.batch import incoming_at, submit_all
from croupier_tournaments.submissions.pipeline import Intake, submit
from croupier_tournaments.submissions.registry import Registry
from croupier_tournaments.submissions.submission import Submission
from croupier_tournaments.submissions.unpack.reading import Upload, origin_of, read_bot
from entries import python_bot, under, write_folder, write_tar, write_zip
from helpers import by_name, croupier, house, play, standings, write_tournament

TRUSTING = Intake(rules=Rules(rounds=1), sandbox=False)


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("CROUPIER_CACHE", str(tmp_path / "cache"))
    with Store.open(tmp_path / "croupier.db", create=True) as store:
        yield store


def submit_command(folder, *args, status=0):
    terms = write_tournament(folder, [], file="terms.toml", all_registered=True, rounds=1)
    return croupier("submit", "--sandbox", "none", "--for", terms, *args, cwd=folder, status=status)


def registered_programs(store):
    return Resolver(lambda: store, "none").all_registered()


def registered_program(store, name, version=True):
    return Resolver(lambda: store, "none").entry(BotSection(name=name, registered=version), None)


def listed(folder, *args):
    return json.loads(croupier("bots", *args, "--format", "json", cwd=folder).stdout)


@pytest.mark.slow
def test_a_folder_of_entries_gives_a_row_each_and_a_tournament(tmp_path):
    inbox = tmp_path / "inbox"
    write_zip(inbox / "1.zip", python_bot("ada"))
    write_zip(inbox / "2.zip", python_bot("bad", build="sh -c 'printf \"\\033[2Joops\"; exit 1'"))
    write_tar(inbox / "3.tar.gz", python_bot("cheat", act="raise KeyError('the bug')"))
    write_zip(inbox / "4.zip", python_bot("ADA", setup="# another's"))
    write_folder(inbox, {"5.zip": b"junk", "تاس.py": python_bot()["bot.py"], ".DS_Store": b""})

    done = submit_command(tmp_path, "inbox", status=1)
    rows = [line.split()[:2] for line in done.stdout.splitlines() if not line.startswith(" ")]
    assert [result for result, _ in rows] == ["accepted", *["REFUSED"] * 4, "accepted"]
    assert [source for _, source in rows] == [
        "1.zip",
        "2.zip",
        "3.tar.gz",
        "4.zip",
        "5.zip",
        "تاس.py",
    ]
    for words in ["\\x1b[2Joops", "rules standard: ", "the bug", "also called", "not an archive"]:
        assert words in done.stdout
    assert "2 accepted, 4 refused" in done.stderr

    versions = {bot["name"]: bot["version"] for bot in listed(tmp_path)}
    assert versions.keys() == {"ada", "bad", "cheat", "تاس"}
    assert (versions["ada"], versions["bad"]) == (read_bot(inbox / "1.zip").digest[:12], None)
    assert "refused at build" in croupier("bots", cwd=tmp_path).stdout

    shutil.rmtree(inbox)
    play(tmp_path, [house("greedy")], all_registered=True, sandbox="none")
    table = by_name(standings(tmp_path))
    assert {name: row["faults"] for name, row in table.items()} == {"ada": 0, "تاس": 0, "greedy": 0}
    assert table["ada"]["version"] == versions["ada"]


@pytest.mark.slow
def test_names_can_come_from_the_files_or_the_command(tmp_path):
    for team in ("red", "blue"):
        write_zip(tmp_path / f"{team}.zip", python_bot("mybot"))
    submit_command(tmp_path, "red.zip", "blue.zip", "--name-from-file")
    submit_command(tmp_path, "red.zip", "--name", "green")
    assert [bot["name"] for bot in listed(tmp_path)] == ["blue", "green", "red"]
    refused = submit_command(tmp_path, "red.zip", "blue.zip", "--name", "x", status=2)
    assert "single entry" in refused.stderr


def register(store, name, path):
    content = read_bot(path)
    entry = Submission(name, path.name, content.digest, origin=origin_of(path))
    return Registry(store).record(entry, content)


def refusals(store, *paths, name=None):
    batch = incoming_at(paths, name, False)
    return [each.failed_step for each in submit_all(store, batch, TRUSTING)]


def test_no_entry_takes_a_registered_bots_place_by_giving_its_name(store, tmp_path):
    first = register(store, "Ada", write_zip(tmp_path / "red" / "bot.zip", python_bot("Ada")))
    theirs = python_bot("ADA", setup="# another's")
    posing = under("Ada_1_assignsubmission_file/", theirs)
    for path in [
        write_zip(tmp_path / "blue" / "bot.zip", theirs),
        write_zip(tmp_path / "Ada.zip", theirs),
        write_folder(tmp_path / "unpacked", theirs),
        write_folder(tmp_path / "script", {"ada.py": theirs["bot.py"]}) / "ada.py",
        write_zip(tmp_path / "class.zip", posing),
        write_folder(tmp_path / "class", posing),
    ]:
        assert refusals(store, path) == ["name"]
    assert Registry(store).history("Ada") == [first]


@pytest.mark.slow
def test_its_sender_or_the_organiser_can_replace_it(store, tmp_path):
    register(store, "ada", own := write_zip(tmp_path / "in" / "2.zip", python_bot()))
    other = write_zip(tmp_path / "in" / "1.zip", python_bot(setup="# another's"))
    write_zip(own, python_bot(setup="# mended"))
    assert refusals(store, tmp_path / "in") == ["name", None]
    assert Registry(store).good("ada").version == read_bot(own).digest[:12]
    assert refusals(store, other, name="ada") == [None]
    assert "give --replace" in submit_command(tmp_path, own, status=1).stdout
    submit_command(tmp_path, own, "--replace")
    assert Registry(store).good("ada").version == read_bot(own).digest[:12]


@pytest.mark.slow
def test_a_slow_build_is_stopped(tmp_path):
    write_folder(tmp_path / "ada", python_bot(build="sleep 600"))
    done = submit_command(tmp_path, "ada", "--build-seconds", 1, status=1)
    assert "longer than the limit of 1 s" in done.stdout


@pytest.mark.slow
def test_with_no_engine_nothing_is_taken_in(tmp_path):
    write_folder(tmp_path / "ada", python_bot())
    nowhere = {"DOCKER_HOST": f"unix://{tmp_path}/none"}
    done = croupier("submit", "ada", cwd=tmp_path, env=nowhere, status=1)
    assert "Start one" in done.stderr
    assert "--sandbox none" in done.stderr
    assert listed(tmp_path) == []


@pytest.mark.slow
def test_a_failed_resubmission_leaves_the_last_good_version(store, tmp_path):
    def resubmit(**changes):
        return submit(store, write_zip(tmp_path / "a.zip", python_bot(**changes)), None, TRUSTING)

    first, second = resubmit(), resubmit(name="Ada", build="echo compiled")
    broken = resubmit(setup="import no_such_module")
    assert (broken.failed_step, second.name, second.build_log) == ("starts", "ada", "compiled\n")
    assert [program.version for program in registered_programs(store)] == [second.version]
    assert registered_program(store, "ada", first.version[:8]).version == first.version
    with pytest.raises(InputError, match="no accepted version"):
        registered_program(store, "ada", broken.version)
    with pytest.raises(InputError, match='Did you mean "ada"'):
        registered_program(store, "adda")
    assert Registry(store).history("ada") == [broken, second, first]
    assert "no_such_module" in croupier("bots", "ada", broken.version, cwd=tmp_path).stdout
    assert [each["accepted"] for each in listed(tmp_path, "ada")] == [False, True, True]

    resubmit()
    assert registered_program(store, "ada").version == first.version


def test_uploads_from_several_threads_take_their_teams_names(store, tmp_path):
    good = Upload("../a.zip", write_zip(tmp_path / "a.zip", python_bot("blue")).read_bytes())
    uploads = {"red": good, "green": good, "blue": Upload("a\0\n.zip", b"junk")}
    with ThreadPoolExecutor() as pool:
        red, green, blue = pool.map(lambda t: submit(store, uploads[t], t, TRUSTING), uploads)
    assert (red.accepted, red.version, red.steps[-1].name) == (True, green.version, "clean exit")
    assert (blue.failed_step, blue.version, blue.source) == ("unpack", "", "a\\x00 .zip")
    assert Registry(store).history("blue") == [blue]
    assert [program.name for program in registered_programs(store)] == ["green", "red"]


@pytest.mark.slow
def test_the_database_alone_is_enough_to_build_a_bot_again(store, tmp_path):
    (needed := tmp_path / "needed").touch()
    folder = write_folder(tmp_path / "ada", python_bot(build=f"cp {needed} made"))
    version = submit(store, folder, None, TRUSTING).version
    shutil.rmtree(folder)
    shutil.rmtree(tmp_path / "cache")
    assert (registered_programs(store)[0].folder / "made").exists()
    croupier("bots", "ada", "--save", "saved.zip", cwd=tmp_path)
    assert read_bot(tmp_path / "saved.zip").digest[:12] == version

    needed.unlink()
    shutil.rmtree(tmp_path / "cache")
    with pytest.raises(InputError, match='the registered bot "ada": the build exited'):
        registered_programs(store)


@pytest.mark.slow
def test_a_withdrawn_bot_is_not_entered_until_it_is_submitted_again(store, tmp_path):
    folder = write_folder(tmp_path / "ada", python_bot())
    submit(store, folder, None, TRUSTING)
    assert "withdrawn" in croupier("bots", "ada", "--withdraw", cwd=tmp_path).stdout
    assert registered_programs(store) == []
    submit(store, folder, None, TRUSTING)
    assert len(registered_programs(store)) == 1
