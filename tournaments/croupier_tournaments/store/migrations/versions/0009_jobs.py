"""One queue for a host's jobs, and a private tournament for the games of each bout."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_WAITING_BUILDS = """
INSERT INTO jobs (kind, subject, failures)
SELECT 'build', id, failures FROM uploads WHERE submission_id IS NULL ORDER BY id
"""
_WAITING_BOUTS = """
INSERT INTO jobs (kind, subject, failures)
SELECT CASE WHEN milestone IS NULL THEN 'trial' ELSE 'milestone' END, bouts.id, 0
FROM bouts JOIN uploads ON uploads.id = bouts.upload_id
WHERE score IS NULL AND submission_id IS NOT NULL ORDER BY bouts.id
"""


def upgrade() -> None:
    op.create_table(
        "jobs",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("subject", sa.Integer, nullable=False),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.UniqueConstraint("kind", "subject", name="one_job"),
    )
    op.execute(_WAITING_BUILDS)
    op.execute(_WAITING_BOUTS)
    private = sa.Column("private", sa.Boolean, nullable=False, server_default=sa.false())
    op.add_column("tournaments", private)
    # Alembic cannot add a column with a foreign key to a SQLite table.
    op.execute("ALTER TABLE bouts ADD COLUMN tournament_id INTEGER REFERENCES tournaments (id)")
