"""`croupier analyze`: review a bot's stored games move by move."""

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
    measure: Annotated[
        str | None,
        one_of("chance", "money", help="What a move loses. By default money, where it is solved."),
    ] = None,
    db: Db = DEFAULT_DB,
    tournament: TournamentName = None,
) -> None:
    """Find the moves that cost a bot most, each with the better one.

    Losses are in the chance of winning, or in two-seat standard in money against exact play.
    """
    from rich.progress import track

    from croupier_app.terminal.output import console, print_json
    from croupier_app.terminal.review import print_review
    from croupier_tournaments.results import analysis
    from croupier_tournaments.store import Store

    with Store.open(db) as store:
        stored = store.tournament(tournament)
        lost = analysis.measure_for(stored.rules, analysis.Measure(measure) if measure else None)
        chosen = analysis.select(store, stored, bot, games or None)
    stderr = console(stderr=True)
    records = track(
        chosen.records, "Reviewing", console=stderr, transient=True, disable=not stderr.is_terminal
    )
    found = analysis.analyze(records, chosen.bot, worst, stored.rules, lost)
    if format is Format.JSON:
        print_json(chosen.to_json() | found.to_json())
    else:
        print_review(chosen, found)
