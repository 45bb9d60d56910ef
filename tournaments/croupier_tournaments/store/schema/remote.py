"""The table of teams' remote bots. Each change needs a revision in store/migrations/versions."""

from sqlalchemy import Column, Double, ForeignKey, Integer, Table, Text

from croupier_tournaments.store.schema.results import metadata

remote_bots = Table(
    "remote_bots",
    metadata,
    Column("team_id", ForeignKey("teams.id"), primary_key=True),
    Column("token_hash", Text, unique=True),  # null once the token is revoked
    Column("made", Double, nullable=False),  # when the latest token was made, as a Unix time
    Column("version", Integer, nullable=False),
    # The final of the season in which this bot plays for its team. Null if an upload plays instead.
    Column("seated_for", ForeignKey("tournaments.id")),
)
