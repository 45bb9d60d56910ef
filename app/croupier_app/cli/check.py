"""`croupier check`: test a bot before it enters a tournament."""

from typing import Annotated

import typer

from croupier_app.cli import game_options
from croupier_app.cli.options import DEFAULT_DB, Db


@game_options.with_flags
def check(
    *,
    bot: Annotated[
        str,
        typer.Argument(
            metavar="BOT",
            help="A folder or archive with a bot.toml, a command in quotes, or a bot's name.",
        ),
    ],
    seats: Annotated[
        int | None,
        typer.Option(metavar="N", help="2 to 5."),
    ] = None,
    rules: game_options.RuleFlags,
    clock: game_options.ClockFlags,
    memory_mb: Annotated[int, typer.Option(metavar="MB", help="The memory limit.")] = 1024,
    sandbox: game_options.SandboxOption = None,
    stdio: Annotated[
        bool, typer.Option("--stdio", help="The command plays by lines of JSON, not by gRPC.")
    ] = False,
    db: Db = DEFAULT_DB,
) -> None:
    """Build a bot and test it, step by step. Exits with 1 if a step fails.

    It plays every rule set and seat count, unless an option sets the rules or the seats.
    """
    from dataclasses import replace
    from textwrap import indent

    from croupier.rules import MIN_SEATS, Rules
    from croupier_app.terminal.output import note, say
    from croupier_server.terms import Limits
    from croupier_tournaments.check import steps as conformance

    checked, limits = clock.checked(), Limits(memory_mb=memory_mb)
    chosen = rules.for_seats(MIN_SEATS if seats is None else seats)
    only = chosen if rules.rules or seats or chosen != Rules() else None
    [program] = game_options.programs_of([bot], sandbox, db)
    if stdio:
        program = replace(program, protocol="stdio")
    failed = []
    for step in conformance.check(program, checked, limits, rules=only):
        head, _, rest = step.detail.partition("\n")
        say(f"{step.verdict:7} {step.name:18}  {head}")
        if rest:
            say(indent(rest, " " * 8))
        if not step.passed:
            failed.append(step.name)
    if failed:
        note(f"{program.name} failed: {', '.join(failed)}")
        raise typer.Exit(1)
    note(f"{program.name} passed every step")
