"""`croupier disqualify`."""

from typing import Annotated

import typer

from croupier.errors import InputError
from croupier_app.cli.options import DEFAULT_DB, Db, TournamentName


def disqualify(
    bot: Annotated[str, typer.Argument(metavar="BOT")],
    db: Db = DEFAULT_DB,
    tournament: TournamentName = None,
    undo: Annotated[bool, typer.Option("--undo", help="Let the bot back in.")] = False,
) -> None:
    """Take a bot and its games out of the standings. Nothing is deleted."""
    from croupier_app.terminal.output import note
    from croupier_app.terminal.standings import show_standings
    from croupier_tournaments.results.standings import standings
    from croupier_tournaments.store import Store

    with Store.open(db) as store:
        found = store.tournament(tournament)
        if store.competition_of(found):
            raise InputError(
                f'"{found.name}" belongs to a competition, whose host keeps the rulings. '
                "Disqualify or reinstate a team on the organiser's page."
            )
        name = store.bot_name(found, bot)
        store.disqualify(found, name, not undo)
        note(f'"{name}" is back in.' if undo else f'"{name}" is disqualified; --undo reverses it.')
        show_standings(store, standings(store, found))
