"""Lets a command bot keep the games that it played before data files were part of its version.

No migration can compute the bot's new version, because its files are not in the database. So the
bot is assumed to have played with the files that it has when it is next seen.
"""

from contextlib import suppress

from sqlalchemy import select, update

from croupier.errors import InputError
from croupier_tournaments.store.database import Database
from croupier_tournaments.store.schema.results import early_versions


def stored_version(store: Database, version: str, early: str) -> str:
    """The name under which `version` is stored. `early` is the bot's version without data files."""
    row = early_versions.c
    query = select(early_versions).where(
        row.version.in_([version, early]) | (row.with_data == version)
    )
    with store.reading() as connection:
        known: dict[str, str | None] = dict(map(tuple, connection.execute(query)))
    if same := [name for name, with_data in known.items() if with_data == version]:
        return same[0]
    if unseen := [name for name in (version, early) if name in known and known[name] is None]:
        with suppress(InputError), store.writing() as connection:  # a dry run may be read-only
            its = row.version == unseen[0]
            connection.execute(update(early_versions).where(its).values(with_data=version))
        return unseen[0]
    # If `version` is already stored, it stands for this bot with data files that are now gone.
    return f"{version}-bare" if version in known else version
