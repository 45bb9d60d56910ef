"""What --help shows."""

import re

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from croupier_app.cli import app

COMMANDS = get_command(app).commands


@pytest.mark.parametrize("path", [[], ["match"], ["images"]])
def test_each_command_is_listed_once_with_its_whole_summary_in_80_columns(path):
    shown = CliRunner().invoke(app, [*path, "--help"], terminal_width=80).output
    commands = COMMANDS[path[0]].commands if path else COMMANDS
    assert max(map(len, shown.splitlines())) <= 80
    assert sorted(re.findall(r"(?m)^  ([a-z]+)  ", shown)) == sorted(commands)
    for name, command in commands.items():
        summary = re.match(r"(.*?\.)(\s|$)", " ".join(command.help.split()))[1]
        assert f"{name} {summary}" in " ".join(shown.split())


def test_commands_are_grouped_by_who_uses_them():
    shown = CliRunner().invoke(app, ["--help"]).output
    groups = dict(re.findall(r"(?m)^(For .*):\n((?:  .*\n)+)", shown))
    assert sum(len(re.findall(r"(?m)^  \w", rows)) for rows in groups.values()) == len(COMMANDS)
    assert "  compare " in groups["For bot authors"]
    assert "  host " in groups["For hosts of a competition"]
