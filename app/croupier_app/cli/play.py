"""`croupier play`: a person against bots."""

from typing import Annotated

import typer

from croupier_app.cli import game_options
from croupier_app.cli.options import DEFAULT_DB, Db


@game_options.with_flags
def play(
    *,
    bots: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[BOT]...",
            help="1 to 4 opponents: house bots, folders or commands. By default, greedy.",
        ),
    ] = None,
    seat: Annotated[int, typer.Option(metavar="N", help="Your seat. Seat 0 starts.")] = 0,
    rules: game_options.RuleFlags,
    seed: game_options.Seed = None,
    sandbox: game_options.SandboxOption = None,
    db: Db = DEFAULT_DB,
) -> None:
    """Play a game yourself against bots, to learn it."""
    from croupier_app.terminal.output import console
    from croupier_app.terminal.playing import play_at_terminal
    from croupier_tournaments.interactive.play import CasualGame

    bots = bots or ["greedy"]
    chosen = rules.for_seats(len(bots) + 1)
    programs = game_options.programs_of(bots, sandbox, db)
    play_at_terminal(console(), CasualGame(chosen, programs, seat, seed))
