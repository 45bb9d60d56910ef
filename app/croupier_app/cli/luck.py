"""`croupier luck`."""

from croupier_app.cli.options import DEFAULT_DB, Db, Format, TextOrJson, TournamentName, Workers


def luck(
    db: Db = DEFAULT_DB,
    tournament: TournamentName = None,
    format: TextOrJson = Format.TEXT,
    workers: Workers = None,
) -> None:
    """Add win shares with the dice's luck taken out to a stored tournament's standings.

    Its ranks, ratings and games stay as they are.
    """
    from croupier_app.terminal.output import print_json
    from croupier_app.terminal.standings import show_standings
    from croupier_tournaments.api.progress import ProgressBar
    from croupier_tournaments.results.standings import standings
    from croupier_tournaments.runner.pool import LocalPool
    from croupier_tournaments.store import Store
    from croupier_tournaments.tournament.luck import add_luck

    with Store.open(db) as store:
        stored = store.tournament(tournament)
        with store.claim(stored.name), LocalPool(workers) as pool, ProgressBar() as bar:
            for done, total in add_luck(store, stored, pool):
                bar.progress("luck", done, total)
            stored = store.set_scoring(stored, luck=True, rank_by=stored.rank_by)
        found = standings(store, stored)
        if format is Format.JSON:
            print_json(found.to_json())
        else:
            show_standings(store, found)
