"""A hosted competition: its teams, their sessions and their uploads."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "competitions",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("ladder_id", sa.Integer, sa.ForeignKey("tournaments.id"), nullable=False),
        sa.Column("final_id", sa.Integer, sa.ForeignKey("tournaments.id"), nullable=False),
        sa.Column("organiser_hash", sa.Text),
        sa.Column("paused", sa.Boolean, nullable=False),
        sa.Column("frozen", sa.Double),
        sa.Column("finished", sa.Double),
    )
    op.create_table(
        "teams",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("likeness", sa.Text, nullable=False, unique=True),
        sa.Column("secret_hash", sa.Text, nullable=False, unique=True),
        sa.Column("disqualified", sa.Double),
    )
    op.create_table(
        "sessions",
        sa.Column("token_hash", sa.Text, primary_key=True),
        sa.Column("team_id", sa.Integer, sa.ForeignKey("teams.id")),
        sa.Column("expires", sa.Double, nullable=False),
        sa.Column("notice", sa.Text, nullable=False),
    )
    op.create_table(
        "uploads",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("team_id", sa.Integer, sa.ForeignKey("teams.id"), nullable=False, index=True),
        sa.Column("filename", sa.Text, nullable=False),
        sa.Column("time", sa.Double, nullable=False),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("submission_id", sa.Integer, sa.ForeignKey("submissions.id")),
        sa.Column("data", sa.LargeBinary),
    )
