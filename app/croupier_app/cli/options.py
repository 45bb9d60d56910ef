"""Options and behaviour that several commands share."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import is_dataclass
from enum import StrEnum, auto
from inspect import Parameter, Signature, signature
from math import inf
from pathlib import Path
from typing import Annotated, Any

import typer

from croupier.text import keyword, not_one_of
from croupier.units import not_a_number_of
from croupier_tournaments.config import DEFAULT_DB as DEFAULT_DB


class Sandbox(StrEnum):
    DOCKER = "docker"
    NONE = "none"


class Format(StrEnum):
    TEXT = auto()
    TABLE = auto()
    JSON = auto()
    CSV = auto()
    IDS = auto()


def one_of(*choices: str, help: str | None = None) -> Any:
    """An option that takes one of `choices`, in any spelling that a tournament file accepts."""
    known = {keyword(choice): choice for choice in choices}

    def parse(word: str) -> str:
        if keyword(word) not in known:
            raise typer.BadParameter(not_one_of(word, choices))
        return known[keyword(word)]

    return typer.Option(parser=parse, metavar=f"[{'|'.join(choices)}]", help=help)


def in_seconds(help: str, least: float = -inf, most: float = inf) -> Any:
    """An option that takes a number of seconds. The error for "100ms" says to use seconds."""

    def parse(written: str) -> float:
        try:
            seconds = float(written)
        except ValueError:
            raise typer.BadParameter(not_a_number_of("seconds", written)) from None
        if not least <= seconds <= most:
            raise typer.BadParameter(f"must be {least:g} to {most:g} seconds, not {seconds:g}")
        return seconds

    return typer.Option(parser=parse, metavar="SECONDS", help=help)


TextOrJson = Annotated[Format, one_of(Format.TEXT, Format.JSON, help="For a reader, or a script.")]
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
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask scheduler's workers.")
]
Workers = Annotated[
    int | None,
    typer.Option(min=1, max=1024, metavar="N", help="Referee processes; usually one a core."),
]
NoLuck = Annotated[bool, typer.Option("--no-luck", help="Use the real results, even of slow bots.")]
TlsCert = Annotated[Path | None, typer.Option(metavar="PEM", help="The server's certificate.")]
TlsKey = Annotated[Path | None, typer.Option(metavar="PEM", help="The certificate's key.")]
Insecure = Annotated[bool, typer.Option("--insecure", help="Allow plain text beyond loopback.")]


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Expands each dataclass parameter of a command into one command-line option per field.

    Typer reads options from a function's signature, so the wrapper's signature lists the fields.
    The wrapper then builds the dataclasses, and passes them to the command.
    """
    declared = signature(command).parameters
    groups: dict[str, Any] = {
        name: each.annotation for name, each in declared.items() if is_dataclass(each.annotation)
    }
    flat = [
        field.replace(kind=Parameter.KEYWORD_ONLY)
        for name, parameter in declared.items()
        for field in (
            signature(groups[name]).parameters.values() if name in groups else [parameter]
        )
    ]

    def wrapper(**given: Any) -> None:
        filled = {
            name: group(**{key: given.pop(key) for key in signature(group).parameters})
            for name, group in groups.items()
        }
        command(**given, **filled)

    wrapper.__name__, wrapper.__doc__ = command.__name__, command.__doc__
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    wrapper.__signature__ = Signature(flat)  # type: ignore[attr-defined]
    return wrapper


@contextmanager
def stoppable(advice: str) -> Iterator[None]:
    """On Ctrl-C or SIGTERM, prints `advice` on how to resume, and exits with status 130."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        typer.echo(f"\nStopped. {advice}", err=True)
        raise typer.Exit(130) from None
