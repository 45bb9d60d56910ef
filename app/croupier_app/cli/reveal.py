"""`croupier reveal`."""

from typing import Annotated

import typer

from croupier.errors import InputError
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

    with Store.open(db) as store, store.claim((found := store.tournament(tournament)).name):
        counted = [stage for stage in store.stages(found) if stage.position is not None]
        if not (unfinished or found.revealed or all(stage.finished for stage in counted)):
            raise InputError(
                f'"{found.name}" has games to play, and cannot play them once its secret is '
                "known. Finish it with `croupier run`, or give --unfinished."
            )
        store.reveal(found)
    note(f'"{found.name}" is closed. From now on, its exports carry this secret:')
    say(found.secret.hex())
