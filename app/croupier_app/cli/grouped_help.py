"""The list of commands in --help."""

import sys
from collections import defaultdict
from typing import Any

from typer.core import TyperGroup


class GroupedHelp(TyperGroup):
    """Lists commands under their `rich_help_panel`, each with its help's whole first sentence."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        sections = defaultdict(list)
        width = max(map(len, self.commands))
        for name, command in self.commands.items():
            heading = getattr(command, "rich_help_panel", None) or "Commands"
            sections[heading].append((name.ljust(width), command.get_short_help_str(sys.maxsize)))
        for heading, rows in sections.items():
            with formatter.section(heading):
                formatter.write_dl(rows)
