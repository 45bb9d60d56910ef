"""Each student's and each team's own grade in the past seasons."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    op.create_table(
        "own_grades",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("season", sa.Integer, sa.ForeignKey("past_seasons.number"), nullable=False),
        sa.Column("member_id", sa.Integer, sa.ForeignKey("members.id"), index=True),
        sa.Column("team_id", sa.Integer, sa.ForeignKey("teams.id")),
        sa.Column("grade", sa.JSON, nullable=False),
    )
