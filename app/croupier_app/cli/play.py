"""`croupier play`: a person against bots."""

from typing import Annotated

import typer

from croupier.errors import InputError
from croupier_app.cli import game_options
from croupier_app.cli.options import DEFAULT_DB, Db, with_flags


@with_flags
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
    flags: game_options.GameFlags,
    seed: game_options.Seed = None,
    sandbox: game_options.SandboxOption = None,
    db: Db = DEFAULT_DB,
) -> None:
    """Play a game yourself against bots, to learn it.

    Copies of the opponents fill any spare seats.
    """
    from itertools import cycle, islice

    from croupier_app.terminal.output import console, note
    from croupier_app.terminal.playing import play_at_terminal

    bots = bots or ["greedy"]
    game, needed = flags.game(bots, sandbox, db), len(bots) + 1
    if flags.seats and flags.seats < needed:
        raise InputError(f"--seats: you and {len(bots)} bots need {needed}, not {flags.seats}")
    game = game.with_seats(max(needed, game.terms.rules.seats), "with a seat for each bot")
    note(game.announcement())
    programs = game_options.programs_of(bots, sandbox, db)
    seated = list(islice(cycle(programs), game.terms.rules.seats - 1))
    play_at_terminal(console(), game.terms, seated, seat, seed)
