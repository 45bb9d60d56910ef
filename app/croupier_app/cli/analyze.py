"""`croupier analyze`: review a bot's stored games move by move."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from croupier_app.cli.hints import db_flag
from croupier_app.cli.options import DEFAULT_DB, Db, Format, TournamentName, one_of

if TYPE_CHECKING:
    from croupier.v1.match_pb2 import GameRecord
    from croupier_tournaments.results.analysis import Selection

Bot = Annotated[str, typer.Argument(metavar="BOT", help="Its name in the tournament.")]
Games = Annotated[
    int,
    typer.Option(
        min=0,
        max=10**9,
        metavar="N",
        help="The most games to review, drawn from all its opponents; 0 for every game.",
    ),
]
MeasureName = Annotated[
    str | None,
    one_of("chance", "money", help="What a move loses. By default money, where it is solved."),
]


def analyze(
    bot: Bot,
    games: Games = 200,
    worst: Annotated[
        int, typer.Option(min=0, max=1000, metavar="N", help="How many of the worst moves to show.")
    ] = 5,
    format: Annotated[
        Format, one_of(Format.TABLE, Format.JSON, help="For a reader, or for a script.")
    ] = Format.TABLE,
    measure: MeasureName = None,
    db: Db = DEFAULT_DB,
    tournament: TournamentName = None,
) -> None:
    """Find the kinds of mistake and the moves that cost a bot most.

    Losses are in the chance of winning, or in two-seat standard in money against exact play.
    """
    from croupier_app.terminal.output import print_json
    from croupier_app.terminal.review import print_review
    from croupier_tournaments.results import analysis

    chosen, records = chosen_games(db, tournament, bot, games, measure)
    found = analysis.analyze(records, chosen.bot, worst, chosen.rules, chosen.measure)
    if format is Format.JSON:
        print_json(chosen.to_json() | found.to_json())
    else:
        print_review(chosen, found, db_flag(db))


def chosen_games(
    db: str, tournament: str | None, bot: str, games: int, measure: str | None
) -> tuple["Selection", Iterable["GameRecord"]]:
    """Selects the games to review. Reading the returned records shows a progress bar."""
    from rich.progress import Progress

    from croupier_app.terminal.output import console
    from croupier_tournaments.results.analysis import Measure, select
    from croupier_tournaments.store import Store

    with Store.open(db) as store:
        asked = Measure(measure) if measure else None
        chosen = select(store, store.tournament(tournament), bot, games or None, asked)

    def tracked() -> Iterable["GameRecord"]:
        stderr = console(stderr=True)
        hidden = not stderr.is_terminal
        # Rich must not redirect stdout: `croupier moves` writes there while the bar is shown.
        with Progress(console=stderr, transient=True, redirect_stdout=False, disable=hidden) as bar:
            yield from bar.track(chosen.records, description="Reviewing")

    return chosen, tracked()
