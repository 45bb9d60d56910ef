"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

DEFAULT_DB = "croupier.db"


class Sandbox(StrEnum):
    DOCKER = "docker"
    NONE = "none"


Db = Annotated[
    str,
    typer.Option(
        "--db",
        envvar="CROUPIER_DB",
        metavar="PATH_OR_URL",
        help="A SQLite file, or a postgresql:// URL.",
    ),
]
TournamentName = Annotated[
    str | None,
    typer.Option("--tournament", metavar="NAME", help="Which tournament; by default the latest."),
]
Workers = Annotated[
    int | None,
    typer.Option(min=1, max=1024, metavar="N", help="Referee processes; by default one a core."),
]
TlsCert = Annotated[Path | None, typer.Option(metavar="PEM", help="The server's certificate.")]
TlsKey = Annotated[Path | None, typer.Option(metavar="PEM", help="The certificate's key.")]
Insecure = Annotated[bool, typer.Option("--insecure", help="Allow plain text beyond loopback.")]
