"""`croupier new`: write a starter kit."""

import shlex
from pathlib import Path
from typing import Annotated

import typer


def new(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new or empty folder. It names the bot.")
    ],
    language: Annotated[
        str,
        typer.Option("--language", "-l", help="python, typescript, go, rust, java, cpp or perl."),
    ] = "python",
) -> None:
    """Write a starter kit: a working bot, with one function for you to change."""
    from croupier_tournaments.kits.files import write_kit

    write_kit(language, folder)
    typer.echo(
        f"Wrote a {language.lower()} bot to {folder}. Next:\n"
        f"  1. Read {folder / 'README.md'}, which says what to install and which file to edit.\n"
        f"  2. Build and test the bot: croupier check {shlex.quote(str(folder))}"
    )
