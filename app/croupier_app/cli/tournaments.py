"""`croupier tournaments`."""

from datetime import datetime

from croupier_app.cli.options import DEFAULT_DB, Db


def tournaments(db: Db = DEFAULT_DB) -> None:
    """List the tournaments in the database, the latest last."""
    from croupier_app.terminal.output import print_grid
    from croupier_tournaments.store import Store

    with Store.open(db) as store:
        rows = [
            (
                f"{each.name}@{each.edition}",
                each.rules.name,
                each.rules.seats,
                f"{store.stored_games(each):,}",
                f"{datetime.fromtimestamp(each.last_run):%Y-%m-%d %H:%M}",
                "revealed" if each.revealed else "kept",
            )
            for each in store.tournaments()
        ]
    print_grid(["Tournament", "Rules", ">Seats", ">Games", "Last run", "Secret"], rows)
