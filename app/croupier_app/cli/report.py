"""`croupier report`."""

from pathlib import Path
from typing import Annotated

import typer

from croupier_app.cli.options import DEFAULT_DB, Db, TournamentName


def report(
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="A new or empty folder, or an earlier report.")
    ] = Path("report"),
    db: Db = DEFAULT_DB,
    tournament: TournamentName = None,
    replays: Annotated[
        int, typer.Option(min=0, max=20_000, metavar="N", help="The most games to include.")
    ] = 200,
) -> None:
    """Write the standings and replays as a site that opens from disk."""
    from croupier_app.terminal.output import say
    from croupier_app.web.report import write_report
    from croupier_tournaments.results.public import PublicResults
    from croupier_tournaments.store import Store

    with Store.open(db) as store:
        page = write_report(PublicResults(store, store.tournament(tournament)), out, replays)
    say(f"The report is at {page.as_uri()}")
