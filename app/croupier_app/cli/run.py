"""`croupier run`: play a tournament, or go on with one."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from croupier_app.cli.hints import command_line, db_flag
from croupier_app.cli.options import (
    DEFAULT_DB,
    Cluster,
    Db,
    Insecure,
    TlsCert,
    TlsKey,
    Workers,
    stoppable,
)

if TYPE_CHECKING:
    from croupier_tournaments.runner.pool import Pool
    from croupier_tournaments.tournament.plan import Plan


def run(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="A tournament file; by default the house's."),
    ] = None,
    db: Db = DEFAULT_DB,
    workers: Workers = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Start anew, and keep the old results.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only count the games and estimate the time.")
    ] = False,
    max_processes: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Bots alive at once; by default as memory allows."),
    ] = None,
    cluster: Cluster = None,
    listen: Annotated[
        str, typer.Option(metavar="HOST:PORT", help="Where remote entrants dial in.")
    ] = "127.0.0.1:0",
    tls_cert: TlsCert = None,
    tls_key: TlsKey = None,
    insecure: Insecure = False,
) -> None:
    """Play a tournament, or go on with one, and show the standings."""
    again = command_line(["croupier", *(word for word in sys.argv[1:] if word != "--fresh")])
    with stoppable(f"Finished deals are stored. To go on: {again}"):
        from croupier_tournaments.api.running import plan_of, pool_of, run_tournament

        if dry_run:
            plan = plan_of(file, db)
            with pool_of(workers, max_processes, cluster, plan) as pool:
                _show_estimate(plan, None if fresh else db, pool)
            return
        results = run_tournament(
            file,
            db=db,
            fresh=fresh,
            workers=workers,
            max_processes=max_processes,
            cluster=cluster,
            listen=listen,
            tls_cert=tls_cert,
            tls_key=tls_key,
            insecure=insecure,
        )
        from croupier_app.terminal.standings import show_faults, show_standings
        from croupier_tournaments.api.results import standings_of
        from croupier_tournaments.store import Store

        with Store.open(db) as store:
            show_standings(store, standings_of(results))
            show_faults(store, standings_of(results), db_flag(db))


def _show_estimate(plan: "Plan", db: str | None, pool: "Pool") -> None:
    from croupier_app.terminal.output import say
    from croupier_tournaments.api.progress import duration
    from croupier_tournaments.store import Store
    from croupier_tournaments.tournament.estimate import estimate

    with ExitStack() as stack:
        store = stack.enter_context(Store.open(db)) if db and Store.exists(db) else None
        games, to_play, seconds = estimate(plan, store, pool)
    say(f"{plan.name}: {len(plan.programs):,} bots, {games:,} games, {to_play:,} still to play.")
    say(f"Estimated time: about {duration(seconds)} with {len(pool.workers())} workers.")
    if any(stage.schedule.format == "adaptive" for stage in plan.stages):
        say("An adaptive stage stops sooner if its places are settled.")
