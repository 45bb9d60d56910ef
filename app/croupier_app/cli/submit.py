"""`croupier submit`: build and check bots, and register the bots that pass."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from croupier.errors import InputError, needs_unix
from croupier_app.cli.options import DEFAULT_DB, Db, Sandbox, in_seconds

if TYPE_CHECKING:
    from croupier_tournaments.submissions.submission import Submission


def submit(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...",
            help="A bot's folder, .zip, .tar.gz or lone Python file; a folder of archives; "
            "or a course system's download of a whole class.",
        ),
    ],
    name: Annotated[
        str | None, typer.Option(help="For one entry: its name, in place of bot.toml's.")
    ] = None,
    name_from_file: Annotated[
        bool, typer.Option("--name-from-file", help="Name each bot after its file or folder.")
    ] = False,
    replace: Annotated[
        bool,
        typer.Option(
            "--replace", help="Let entries replace registered bots that came from elsewhere."
        ),
    ] = False,
    tournament: Annotated[
        Path | None,
        typer.Option(
            "--for",
            metavar="FILE",
            help="Check only on the terms of this tournament or competition file.",
        ),
    ] = None,
    sandbox: Annotated[
        Sandbox, typer.Option(case_sensitive=False, help='"none" is for code that you trust.')
    ] = Sandbox.DOCKER,
    build_seconds: Annotated[float | None, in_seconds("The limit for a build.", 1, 86_400)] = None,
    db: Db = DEFAULT_DB,
    to: Annotated[
        str | None,
        typer.Option(
            metavar="URL", help="Upload to a competition, with the secret in CROUPIER_SECRET."
        ),
    ] = None,
) -> None:
    """Unpack, build, check and register bots. Exits with 1 if any is refused."""
    if to is not None:
        local = name or name_from_file or tournament or build_seconds or sandbox is Sandbox.NONE
        if len(paths) > 1 or local or replace:
            raise InputError("--to takes one bot and no other options: the host sets the terms")
        _upload(paths[0], to)
        return
    if sys.platform == "win32":
        raise needs_unix("croupier submit, without --to,")
    from croupier_app.terminal.output import note
    from croupier_tournaments.api.game import choose_game
    from croupier_tournaments.store import Store
    from croupier_tournaments.submissions.batch import incoming_at, submit_all
    from croupier_tournaments.submissions.pipeline import intake_for
    from croupier_tournaments.submissions.unpack.reading import label_of

    entries = incoming_at(paths, name, name_from_file)
    game = choose_game((), tournament) if tournament else None
    intake = intake_for(game.terms if game else None, sandbox is Sandbox.DOCKER, build_seconds)
    if game:
        note(game.announcement())
    width = max(len(label_of(entry.files)) for entry in entries)
    refused = 0
    with Store.open(db, create=True) as store:
        for submission in submit_all(store, entries, intake, replace):
            show_row(submission, width)
            refused += not submission.accepted
    note(f"{len(entries) - refused} accepted, {refused} refused")
    if refused:
        raise typer.Exit(1)


def _upload(path: Path, url: str) -> None:
    from croupier_app.terminal.output import note
    from croupier_tournaments.competition.client import submit_to

    if not (secret := os.environ.get("CROUPIER_SECRET")):
        if not sys.stdin.isatty():
            raise InputError(
                "--to needs your secret, or your team's, in the variable CROUPIER_SECRET"
            )
        secret = typer.prompt("Your secret, or your team's", hide_input=True, err=True)
    show_row(submission := submit_to(url, path, secret, note))
    if not submission.accepted:
        raise typer.Exit(1)


def show_row(submission: "Submission", width: int = 0) -> None:
    from textwrap import indent

    from croupier_app.terminal.output import say

    result = "accepted" if submission.accepted else "REFUSED"
    row = f"{result:8}  {submission.source:{width}}  {submission.version:12}  {submission.name}"
    say(row.rstrip())
    if not submission.accepted:
        say(indent(submission.explanation, " " * 10))
    for step in submission.steps:
        if step.warning:
            say(indent(f"warning: {step.detail}", " " * 10))
