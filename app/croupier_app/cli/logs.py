"""`croupier logs`."""

from typing import Annotated

import typer

from croupier_app.cli.options import DEFAULT_DB, Db, TournamentName


def logs(
    bot: Annotated[str, typer.Argument(metavar="BOT")],
    db: Db = DEFAULT_DB,
    tournament: TournamentName = None,
    faults: Annotated[
        int, typer.Option(min=0, metavar="N", help="How many faults of each kind to show.")
    ] = 2,
) -> None:
    """Show the end of a bot's output, and its faults with their positions."""
    from croupier_app.terminal.output import note, say
    from croupier_tournaments.results.fault_reports import fault_reports
    from croupier_tournaments.store import Store

    with Store.open(db) as store:
        found = store.tournament(tournament)
        name = store.bot_name(found, bot)
        versions = [entry for entry in store.entries(found) if entry.name == name]
        entry = max(versions, key=lambda entry: (entry.current, entry.id))
        if text := store.log(entry).text():
            say(text.removesuffix("\n"))
        else:
            note(f'"{name}" has written nothing.')
        for report in fault_reports(store, found, entry, faults):
            say(f"\n{report.text()}")
