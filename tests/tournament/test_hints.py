"""The commands that messages suggest work when pasted, and show no password."""

import re
import shlex

import pytest

from croupier_app.cli.hints import command_line, db_flag
from helpers import house, misbehaving
from tournament.commands import croupier, play


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("me:hunter2@db/x", "me:PASSWORD@db/x"),
        ("me:hun@ter/2@db:5432/x", "me:PASSWORD@db:5432/x"),
        ("me@server:hunter2@db/x", "me@server:PASSWORD@db/x"),
        ("me@db:5432/x?password=hun@ter2&port=1", "me@db:5432/x?password=PASSWORD&port=1"),
        ("/x?host=/run&sslpassword=hunter2", "/x?host=/run&sslpassword=PASSWORD"),
        ("me@db:5432/x", "me@db:5432/x"),
    ],
)
def test_a_password_is_hidden_wherever_a_url_has_it(url, shown):
    words = shlex.split(command_line(["run", f"--db=postgresql://{url}"]))
    assert words == ["run", f"--db=postgresql://{shown}"]


def test_a_database_that_the_environment_names_is_not_repeated(monkeypatch):
    assert db_flag("croupier.db") == ""
    monkeypatch.setenv("CROUPIER_DB", "other.db")
    assert (db_flag("other.db"), db_flag("croupier.db")) == ("", " --db croupier.db")


def test_suggested_commands_open_the_same_database(tmp_path):
    def follow(pattern, text):
        return croupier(*shlex.split(re.search(f"croupier ({pattern} .*)", text)[1]), cwd=tmp_path)

    db = "--db", "my cup.db"
    run = play(tmp_path, [house("random"), misbehaving("exception")], *db, deals=1, rounds=1)
    assert "no idea what to do" in follow("logs", run.stderr).stdout
    for name in "earlier", "latest":
        play(tmp_path, [house("random"), house("greedy")], *db, name=name, deals=1, seed=len(name))
    flags = "--games", 1, "--measure", "chance", "--tournament", "earlier"
    review = croupier("analyze", "random", *flags, *db, cwd=tmp_path).stdout
    assert review.count("croupier replay") == review.count(" --db 'my cup.db'\n") > 1
    assert "random" in follow("replay", review).stdout
