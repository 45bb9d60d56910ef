"""`croupier analyze`: review a bot's stored games against the exact solver."""

from typing import Annotated

import typer

from croupier_app.cli.options import DEFAULT_DB, Db, Format, TournamentName, one_of


def analyze(
    bot: Annotated[str, typer.Argument(metavar="BOT", help="Its name in the tournament.")],
    games: Annotated[
        int,
        typer.Option(
            min=0,
            max=10**9,
            metavar="N",
            help="The most games to review, drawn from all its opponents; 0 for every game.",
        ),
    ] = 200,
    worst: Annotated[
        int, typer.Option(min=0, max=1000, metavar="N", help="How many of the worst moves to show.")
    ] = 5,
    format: Annotated[
        Format, one_of(Format.TABLE, Format.JSON, help="For a reader, or for a script.")
    ] = Format.TABLE,
    db: Db = DEFAULT_DB,
    tournament: TournamentName = None,
) -> None:
    """Find the money that a bot's moves lost against exact play, in two-seat standard.

    The solver plays one round for the expected difference in money. It does not model later rounds
    or the chance of winning the game.
    """
    from rich.progress import track

    from croupier_app.terminal.output import console, print_json
    from croupier_app.terminal.review import print_review
    from croupier_tournaments.results import analysis
    from croupier_tournaments.store import Store

    with Store.open(db) as store:
        chosen = analysis.select(store, store.tournament(tournament), bot, games or None)
    stderr = console(stderr=True)
    records = track(
        chosen.records, "Solving", console=stderr, transient=True, disable=not stderr.is_terminal
    )
    found = analysis.analyze(records, chosen.bot, worst)
    if format is Format.JSON:
        print_json(chosen.to_json() | found.to_json())
    else:
        print_review(chosen, found)
