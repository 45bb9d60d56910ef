"""`croupier run`: play a tournament, or go on with one."""

import re
import shlex
import signal
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from croupier.errors import InputError
from croupier.text import printable
from croupier_app.cli.options import DEFAULT_DB, Db, Insecure, TlsCert, TlsKey, Workers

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
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask scheduler's workers.")
    ] = None,
    listen: Annotated[
        str, typer.Option(metavar="HOST:PORT", help="Where remote entrants dial in.")
    ] = "127.0.0.1:0",
    tls_cert: TlsCert = None,
    tls_key: TlsKey = None,
    insecure: Insecure = False,
) -> None:
    """Play a tournament, or go on with one, and show the standings."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        from croupier_server.transport.listen import Endpoint
        from croupier_tournaments.config.tournament import HOUSE_TOURNAMENT
        from croupier_tournaments.tournament.plan import load_plan

        endpoint = Endpoint(listen, tls_cert, tls_key, insecure)
        plan = load_plan(file or HOUSE_TOURNAMENT, db)
        with _pool(cluster, workers, max_processes) as pool:
            if dry_run:
                _show_estimate(plan, None if fresh else db, pool)
                return
            pool.warm_up()
            from croupier_app.terminal.progress import ProgressBar
            from croupier_app.terminal.standings import show_faults, show_standings
            from croupier_tournaments.results.standings import standings
            from croupier_tournaments.store import Store
            from croupier_tournaments.tournament.run import run

            with Store.open(db, create=True) as store:
                with ProgressBar() as bar:
                    tournament = run(plan, store, pool, bar, fresh=fresh, endpoint=endpoint)
                show_standings(table := standings(store, tournament))
                show_faults(store, table)
    except KeyboardInterrupt:
        again = shlex.join(["croupier", *(_shown(w) for w in sys.argv[1:] if w != "--fresh")])
        typer.echo(f"\nStopped. Finished deals are stored. To go on: {again}", err=True)
        raise typer.Exit(130) from None


def _shown(word: str) -> str:
    """Without a URL's password."""
    return printable(re.sub(r"(://[^:/@]*:).*@", r"\1PASSWORD@", word))


def _pool(cluster: str | None, workers: int | None, max_processes: int | None) -> "Pool":
    if cluster is None:
        from croupier_tournaments.runner.pool import LocalPool

        return LocalPool(workers, max_processes)
    if workers:
        raise InputError("--workers is for this machine; a cluster has one for each Dask thread")
    from croupier_tournaments.runner.cluster import ClusterPool

    return ClusterPool(cluster, max_processes)


def _show_estimate(plan: "Plan", db: str | None, pool: "Pool") -> None:
    from croupier_app.terminal.output import say
    from croupier_app.terminal.progress import duration
    from croupier_tournaments.store import Store
    from croupier_tournaments.tournament.estimate import estimate

    with ExitStack() as stack:
        store = stack.enter_context(Store.open(db)) if db and Store.exists(db) else None
        games, to_play, seconds = estimate(plan, store, pool)
    say(f"{plan.name}: {len(plan.programs):,} bots, {games:,} games, {to_play:,} still to play.")
    say(f"Estimated time: about {duration(seconds)} with {pool.workers} workers.")
