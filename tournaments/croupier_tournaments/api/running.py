"""Plays a tournament from its file or its settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from croupier.errors import InputError, option
from croupier_server.transport.listen import Endpoint
from croupier_tournaments.bots.resolve import store_on_demand
from croupier_tournaments.config import DEFAULT_DB
from croupier_tournaments.config.tournament import HOUSE_TOURNAMENT
from croupier_tournaments.runner.pool import LocalPool, Pool, half_the_cores
from croupier_tournaments.tournament.plan import Plan, load_plan, plan_from_settings

if TYPE_CHECKING:
    from croupier_tournaments.api.results import Results

MAX_WORKERS = 1024
_MANY_PROCESSES = 64
TournamentSource = str | Path | Mapping[str, Any] | None


def run_tournament(
    tournament: TournamentSource = None,
    *,
    db: str | Path = DEFAULT_DB,
    fresh: bool = False,
    workers: int | None = None,
    max_processes: int | None = None,
    cluster: str | None = None,
    listen: str = Endpoint.address,
    tls_cert: str | Path | None = None,
    tls_key: str | Path | None = None,
    insecure: bool = False,
    progress: bool = True,
) -> "Results":
    """Plays a tournament's remaining games.

    `tournament` is a file, a dict of a file's keys, or None for the house tournament. The keywords
    are the flags of `croupier run`. If the run is interrupted, its finished deals are stored.
    """
    certificate, key = (Path(file) if file else None for file in (tls_cert, tls_key))
    endpoint, plan = Endpoint(listen, certificate, key, insecure), plan_of(tournament, db)
    with pool_of(workers, max_processes, cluster, plan) as pool:
        pool.warm_up()  # The workers start while the slow imports below load.
        from croupier_tournaments.api.progress import ProgressBar
        from croupier_tournaments.api.results import Results
        from croupier_tournaments.results.standings import standings
        from croupier_tournaments.store import Store
        from croupier_tournaments.tournament.run import run

        with Store.open(db, create=True) as store, ProgressBar(progress) as bar:
            played = run(plan, store, pool, bar, fresh=fresh, endpoint=endpoint)
            return Results(store, standings(store, played))


def plan_of(tournament: TournamentSource, db: str | Path) -> Plan:
    with store_on_demand(db) as store:
        if isinstance(tournament, Mapping):
            return plan_from_settings(tournament, Path.cwd(), store)
        return load_plan(Path(tournament or HOUSE_TOURNAMENT).expanduser(), store)


def pool_of(
    workers: int | None,
    max_processes: int | None = None,
    cluster: str | None = None,
    plan: Plan | None = None,
) -> Pool:
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"{option('workers')} must be 1 to {MAX_WORKERS:,}, not {workers}")
    if max_processes is not None and max_processes < 1:
        raise InputError(f"{option('max_processes')} must be 1 or more, not {max_processes}")
    if cluster is None:
        big = plan and len(plan.programs) * plan.terms.rules.seats >= _MANY_PROCESSES
        return LocalPool(workers or (half_the_cores() if big else None), max_processes)
    if workers:
        raise InputError(
            f"{option('workers')} is for this machine; a cluster has one for each Dask thread"
        )
    from croupier_tournaments.cluster.pool import WholeClusterPool

    return WholeClusterPool(cluster, max_processes)
