"""`croupier new`: write a starter kit."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from croupier_app.cli import game_options
from croupier_app.cli.options import with_flags


@with_flags
def new(
    *,
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new or empty folder. It names the bot.")
    ],
    language: Annotated[
        str,
        typer.Option("--language", "-l", help="python, typescript, go, rust, java, cpp or perl."),
    ] = "python",
    flags: game_options.GameFlags,
) -> None:
    """Write a starter kit: a working bot, with one function for you to change.

    With --for or any flag of the game, its bot.toml names that game for the other commands.
    """
    from croupier_tournaments.api.game import choose_game
    from croupier_tournaments.kits.files import write_kit

    game = choose_game((), flags.file, **flags.settings())
    write_kit(language, folder, None if flags == game_options.GameFlags() else game.terms)
    typer.echo(
        f"Wrote a {language.lower()} bot to {folder}. Next:\n"
        f"  1. Read {folder / 'README.md'}, which says what to install and which file to edit.\n"
        f"  2. Build and test the bot: croupier check {shlex.quote(str(folder))}"
    )
