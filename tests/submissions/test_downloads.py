"""A course system's download becomes an entry for each student, named after them."""

import io
import json
import zipfile

import pytest

from croupier.errors import InputError
from croupier_tournaments.submissions.batch import incoming_at
from croupier_tournaments.submissions.unpack.reading import read_bot
from entries import python_bot, under, write_folder, write_tar, write_zip
from helpers import croupier, write_tournament


def bot(who, name="bot"):
    return python_bot(name, setup=f"# by {who}")


def script(who):
    return bot(who)["bot.py"]


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def entries(path, name_from_file=False):
    """Each entry's name, with whose code it has or why it is refused."""
    found = {}
    for files, name, problem in incoming_at([path], None, name_from_file):
        try:
            content = read_bot(files)
            author = content.files["bot.py"].split(b"# by ")[1].split(b"\n")[0].decode()
            found[name or content.manifest.name] = author
        except InputError as error:
            found[name] = problem or str(error)
    return found


DOWNLOADS = {
    "moodle's folders": (
        {
            "Ada One_7001_assignsubmission_file/bot.zip": zipped(under("mine/", bot("ada"))),
            "Ada One_7001_assignsubmission_file/report.pdf": b"",
            "Ada One_7001_assignsubmission_onlinetext/onlinetext.html": b"",
            "Zoë 李_7002_assignsubmission_file_/random.py": script("zoe"),
            **under("Cy Three_7003_assignsubmission_file/", bot("cy")),
            "__MACOSX/._x": b"",
        },
        {"Ada One": "ada", "Zoë 李": "zoe", "Cy Three": "cy"},
    ),
    "moodle's flat files, with namesakes": (
        {
            "Ada One_7001_assignsubmission_file_bot.zip": zipped(bot("first")),
            **under("ada one_7002_assignsubmission_file_", bot("second")),
        },
        {"Ada One (7001)": "first", "ada one (7002)": "second"},
    ),
    "a class of one": (
        {"Ada One_7001_assignsubmission_file/bot.zip": zipped(bot("ada"))},
        {"Ada One": "ada"},
    ),
    "canvas": (
        {
            "oneada_123_45678_bot.zip": zipped(bot("ada")),
            "twobob_LATE_124_45679_bot-1.py": script("bob"),
            "twobob_LATE_124_45680_bot-2.toml": bot("bob")["bot.toml"],
        },
        {"oneada": "ada", "twobob": "bob"},
    ),
    "blackboard": (
        {
            "Las_Vegas_aone_attempt_2026-03-01-10-00-00_bot.zip": zipped(bot("early")),
            "Las_Vegas_aone_attempt_2026-03-02-09-00-00_my_bot.zip": zipped(bot("ada")),
            "Las_Vegas_aone_attempt_2026-03-02-09-00-00.txt": b"receipt",
            "Las_Vegas_btwo_attempt_2026-03-01-11-00-00_bot.py": script("bob"),
        },
        {"aone": "ada", "btwo": "bob"},
    ),
    "brightspace": (
        {
            "101-900 - Ada One-Smith - Mar 1, 2026 1030 AM/bot.zip": zipped(bot("ada")),
            "102-900 - Bob Two - Mar 1, 2026 915 PM - bot.zip": zipped(bot("bob")),
            "index.html": b"",
        },
        {"Ada One-Smith": "ada", "Bob Two": "bob"},
    ),
    "brightspace's resubmissions": (
        {
            "101-900 - Ada One - Nov 30, 2026 1030 AM/bot.zip": zipped(bot("early")),
            "101-900 - Ada One - Dec 1, 2026 900 AM/bot.zip": zipped(bot("ada")),
            "102-900 - Bob Two - Dec 1, 2026 915 AM/bot.zip": zipped(bot("early")),
            "102-900 - Bob Two - Dec 1, 2026 1155 PM/bot_v2.zip": zipped(bot("bob")),
            "103-900 - Cy - 9 September, 2026 310 PM - bot.zip": zipped(bot("early")),
            "103-900 - Cy - 13 September, 2026 1205 AM - bot.zip": zipped(bot("earlier too")),
            "103-900 - Cy - 13 September, 2026 115\u202fAM - bot.py": script("cy"),
            "104-900 - Team - A - 2026-12-01 0905/bot.py": script("early"),
            "104-900 - Team - A - 2026-12-01 1310/bot.py": script("team"),
            "105-900 - Di - 1 de diciembre de 2026 900/bot.py": script("di"),
        },
        {"Ada One": "ada", "Bob Two": "bob", "Cy": "cy", "Team - A": "team", "Di": "di"},
    ),
    "blackboard's usernames with underscores": (
        {
            "Vegas_j_smith_attempt_2026-03-01-10-00-00_bot.zip": zipped(bot("j")),
            "Vegas_a_smith_attempt_2026-03-02-10-00-00_bot.zip": zipped(bot("a")),
            "Vegas_smith_attempt_2026-03-02-11-00-00_bot.zip": zipped(bot("plain")),
        },
        {"j_smith": "j", "a_smith": "a", "smith": "plain"},
    ),
    "canvas's groups": (
        {
            "team_alpha_123_45678_bot.zip": zipped(bot("alpha")),
            "team_beta_LATE_124_45679_bot.zip": zipped(bot("beta")),
            "team_7_125_99999_bot.zip": zipped(bot("early")),
            "team_7_125_100000_bot-1.zip": zipped(bot("seven")),
            "eve_126_45680_a_team_alpha_attempt_2099-01-01-00-00-00_bot.zip": zipped(bot("eve")),
        },
        {"team_alpha": "alpha", "team_beta": "beta", "team_7": "seven", "eve": "eve"},
    ),
    "canvas, anonymous": (
        {
            "anon_aB3xZ_45678_bot.zip": zipped(bot("one", "Ada")),
            "LATE_anon_Qw9Er_45679_player.zip": zipped(bot("two", "Bob")),
        },
        {"anon_aB3xZ": "one", "anon_Qw9Er": "two"},
    ),
    "plain folders": (
        {"Ada/bot.zip": zipped(bot("ada")), "Bob/v2/bot.zip": zipped(bot("bob"))}
        | under("Cy/", bot("cy")),
        {"Ada": "ada", "Bob": "bob", "Cy": "cy"},
    ),
    "plain prefixes": (
        {"ada_one_bot.zip": zipped(bot("ada")), "bob_bot.zip": zipped(bot("bob"))},
        {"ada_one": "ada", "bob": "bob"},
    ),
    "prefixed scripts": (
        {"ada_bot.py": script("ada"), "bob_bot.py": script("bob")},
        {"ada": "ada", "bob": "bob"},
    ),
    "archives with names of their own": (
        {"a_bot.zip": zipped(bot("ada", "Red")), "b_bot.zip": zipped(bot("bob", "Blue"))},
        {"Red": "ada", "Blue": "bob"},
    ),
    "one bot in a dated folder": (under("bot_2026_0301_v2/", bot("ada")), {"bot": "ada"}),
    "one bot in a numbered folder": (under("2026-03 - mine - v2/", bot("ada")), {"bot": "ada"}),
    "one bot beside other things": (
        under("mine/", bot("ada")) | {"tests/test_it.py": b"", "old/v1.zip": b""},
        {"bot": "ada"},
    ),
}


@pytest.mark.parametrize("write", [write_folder, write_zip, write_tar])
@pytest.mark.parametrize("wrapper", ["", "Assignment 1/"])
@pytest.mark.parametrize("kind", DOWNLOADS)
def test_each_student_gets_an_entry(tmp_path, kind, wrapper, write):
    files, expected = DOWNLOADS[kind]
    assert entries(write(tmp_path / "download", under(wrapper, files))) == expected


@pytest.mark.parametrize("write", [write_folder, write_zip, write_tar])
@pytest.mark.parametrize("stray", [".old/", "target/", "node_modules/"])
def test_a_folder_beside_the_wrapper_adds_nothing_to_an_entry(tmp_path, stray, write):
    files = {"ada_bot.py": script("ada"), "bob_bot.py": script("bob")}
    earlier = under(stray, {"ada_bot.py": script("early")})
    download = write(tmp_path / "download", under("-week 1/", files) | earlier)
    assert entries(download) == {"ada": "ada", "bob": "bob"}


def test_a_student_whose_files_are_no_bot_is_refused_alone(tmp_path):
    files = {
        "Ada_1_assignsubmission_file/bot.zip": zipped(bot("ada")),
        "Bob_2_assignsubmission_onlinetext/onlinetext.html": b"",
        "Cy_3_assignsubmission_file/bot.zip": zipped({"zeros": bytes(40 << 20)}),
        **under("Di_4_assignsubmission_file/", {"a.zip": b"", "b.zip": b""}),
    }
    found = entries(write_zip(tmp_path / "all.zip", files))
    assert found["Ada"] == "ada"
    assert "has no bot.toml" in found["Bob"]
    assert "expands more than" in found["Cy"]
    assert 'several files that may be the bot: "a.zip", "b.zip"' in found["Di"]


def test_attempts_that_cannot_be_put_in_order_are_not_guessed_at(tmp_path):
    days = ["30 de noviembre de 2026 1030", "1 de diciembre de 2026 900"]
    files = {f"101-900 - Ada - {day}/bot.py": script(day) for day in days}
    assert "cannot be read as a date" in entries(write_zip(tmp_path / "all.zip", files))["Ada"]


def test_the_limits_hold_for_the_archives_inside_together(tmp_path):
    large = zipped(bot("ada") | {"zeros": bytes(20 << 20)})
    files = {f"S{n}_{n}_assignsubmission_file/bot.zip": large for n in range(2)}
    (problem,) = entries(write_zip(tmp_path / "all.zip", files)).values()
    assert "as a whole it expands more than the limit of 100 times" in problem


def test_a_students_archive_cannot_enter_others_names(tmp_path):
    forged = {"Bob_2_assignsubmission_file/bot.py": script("eve")}
    inbox = write_folder(tmp_path / "in", {"eve.zip": zipped(forged), "b.zip": zipped(bot("b"))})
    assert "Bob" not in entries(inbox)
    assert entries(inbox / "eve.zip", name_from_file=True).keys() == {"eve"}


@pytest.mark.slow
def test_the_command_registers_the_class(tmp_path):
    files = {
        "Ada One_7001_assignsubmission_file/bot.zip": zipped(bot("ada")),
        "Bob Two_7002_assignsubmission_file/bot.zip": b"junk",
    }
    terms = write_tournament(tmp_path, [], all_registered=True, rounds=1)
    download = write_zip(tmp_path / "all.zip", files)
    done = croupier("submit", download, "--sandbox", "none", "--for", terms, cwd=tmp_path, status=1)
    assert "1 accepted, 1 refused" in done.stderr
    bots = json.loads(croupier("bots", "--format", "JSON", cwd=tmp_path).stdout)
    results = {each["name"]: each["latest_result"] for each in bots}
    assert results == {"Ada One": "accepted", "Bob Two": "refused at unpack"}
