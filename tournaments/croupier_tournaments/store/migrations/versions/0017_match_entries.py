"""An index of the matches by the entries that sat in them."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    index = op.create_table(
        "match_entries",
        sa.Column("entry_id", sa.Integer, sa.ForeignKey("entries.id"), primary_key=True),
        sa.Column("match_id", sa.Integer, sa.ForeignKey("matches.id"), primary_key=True),
        sqlite_with_rowid=False,
    )
    connection = op.get_bind()
    lineups = sa.text("SELECT id, lineup FROM matches WHERE tournament_id = :id")
    for tournament in connection.scalars(sa.text("SELECT id FROM tournaments")).all():
        rows = [
            {"entry_id": int(entry), "match_id": match}
            for match, lineup in connection.execute(lineups, {"id": tournament})
            for entry in lineup.split()
        ]
        op.bulk_insert(index, rows)
