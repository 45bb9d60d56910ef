"""`croupier compare`: is the new bot stronger than the old one?"""

import json
import signal
from typing import Annotated

import typer

from croupier.errors import InputError
from croupier_app.cli import game_options
from croupier_app.cli.options import (
    DEFAULT_DB,
    Cluster,
    Db,
    Format,
    NoLuck,
    TextOrJson,
    Workers,
    with_flags,
)

_EXIT_STATUS = {"stronger": 0, "not stronger": 3, "undecided": 4, "no verdict": 1}
_INTERRUPTED = 130
_TRUTHS = ("true", "false")
_BOT = "A house bot, folder, archive, Python file, registered NAME@VERSION or command."


@with_flags
def compare(
    *,
    new: Annotated[str, typer.Argument(metavar="NEW", help=_BOT)],
    old: Annotated[str, typer.Argument(metavar="OLD", help="Likewise.")],
    field: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BOT", help="An opponent for both, who then do not meet. May be repeated."
        ),
    ] = None,
    param: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="A parameter for NEW. May be repeated."),
    ] = None,
    old_param: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="Likewise for OLD.")
    ] = None,
    elo0: Annotated[float, typer.Option(metavar="ELO", help="The difference to be beaten.")] = 0,
    elo1: Annotated[float, typer.Option(metavar="ELO", help="The gain not to be missed.")] = 20,
    alpha: Annotated[float, typer.Option(metavar="P", help='Risk of a false "stronger".')] = 0.05,
    beta: Annotated[float, typer.Option(metavar="P", help="Risk of missing that gain.")] = 0.05,
    max_deals: Annotated[
        int, typer.Option(min=1, max=10**9, metavar="N", help="Give up after so many deals.")
    ] = 20_000,
    keep: Annotated[bool, typer.Option("--keep", help="Store the games in --db.")] = False,
    no_luck: NoLuck = False,
    format: TextOrJson = Format.TEXT,
    seed: game_options.Seed = None,
    flags: game_options.GameFlags,
    sandbox: game_options.SandboxOption = None,
    workers: Workers = None,
    cluster: Cluster = None,
    db: Db = DEFAULT_DB,
) -> None:
    """Play paired deals until it is clear whether NEW is stronger than OLD.

    Copies of the field fill any spare seats. Without a field, copies of OLD do.

    Exit status: 0 stronger, 3 not stronger, 4 undecided at --max-deals, 1 no verdict or
    another failure, 2 a bad call, 130 interrupted.
    """
    from croupier_app.terminal.comparing import show_notes, show_result
    from croupier_app.terminal.output import print_json
    from croupier_tournaments.api.comparing import ComparisonInterrupt, compare_bots

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        result = compare_bots(
            new,
            old,
            field=field or (),
            params=_values(param),
            old_params=_values(old_param),
            elo0=elo0,
            elo1=elo1,
            alpha=alpha,
            beta=beta,
            max_deals=max_deals,
            luck=not no_luck,
            seed=seed,
            for_file=flags.file,
            **flags.settings(),
            sandbox=sandbox and sandbox.value,
            workers=workers,
            cluster=cluster,
            keep=keep,
            db=db,
        )
        status = _EXIT_STATUS[result.verdict]
    except ComparisonInterrupt as interrupt:
        result, status = interrupt.result, _INTERRUPTED
    if format is Format.JSON:
        print_json(result.to_json())
    else:
        show_result(result, new, old)
    show_notes(result)
    raise typer.Exit(status)


def _values(written: list[str] | None) -> dict[str, object]:
    """Parses NAME=VALUE pairs. A value is read as JSON if possible, and otherwise as a string."""
    values: dict[str, object] = {}
    for pair in written or ():
        name, equals, value = (part.strip() for part in pair.partition("="))
        if not (name and equals):
            raise InputError(f'write a parameter as NAME=VALUE, not "{pair[:100]}"')
        try:
            values[name] = json.loads(value.lower() if value.lower() in _TRUTHS else value)
        except (ValueError, RecursionError):
            values[name] = value
    return values
