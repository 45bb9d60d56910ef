"""`croupier replay`: draw a stored game, or show its positions to a bot."""

from typing import Annotated

import typer

from croupier_app.cli.game_options import SandboxOption, programs_of
from croupier_app.cli.options import DEFAULT_DB, Db


def replay(
    game: Annotated[
        str, typer.Argument(metavar="GAME", help="An id from `games`. It may be cut, as in 3f9a-1.")
    ],
    move: Annotated[
        int | None, typer.Option(metavar="N", help="Only this move, with its position in full.")
    ] = None,
    step: Annotated[
        bool, typer.Option("--step", help="Draw each position in full, and wait for Enter.")
    ] = False,
    bot: Annotated[
        str | None,
        typer.Option(
            metavar="COMMAND",
            help="Ask this bot (a command, folder or name) for its moves, and show where they "
            "differ. It has no clock, and it has the terminal, so a debugger works.",
        ),
    ] = None,
    seat: Annotated[
        int | None,
        typer.Option(metavar="N", help="The seat for --bot; by default, the one with its name."),
    ] = None,
    sandbox: SandboxOption = None,
    db: Db = DEFAULT_DB,
    tournament: Annotated[
        str | None, typer.Option(metavar="NAME", help="Where to look; by default everywhere.")
    ] = None,
) -> None:
    """Draw a game move by move, or see where a bot now chooses differently."""
    from croupier.errors import InputError
    from croupier_app.terminal.output import console
    from croupier_app.terminal.replaying import TerminalReplay
    from croupier_tournaments.results.summary import find_game
    from croupier_tournaments.store import Store

    if seat is not None and bot is None:
        raise InputError("--seat goes with --bot")
    if step and (bot is not None or move is not None):
        raise InputError("--step goes with neither --bot nor --move")
    with Store.open(db) as store:
        record, played_in = find_game(store, game, tournament)
    shown = TerminalReplay(console(), record)
    if bot is not None:
        from croupier_tournaments.interactive.reask import reask, seat_to_review

        [program] = programs_of([bot], sandbox, db)
        seat = seat_to_review(record, program.name, seat, move)
        shown.choices(reask(record, program, played_in.clock, seat, move, shown.head_output), seat)
    elif move is not None:
        shown.one_move(move)
    else:
        shown.whole(pausing=step)
