"""The limits under which each entry played, where each submission came from, and the versions that
were worked out without a command bot's data files."""

import re
from collections import defaultdict
from contextlib import suppress

import sqlalchemy as sa
from alembic import op

from croupier_tournaments.sums.part import unpack

revision = "0007"
down_revision = "0006"

# Limits were not stored before. Those that a bot ran into are named in the messages about it.
_MENTIONS = {
    "limits.memory_mb": r"of memory; the limit is (\d+) MB",
    "limits.processes": r"(?:processes; the limit is |the limit of (?=\d+ processes))(\d+)",
    "limits.restarts": r"^faulted in more than (\d+) games in a row \(",
}
_OUT = sa.text("""SELECT id, "out" FROM entries WHERE "out" != '' """)
_OVER_A_LIMIT = sa.text("SELECT id, lineup FROM matches WHERE detail LIKE '%resource_limit%'")
_FAULTED = sa.text("SELECT record FROM games WHERE match_id = :id AND faulted != 0 LIMIT 100")


def upgrade() -> None:
    op.add_column("submissions", sa.Column("origin", sa.Text, nullable=False, server_default=""))
    op.create_table(
        "early_versions",
        sa.Column("version", sa.Text, primary_key=True),
        sa.Column("with_data", sa.Text),
    )
    op.execute("INSERT INTO early_versions (version) SELECT DISTINCT version FROM entries")
    op.add_column("entries", sa.Column("conditions", sa.JSON, nullable=False, server_default="{}"))
    entries = sa.table("entries", sa.column("id"), sa.column("conditions", sa.JSON))
    for id, messages in _messages(op.get_bind()).items():
        known = {
            key: int(found[1])
            for key, pattern in _MENTIONS.items()
            for message in messages
            if (found := re.search(pattern, message))
        }
        op.get_bind().execute(entries.update().where(entries.c.id == id).values(conditions=known))


def _messages(connection: sa.Connection) -> dict[int, list[str]]:
    """By entry: why it was put out, and the messages of some of its faults."""
    messages = defaultdict(list, {id: [reason] for id, reason in connection.execute(_OUT)})
    for id, lineup in connection.execute(_OVER_A_LIMIT).all():
        for packed in connection.scalars(_FAULTED, {"id": id}).all():
            with suppress(Exception):  # a damaged game is for `verify` to report
                record = unpack(bytes(packed))
                ids = dict(zip(sorted(record.seats), map(int, lineup.split()), strict=True))
                for fault in record.faults:
                    messages[ids[record.seats[fault.seat]]].append(fault.message)
    return messages
