"""The tables of tournaments and games. Each change needs a revision in migrations/versions."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    SmallInteger,
    Table,
    Text,
    UniqueConstraint,
    false,
)

metadata = MetaData()

tournaments = Table(
    "tournaments",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("edition", Integer, nullable=False),  # from 1; `run --fresh` starts the next
    Column("settings", JSON, nullable=False),  # what cannot change once games are played
    Column("secret", LargeBinary, nullable=False),
    Column("commitment", Text, nullable=False),
    Column("revealed", Boolean, nullable=False),
    Column("runs", Integer, nullable=False),
    Column("last_run", Double, nullable=False),  # Unix time
    Column("private", Boolean, nullable=False, server_default=false()),
    UniqueConstraint("name", "edition", name="one_edition"),
)

entries = Table(
    "entries",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("tournament_id", ForeignKey("tournaments.id"), nullable=False),
    Column("name", Text, nullable=False),
    Column("version", Text, nullable=False),
    Column("current", Boolean, nullable=False),  # this version is the one entered
    Column("disqualified", Boolean, nullable=False),
    Column("no_start", Text, nullable=False),  # why the bot could not start, or ""
    Column("out", Text, nullable=False, server_default=""),  # why the bot was put out, or ""
    Column("conditions", JSON, nullable=False, server_default="{}"),  # see tournament/conditions
    Column("former_names", JSON),  # names under which the bot played before being renamed
    UniqueConstraint("tournament_id", "name", "version", name="one_entry"),
)

# The versions that were stored before a command bot's data files counted towards its version.
early_versions = Table(
    "early_versions",
    metadata,
    Column("version", Text, primary_key=True),
    Column("with_data", Text),  # what the same bot's files hashed to when it was next seen
)

stages = Table(
    "stages",
    metadata,
    Column("tournament_id", ForeignKey("tournaments.id"), primary_key=True),
    Column("name", Text, primary_key=True),
    Column("position", Integer),  # null while the stage does not count
    Column("format", Text, nullable=False),
    Column("entrants", JSON(none_as_null=True)),  # names; null for every entry
    Column("heats", JSON, nullable=False),  # the tables drawn so far, for formats that draw them
    Column("finished", Boolean, nullable=False),
)

# A row for each table of bot versions in a stage. All but the key is derived from the games.
matches = Table(
    "matches",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("tournament_id", ForeignKey("tournaments.id"), nullable=False),
    Column("stage", Text, nullable=False),  # the stage's name; see SET_ASIDE in store/matches
    Column("lineup", Text, nullable=False),  # entry ids, sorted by the names in the games
    Column("played", Text, nullable=False),  # spans of deal numbers
    Column("deals", Integer, nullable=False),
    Column("scores", Text, nullable=False),  # with `outcomes` and `detail`, a Tally
    Column("outcomes", Text, nullable=False),
    Column("detail", Text, nullable=False),
    Column("dropped", Text),  # JSON: `played` and the Tally of the games that were deleted, if any
    UniqueConstraint("tournament_id", "stage", "lineup", name="one_match"),
)

# An index of the matches' lineups, by which one bot's matches are found without reading the rest.
match_entries = Table(
    "match_entries",
    metadata,
    Column("entry_id", ForeignKey("entries.id"), primary_key=True),
    Column("match_id", ForeignKey("matches.id"), primary_key=True),
    sqlite_with_rowid=False,
)

games = Table(
    "games",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("match_id", ForeignKey("matches.id"), nullable=False),
    Column("number", Integer, nullable=False),  # the columns from here on are a GameRow
    Column("rotation", SmallInteger, nullable=False),
    Column("deal", Text, nullable=False, index=True),
    Column("won", SmallInteger, nullable=False),
    Column("faulted", SmallInteger, nullable=False),
    Column("record", LargeBinary, nullable=False),
    UniqueConstraint("match_id", "number", "rotation", name="one_game"),
)

logs = Table(
    "logs",
    metadata,
    Column("entry_id", ForeignKey("entries.id"), primary_key=True),
    Column("data", LargeBinary, nullable=False),
    Column("dropped", BigInteger, nullable=False),
)
