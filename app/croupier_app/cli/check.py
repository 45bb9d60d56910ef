"""`croupier check`: test a bot before it enters a tournament."""

from typing import Annotated

import typer

from croupier_app.cli import game_options
from croupier_app.cli.options import DEFAULT_DB, Db, with_flags


@with_flags
def check(
    *,
    bot: Annotated[
        str,
        typer.Argument(
            metavar="BOT",
            help="A folder or archive with a bot.toml, a command in quotes, or a bot's name.",
        ),
    ],
    flags: game_options.GameFlags,
    all_rules: Annotated[
        bool,
        typer.Option("--all-rules", help="Play every rule set and seat count, whatever is named."),
    ] = False,
    memory_mb: Annotated[
        int | None,
        typer.Option(metavar="MB", help="The memory limit; by default the file's, or 1024."),
    ] = None,
    sandbox: game_options.SandboxOption = None,
    stdio: Annotated[
        bool, typer.Option("--stdio", help="The command plays by lines of JSON, not by gRPC.")
    ] = False,
    db: Db = DEFAULT_DB,
) -> None:
    """Build a bot and test it, step by step. Exits with 1 if a step fails.

    It plays every rule set and seat count, unless an option or the bot's bot.toml names the rules.
    """
    from dataclasses import replace
    from textwrap import indent

    from croupier_app.terminal.output import note, say
    from croupier_tournaments.check import steps as conformance

    game = flags.game([bot], sandbox, db)
    terms = game.terms
    limits = terms.limits if memory_mb is None else replace(terms.limits, memory_mb=memory_mb)
    only = terms.rules if game.named and not all_rules else None
    note(game.announcement("" if only else "every rule set with 2 to 5 seats"))
    [program] = game_options.programs_of([bot], sandbox, db)
    if stdio:
        program = replace(program, protocol="stdio")
    failed = []
    for step in conformance.check(program, terms.clock, limits, rules=only):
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
