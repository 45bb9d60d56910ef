"""`croupier reveal`."""

from typing import Annotated

import typer

from croupier_app.cli.options import DEFAULT_DB, Db, TournamentName


def reveal(
    db: Db = DEFAULT_DB,
    tournament: TournamentName = None,
    unfinished: Annotated[
        bool, typer.Option("--unfinished", help="Even though games are still to play.")
    ] = False,
) -> None:
    """Print the dice's secret, and close the tournament to further play."""
    from croupier_app.terminal.output import note, say
    from croupier_tournaments.store import Store
    from croupier_tournaments.tournament.reveal import reveal

    with Store.open(db) as store:
        found = reveal(store, store.tournament(tournament), unfinished)
    note(f'"{found.name}" is closed. From now on, its exports carry this secret:')
    say(found.secret.hex())
