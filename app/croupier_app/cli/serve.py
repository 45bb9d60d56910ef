"""`croupier serve`: the standalone gRPC server."""

from pathlib import Path
from typing import Annotated

import typer

from croupier_app.cli.options import DEFAULT_DB, Db, Insecure, TlsCert, TlsKey, in_seconds

DEFAULT_ADDRESS = "127.0.0.1:7117"

AdminTokenFile = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Holds the admin token; or set CROUPIER_ADMIN_TOKEN."),
]


def serve(
    db: Db = DEFAULT_DB,
    listen: Annotated[
        str, typer.Option(metavar="HOST:PORT", help="Where to listen; port 0 takes a free one.")
    ] = DEFAULT_ADDRESS,
    tls_cert: TlsCert = None,
    tls_key: TlsKey = None,
    insecure: Insecure = False,
    admin_token_file: AdminTokenFile = None,
    max_streams: Annotated[
        int, typer.Option(metavar="N", help="Calls in progress, bots' streams included.")
    ] = 4096,
    max_matches: Annotated[int, typer.Option(metavar="N", help="Matches open at once.")] = 512,
    max_deals: Annotated[int, typer.Option(metavar="N", help="Deals in a match.")] = 100_000,
    max_processes: Annotated[
        int, typer.Option(metavar="N", help="House bots' processes, over all open matches.")
    ] = 64,
    hello_seconds: Annotated[float, in_seconds("For a bot to say hello once it has dialled.")] = 10,
    fill_seconds: Annotated[float, in_seconds("For the bots of a new match to be ready.")] = 600,
    grace: Annotated[float, in_seconds("For a bot to dial again.", 0, 86_400)] = 30,
    restarts: Annotated[
        int,
        typer.Option(
            min=0, max=10_000, metavar="N", help="Faulted games in a row that are allowed."
        ),
    ] = 10,
) -> None:
    """Serve matches over gRPC to clients and bots that dial in."""
    import logging

    from croupier_app.terminal.output import note, say
    from croupier_server.match_service.admin import admin_token
    from croupier_server.match_service.quotas import Quotas
    from croupier_server.match_service.server import ServerSettings
    from croupier_server.terms import Limits
    from croupier_server.transport.listen import Endpoint
    from croupier_tournaments.serve.server import serve

    quotas = Quotas(
        max_streams=max_streams,
        max_matches=max_matches,
        max_deals=max_deals,
        max_processes=max_processes,
        hello_seconds=hello_seconds,
        fill_seconds=fill_seconds,
        bots=Limits(restarts=restarts, grace=grace),
    )
    endpoint = Endpoint(listen, tls_cert, tls_key, insecure)
    setup = ServerSettings(endpoint, quotas, admin_token(admin_token_file))
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.getLogger("croupier_server").setLevel(logging.INFO)
    serve(setup, db, lambda address: say(f"Listening on {address}"))
    note("Stopped.")
