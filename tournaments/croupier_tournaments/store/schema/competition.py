"""A competition's tables. Each change to them needs a revision in store/migrations/versions."""

from sqlalchemy import Boolean, Column, Double, ForeignKey, Integer, LargeBinary, Table, Text

from croupier_tournaments.store.schema.results import metadata
from croupier_tournaments.store.schema.submissions import submissions

# One row at most. Here and below, a Double is a Unix time.
competitions = Table(
    "competitions",
    metadata,
    Column("name", Text, primary_key=True),
    Column("ladder_id", ForeignKey("tournaments.id"), nullable=False),
    Column("final_id", ForeignKey("tournaments.id"), nullable=False),
    Column("organiser_hash", Text),
    Column("paused", Boolean, nullable=False),
    Column("frozen", Double),
    Column("finished", Double),
)

teams = Table(
    "teams",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("likeness", Text, nullable=False, unique=True),  # the same for names that look alike
    Column("secret_hash", Text, nullable=False, unique=True),
    Column("disqualified", Double),
)

sessions = Table(
    "sessions",
    metadata,
    Column("token_hash", Text, primary_key=True),
    Column("team_id", ForeignKey("teams.id")),  # null for the organiser
    Column("expires", Double, nullable=False),
    Column("notice", Text, nullable=False),
)

uploads = Table(
    "uploads",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("team_id", ForeignKey("teams.id"), nullable=False, index=True),
    Column("filename", Text, nullable=False),
    Column("time", Double, nullable=False),
    Column("failures", Integer, nullable=False),  # the host's, in trying to build it
    Column("submission_id", ForeignKey(submissions.c.id)),  # null while it is in the queue
    Column("data", LargeBinary),  # until the registry has it
)
