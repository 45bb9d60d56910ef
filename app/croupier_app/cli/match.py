"""`croupier match`: the client of `croupier serve`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from croupier.errors import CroupierError, InputError
from croupier_app.cli.options import Insecure
from croupier_app.cli.serve import DEFAULT_ADDRESS, AdminTokenFile

if TYPE_CHECKING:
    from croupier_server.match_service.client import MatchClient

app = typer.Typer(help="Create and follow matches on a `croupier serve`.", no_args_is_help=True)

Id = Annotated[str, typer.Argument(metavar="ID", help="As `create` or `list` shows it.")]
Server = Annotated[
    str,
    typer.Option(
        envvar="CROUPIER_ADDRESS", metavar="ADDRESS", help="HOST:PORT, or tls://HOST:PORT."
    ),
]
Ca = Annotated[
    Path | None,
    typer.Option(envvar="CROUPIER_CA", metavar="PEM", help="Trust this, not the system's roots."),
]


@app.command()
def create(
    spec: Annotated[Path, typer.Argument(metavar="SPEC", help="A MatchSpec: JSON or textproto.")],
    server: Server = DEFAULT_ADDRESS,
    ca: Ca = None,
    admin_token_file: AdminTokenFile = None,
    insecure: Insecure = False,
) -> None:
    """Create a match, and show it with the token of each open seat."""
    from croupier_app.terminal.matches import show_message
    from croupier_tournaments.config.match_spec import read_spec

    asked = read_spec(spec)
    with _client(server, ca, admin_token_file, insecure) as client:
        show_message(client.create(asked))


@app.command()
def get(
    id: Id,
    server: Server = DEFAULT_ADDRESS,
    ca: Ca = None,
    admin_token_file: AdminTokenFile = None,
    insecure: Insecure = False,
) -> None:
    """Show a match's state and scores."""
    from croupier_app.terminal.matches import show_message

    with _client(server, ca, admin_token_file, insecure) as client:
        show_message(client.get(id))


@app.command("list")
def show(
    format: Annotated[str, typer.Option(metavar="table|json")] = "table",
    server: Server = DEFAULT_ADDRESS,
    ca: Ca = None,
    admin_token_file: AdminTokenFile = None,
    insecure: Insecure = False,
) -> None:
    """List the matches, newest first."""
    from croupier.text import not_one_of
    from croupier_app.terminal.matches import LISTINGS

    if format.lower() not in LISTINGS:
        raise InputError(f"--format {not_one_of(format, LISTINGS)}")
    with _client(server, ca, admin_token_file, insecure) as client:
        LISTINGS[format.lower()](client.matches())


@app.command()
def watch(
    id: Id,
    server: Server = DEFAULT_ADDRESS,
    ca: Ca = None,
    admin_token_file: AdminTokenFile = None,
    insecure: Insecure = False,
) -> None:
    """Write a match's games and states as JSON Lines until it ends. Exit 1 if it failed."""
    from croupier_app.terminal.matches import show_event

    error = ""
    with _client(server, ca, admin_token_file, insecure) as client:
        for event in client.watch(id):
            show_event(event)
            error = event.match.error
    if error:
        raise CroupierError(f"the match failed: {error}")


@app.command()
def cancel(
    id: Id,
    server: Server = DEFAULT_ADDRESS,
    ca: Ca = None,
    admin_token_file: AdminTokenFile = None,
    insecure: Insecure = False,
) -> None:
    """End a match, and keep the deals that are complete."""
    from croupier_app.terminal.matches import show_message

    with _client(server, ca, admin_token_file, insecure) as client:
        show_message(client.cancel(id))


def _client(server: str, ca: Path | None, token_file: Path | None, insecure: bool) -> "MatchClient":
    from croupier_server.match_service.admin import admin_token
    from croupier_server.match_service.client import MatchClient

    return MatchClient(server, ca, admin_token(token_file), insecure)
