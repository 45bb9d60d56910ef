"""`croupier match`: the client of `croupier serve`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from croupier.errors import CroupierError
from croupier_app.cli.options import Format, Insecure, one_of, with_flags
from croupier_app.cli.serve import DEFAULT_ADDRESS, AdminTokenFile

if TYPE_CHECKING:
    from croupier_server.match_service.client import MatchClient

app = typer.Typer(help="Create and follow matches on a `croupier serve`.", no_args_is_help=True)

Id = Annotated[str, typer.Argument(metavar="ID", help="As `create` or `list` shows it.")]


@dataclass(frozen=True)
class ServerFlags:
    server: Annotated[
        str,
        typer.Option(
            envvar="CROUPIER_ADDRESS", metavar="ADDRESS", help="HOST:PORT, or tls://HOST:PORT."
        ),
    ] = DEFAULT_ADDRESS
    ca: Annotated[
        Path | None,
        typer.Option(
            envvar="CROUPIER_CA", metavar="PEM", help="Trust this, not the system's roots."
        ),
    ] = None
    admin_token_file: AdminTokenFile = None
    insecure: Insecure = False

    def client(self) -> "MatchClient":
        from croupier_server.match_service.admin import admin_token
        from croupier_server.match_service.client import MatchClient

        return MatchClient(self.server, self.ca, admin_token(self.admin_token_file), self.insecure)


@app.command()
@with_flags
def create(
    spec: Annotated[Path, typer.Argument(metavar="SPEC", help="A MatchSpec: JSON or textproto.")],
    flags: ServerFlags,
) -> None:
    """Create a match, and show it with the token of each open seat."""
    from croupier_app.terminal.matches import show_message
    from croupier_tournaments.config.match_spec import read_spec

    asked = read_spec(spec)
    with flags.client() as client:
        show_message(client.create(asked))


@app.command()
@with_flags
def get(id: Id, flags: ServerFlags) -> None:
    """Show a match's state and scores."""
    from croupier_app.terminal.matches import show_message

    with flags.client() as client:
        show_message(client.get(id))


@app.command("list")
@with_flags
def show(
    *,
    format: Annotated[Format, one_of(Format.TABLE, Format.JSON)] = Format.TABLE,
    flags: ServerFlags,
) -> None:
    """List the matches, newest first."""
    from croupier_app.terminal.matches import list_as_grid, list_as_json

    with flags.client() as client:
        (list_as_json if format is Format.JSON else list_as_grid)(client.matches())


@app.command()
@with_flags
def watch(id: Id, flags: ServerFlags) -> None:
    """Write a match's games and states as JSON Lines until it ends. Exit 1 if it failed."""
    from croupier_app.terminal.matches import show_event

    error = ""
    with flags.client() as client:
        for event in client.watch(id):
            show_event(event)
            error = event.match.error
    if error:
        raise CroupierError(f"the match failed: {error}")


@app.command()
@with_flags
def cancel(id: Id, flags: ServerFlags) -> None:
    """End a match, and keep the deals that are complete."""
    from croupier_app.terminal.matches import show_message

    with flags.client() as client:
        show_message(client.cancel(id))
