"""`croupier bots`: the registered bots and their versions."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from croupier_app.cli.options import DEFAULT_DB, Db, Format, one_of

if TYPE_CHECKING:
    from croupier_tournaments.submissions.registry import RegisteredBot
    from croupier_tournaments.submissions.submission import Submission

_TIME = "%Y-%m-%d %H:%M"


def bots(
    name: Annotated[str | None, typer.Argument(help="Show this bot's submissions.")] = None,
    version: Annotated[
        str | None, typer.Argument(help="Show this version's build log and check.")
    ] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="ZIP", help="Write the bot's files to a new archive.")
    ] = None,
    withdraw: Annotated[
        bool, typer.Option("--withdraw", help="Enter the bot no more, until it is submitted again.")
    ] = False,
    trust: Annotated[
        bool, typer.Option("--trust", help="Its snapshots are your own code: run them unsandboxed.")
    ] = False,
    format: Annotated[Format, one_of(Format.TABLE, Format.JSON)] = Format.TABLE,
    db: Db = DEFAULT_DB,
) -> None:
    """List the registered bots, or one bot's submissions."""
    from croupier.errors import InputError
    from croupier_app.terminal.output import note
    from croupier_tournaments.bots.snapshots import trust_snapshots
    from croupier_tournaments.store import Store
    from croupier_tournaments.submissions.registry import Registry

    if (save or withdraw or trust) and name is None:
        raise InputError("--save, --trust and --withdraw need a bot's name")
    if withdraw and version:
        raise InputError("--withdraw is for a whole bot, so it takes no version")
    if name is None and not Store.exists(db):
        return _show_bots([], format)
    with Store.open(db) as store:
        registry = Registry(store)
        if name is None:
            return _show_bots(registry.bots(), format)
        if save:
            note(f"wrote version {registry.save(name, version, save)} to {save}")
        if trust:
            labels = ", ".join(
                f"@{each.snapshot}" for each in trust_snapshots(store, name, version)
            )
            note(f"These now run outside the sandbox: {labels}")
        if withdraw:
            registry.withdraw(name)
        if version:
            return _show_version(registry.version(name, version), format)
        return _show_history(registry.known_history(name), format)


def _show_bots(listed: "list[RegisteredBot]", format: Format) -> None:
    from croupier_app.terminal.output import note, print_grid, print_json

    if format is Format.JSON:
        print_json([bot.to_json() for bot in listed])
    elif not listed:
        note("No bots are registered: `croupier submit PATH` adds one.")
    else:
        headings = ["Bot", "Version", "Language", ">Submissions", "Latest (UTC)", "Result"]
        rows = [
            (
                name,
                good.version if good else "none",
                (good or last).language,
                count,
                f"{last.when:{_TIME}}",
                last.result,
            )
            for name, good, last, count in listed
        ]
        print_grid(headings, rows)


def _show_history(history: "list[Submission]", format: Format) -> None:
    from croupier_app.terminal.output import print_grid, print_json

    if format is Format.JSON:
        print_json([each.to_json() for each in history])
    else:
        rows = [
            (each.version, f"{each.when:{_TIME}}", each.source, each.result) for each in history
        ]
        print_grid(["Version", "Submitted (UTC)", "From", "Result"], rows)


def _show_version(submission: "Submission", format: Format) -> None:
    from textwrap import indent

    from croupier_app.terminal.output import print_json, say

    if format is Format.JSON:
        print_json(submission.to_json())
        return
    say(f"{submission.name} {submission.version}: {submission.result}")
    if submission.build_log:
        say(f"Build log:\n{indent(submission.build_log.rstrip(), '  ')}")
    for step in submission.steps:
        say(f"{step.verdict:7} {step.name:18}  {step.detail}")
    if submission.problem and not submission.steps:
        say(submission.problem)
