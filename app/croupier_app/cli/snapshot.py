"""`croupier snapshot`: keep a version of your own bot under a label."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from croupier_app.cli.options import DEFAULT_DB, Db


def snapshot(
    folder: Annotated[Path, typer.Argument(help="Your bot's folder, or its lone Python file.")],
    label: Annotated[str | None, typer.Argument(help="By default v1, then v2 and so on.")] = None,
    db: Db = DEFAULT_DB,
) -> None:
    """Keep the bot as it is now. NAME@LABEL then names that version wherever a bot is named."""
    from croupier_app.terminal.output import note, say
    from croupier_tournaments.bots.snapshots import own_bot, take_snapshot
    from croupier_tournaments.store import Store

    content = own_bot(folder)
    with Store.open(db, create=True) as store:
        kept = take_snapshot(store, content, folder, label)
    named = f"{kept.name}@{kept.snapshot}"
    say(f"{named} is version {kept.version}")
    note(f"After your next change: {shlex.join(['croupier', 'compare', str(folder), named])}")
