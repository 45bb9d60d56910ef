"""The registry's tables. Each change to them needs a revision in store/migrations/versions."""

from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Integer, LargeBinary, Table, Text

from croupier_tournaments.store.schema.results import metadata

contents = Table(
    "contents",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("manifest", LargeBinary, nullable=False),
    Column("archive", LargeBinary, nullable=False),
)

# A row for each attempt, so that a failed submission does not replace an earlier accepted one.
submissions = Table(
    "submissions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, index=True),
    Column("digest", ForeignKey("contents.digest")),  # null if the files could not be unpacked
    Column("language", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("time", Double, nullable=False),  # Unix time
    Column("failed_step", Text),  # null if the submission was accepted
    Column("withdrawn", Boolean, nullable=False),
    Column("problem", Text, nullable=False),
    Column("steps", JSON, nullable=False),
    Column("build_log", Text, nullable=False),
    Column("snapshot", Text),  # the snapshot's label; null if the row is not a snapshot
    Column("origin", Text, nullable=False, server_default=""),  # the full path that was submitted
)
