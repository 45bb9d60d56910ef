"""What a course needs: members, extensions, trials, milestones, announcements, an audit trail."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("competitions", sa.Column("deadline", sa.Double))
    op.add_column("competitions", sa.Column("file_deadline", sa.Double))
    op.add_column("teams", sa.Column("extension", sa.Double))
    op.add_column("teams", sa.Column("removed", sa.Double))
    op.add_column("teams", sa.Column("former_names", sa.JSON))
    op.add_column("teams", sa.Column("members", sa.JSON))
    op.add_column("uploads", sa.Column("label", sa.Text))
    op.add_column("uploads", sa.Column("trial", sa.Boolean))
    op.add_column("uploads", sa.Column("form", sa.Text))
    op.create_table(
        "choices",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("upload_id", sa.Integer, sa.ForeignKey("uploads.id"), nullable=False),
        sa.Column("time", sa.Double, nullable=False),
    )
    op.create_table(
        "bouts",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("upload_id", sa.Integer, sa.ForeignKey("uploads.id"), nullable=False, index=True),
        sa.Column("milestone", sa.Text),
        sa.Column("baseline", sa.Text),
        sa.Column("opponent_id", sa.Integer, sa.ForeignKey("uploads.id")),
        sa.Column("deals", sa.Integer, nullable=False),
        sa.Column("score", sa.JSON),
    )
    op.create_table(
        "announcements",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("time", sa.Double, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("withdrawn", sa.Boolean, nullable=False),
    )
    op.create_table(
        "audit",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("time", sa.Double, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("form", sa.Text, index=True),
    )
