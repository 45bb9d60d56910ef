"""`croupier standings`."""

import sys
from typing import Annotated

import typer

from croupier_app.cli.options import DEFAULT_DB, Db, Format, TournamentName, one_of


def standings(
    db: Db = DEFAULT_DB,
    tournament: TournamentName = None,
    format: Annotated[Format, one_of(Format.TABLE, Format.JSON, Format.CSV)] = Format.TABLE,
    stage: Annotated[str | None, typer.Option(metavar="NAME", help="Only this stage.")] = None,
) -> None:
    """Show the standings, also while the tournament runs."""
    from croupier_app.terminal.output import print_json
    from croupier_app.terminal.standings import show_standings
    from croupier_tournaments.results.csv import standings_csv
    from croupier_tournaments.results.standings import standings
    from croupier_tournaments.store import Store

    with Store.open(db) as store:
        found = standings(store, store.tournament(tournament), stage)
        match format:
            case Format.TABLE:
                show_standings(store, found)
            case Format.JSON:
                print_json(found.to_json())
            case Format.CSV:
                sys.stdout.buffer.write(standings_csv(found).encode())
