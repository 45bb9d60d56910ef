"""`croupier host`."""

import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from croupier.errors import InputError
from croupier_app.cli.options import DEFAULT_DB, Cluster, Db, Insecure, Workers

if TYPE_CHECKING:
    from croupier_server.transport.listen import Endpoint
    from croupier_tournaments.competition.competition import Competition
    from croupier_tournaments.competition.threads.supervisor import Supervisor


def host(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A competition file.")],
    db: Db = DEFAULT_DB,
    workers: Workers = None,
    cluster: Cluster = None,
    listen: Annotated[
        str, typer.Option(metavar="HOST:PORT", help="Where the site is served.")
    ] = "127.0.0.1:8000",
    remote_listen: Annotated[
        str, typer.Option(metavar="HOST:PORT", help="Where remote bots dial in, if allowed.")
    ] = "127.0.0.1:8001",
    insecure: Insecure = False,
    proxy: Annotated[
        str, typer.Option(metavar="ADDRESSES", help="Whose X-Forwarded headers to believe.")
    ] = "127.0.0.1,::1",
    reset_organiser: Annotated[
        bool, typer.Option("--reset-organiser", help="Print a new secret for the organiser.")
    ] = False,
) -> None:
    """Host a competition: a site with uploads, a ladder, and a final at the deadline."""
    from croupier_tournaments.doctor.probes import has_web_extra

    if not has_web_extra():
        raise InputError('hosting needs an extra: pip install ".[web]"')
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        from croupier_app.terminal.output import note, say
        from croupier_app.web.live.organiser_secret import hand_over
        from croupier_app.web.live.server import Listener
        from croupier_app.web.live.site import site
        from croupier_app.web.live.starting import Starting
        from croupier_tournaments.competition.competition import Competition
        from croupier_tournaments.competition.file import CompetitionFile
        from croupier_tournaments.config.validation import load
        from croupier_tournaments.store import Store

        settings, remote = load(CompetitionFile, file), _remote_endpoint(remote_listen, insecure)
        with Listener(listen, insecure, proxy) as listener, ExitStack() as opened:
            with Starting(listener.socket, note) as starting:
                starting.step("opening its database, and upgrading it if it is older")
                store = opened.enter_context(Store.open(db, create=True))
                competition = opened.enter_context(
                    Competition.open(store, settings, file.absolute().parent, note, starting.step)
                )
            if reset_organiser or not competition.teams.organiser_has_secret():
                hand_over(competition.teams.reset_organiser())
            if competition.past_seasons:
                say(f"Season {competition.season}")
            closes = competition.closes
            say(f"The deadline: {closes.isoformat(sep=' ') if closes else 'none yet'}")
            say(f"The final's dice commitment: {competition.final.commitment}")
            with _supervised(competition, workers, cluster, remote) as supervisor:
                app = site(competition, supervisor)
                if supervisor.lobby:
                    say(f"Remote bots dial in at {supervisor.lobby.address}")
                say(f'"{settings.name}" is at {listener.url}')
                listener.serve(app)


def _remote_endpoint(address: str, insecure: bool) -> "Endpoint":
    from croupier_server.transport.listen import Endpoint

    endpoint = Endpoint(address, insecure=True)
    if not (insecure or endpoint.loopback):
        raise InputError(
            f"{address} is not loopback, so tokens would cross the network in plain text. "
            "Put a TLS proxy in front (see docs/hosting.md), or give --insecure."
        )
    return endpoint


@contextmanager
def _supervised(
    competition: "Competition", workers: int | None, address: str | None, remote: "Endpoint"
) -> "Iterator[Supervisor]":
    from croupier_tournaments.competition.threads.supervisor import Supervisor

    if address is None:
        with Supervisor(competition, workers, remote=remote) as supervisor:
            yield supervisor
        return
    from croupier_tournaments.cluster import connection
    from croupier_tournaments.competition.threads.cluster import ClusterThread

    with connection.Cluster(address, sandbox=True) as cluster:
        thread = ClusterThread(competition, cluster)
        supervisor = Supervisor(competition, workers, thread.pool, remote)
        supervisor.threads.insert(0, thread)
        with supervisor:
            yield supervisor
