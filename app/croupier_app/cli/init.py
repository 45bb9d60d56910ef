"""`croupier init`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer


def init(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="By default, here.")] = Path(),
) -> None:
    """Write a working tournament file and a bot to change."""
    from croupier_app.terminal.output import say
    from croupier_tournaments.kits.starter import write_starter

    write_starter(folder)
    file = folder / "tournament.toml"
    say(f"Wrote {file} and {folder / 'bot.py'}. To play: croupier run {shlex.quote(str(file))}")
