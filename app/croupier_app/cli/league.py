"""`croupier league`: rate all the versions of your bot together."""

from typing import Annotated

import typer

from croupier.errors import InputError
from croupier_app.cli import game_options
from croupier_app.cli.hints import db_flag
from croupier_app.cli.options import DEFAULT_DB, Cluster, Db, Workers, stoppable, with_flags


@with_flags
def league(
    *,
    bot: Annotated[str, typer.Argument(metavar="BOT", help="Your bot's folder, or its name.")],
    against: Annotated[
        list[str] | None, typer.Option(metavar="BOT", help="Another bot to enter. Repeatable.")
    ] = None,
    deals: Annotated[
        int, typer.Option(min=1, max=10**7, metavar="N", help="For each table.")
    ] = 500,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Start anew, as other rules or clocks need.")
    ] = False,
    seed: game_options.Seed = None,
    flags: game_options.GameFlags,
    sandbox: game_options.SandboxOption = None,
    workers: Workers = None,
    cluster: Cluster = None,
    db: Db = DEFAULT_DB,
) -> None:
    """Play a bot's snapshots, and its folder as it is now, in one round-robin.

    It is the stored tournament NAME@league, so the next call plays only the tables that are new.
    Copies fill the seats if there are too few bots.
    """
    from croupier_app.terminal.output import note
    from croupier_app.terminal.standings import show_faults, show_standings
    from croupier_tournaments.api.game import choose_game
    from croupier_tournaments.api.progress import ProgressBar
    from croupier_tournaments.api.running import pool_of
    from croupier_tournaments.bots.resolve import Resolver
    from croupier_tournaments.results.standings import standings
    from croupier_tournaments.store import Store
    from croupier_tournaments.tournament.league import latest_of, league_plan
    from croupier_tournaments.tournament.run import run

    if not Store.exists(db):
        raise InputError("there is no database here, so no snapshot: croupier snapshot takes one")
    with (
        stoppable("Finished deals are stored, and the next call goes on."),
        Store.open(db) as store,
    ):
        manifests = Resolver(lambda: store, sandbox).manifests(latest_of(bot, store))
        game = choose_game(manifests, flags.file, **flags.settings())
        note(game.announcement())
        plan = league_plan(bot, against or [], game.terms, deals, store, sandbox, seed)
        with pool_of(workers, cluster=cluster) as pool, ProgressBar() as bar:
            tournament = run(plan, store, pool, bar, fresh=fresh)
        show_standings(store, found := standings(store, tournament))
        show_faults(store, found, db_flag(db))
