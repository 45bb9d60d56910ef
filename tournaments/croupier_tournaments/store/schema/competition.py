"""A competition's tables. Each change to them needs a revision in store/migrations/versions."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
)

from croupier_tournaments.store.schema.results import metadata
from croupier_tournaments.store.schema.submissions import submissions

# One row at most, which describes the current season. Here and below, a Double is a Unix time.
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
    Column("deadline", Double),  # the deadline in force, if any
    Column("file_deadline", Double),  # the file's deadline at the last start, to detect an edit
    Column("started", Double),  # when the season began; null for season 1
    Column("chosen", JSON),  # `chosen` and `played_with` are explained in competition/in_force.
    Column("played_with", JSON),
)

teams = Table(
    "teams",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("likeness", Text, nullable=False, unique=True),  # the same for names that look alike
    Column("secret_hash", Text, nullable=False, unique=True),
    Column("disqualified", Double),
    Column("extension", Double),  # the team's own deadline
    Column("removed", Double),
    Column("former_names", JSON),
    Column("unplayed_names", JSON),  # names that the team gave up before it played
    Column("members", JSON),  # unused; old SQLite cannot drop it
    Column("had_members", Boolean),  # null until the team gets its first member
)

members = Table(
    "members",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("identity", Text, nullable=False),  # an address, a login or a student number
    Column("likeness", Text, unique=True),  # the identity, normalised; null if empty or a duplicate
    Column("name", Text, nullable=False),
    Column("cells", JSON, nullable=False),  # the class list's row, as pairs of a heading and a cell
    Column("team_id", ForeignKey("teams.id"), index=True),
    Column("dropped", Double),
    Column("role", Text, nullable=False),  # "student" or "assistant"
    Column("secret_hash", Text, unique=True),
    Column("issuer", Text),  # with the subject, the member's account at the school's provider
    Column("subject", Text),
    UniqueConstraint("issuer", "subject", name="one_account"),
)

# How results become points. One row at most.
grade_rules = Table(
    "grade_rules",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("rule", JSON, nullable=False),
)

sessions = Table(
    "sessions",
    metadata,
    Column("token_hash", Text, primary_key=True),
    Column("team_id", ForeignKey("teams.id")),  # set if signed in with a team's secret
    Column("member_id", ForeignKey("members.id")),  # null, like team_id, for the organiser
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
    Column("failures", Integer, nullable=False, default=0),  # unused; old SQLite cannot drop it
    Column("submission_id", ForeignKey(submissions.c.id)),  # null while the upload is queued
    Column("data", LargeBinary),  # the file, until it is built
    Column("label", Text),
    Column("carried_from", ForeignKey("uploads.id")),  # the original, if carried to a new season
    Column("trial", Boolean),
    Column("form", Text),  # identifies the web form, so that a resent form counts once
    Column("number", Integer),  # 1 for a team's first upload
    Column("role", Text),  # the sender's role; null if an earlier release stored the row
    Column("member_id", ForeignKey("members.id")),  # the sender, if signed in as a member
)

# Each time that a team made one of its uploads play.
choices = Table(
    "choices",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("upload_id", ForeignKey("uploads.id"), nullable=False),
    Column("time", Double, nullable=False),
)

bouts = Table(
    "bouts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("upload_id", ForeignKey("uploads.id"), nullable=False, index=True),
    Column("milestone", Text),  # the milestone's key; null for a trial or a challenge
    Column("baseline", Text),  # null if the opponent is an upload
    Column("opponent_id", ForeignKey("uploads.id")),
    Column("deals", Integer, nullable=False),
    Column("score", JSON(none_as_null=True)),  # null until the bout is played
    Column("tournament_id", ForeignKey("tournaments.id")),  # holds the bout's games, if stored
    # Set only for a challenge: a Rival for each other seat, when it was made, and its web form.
    Column("rivals", JSON(none_as_null=True)),
    Column("time", Double),
    Column("form", Text),
)

# The background work that a host has still to do.
jobs = Table(
    "jobs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("subject", Integer, nullable=False),  # the id of a row; the kind says of which table
    Column("failures", Integer, nullable=False),
    UniqueConstraint("kind", "subject", name="one_job"),
)

# The games that visitors play by hand.
hand_games = Table(
    "hand_games",
    metadata,
    Column("id", Text, primary_key=True),
    Column("visitor", Text),  # whose limit of open games this counts towards; null once ended
    Column("team_id", ForeignKey("teams.id")),  # null unless that team's versions play
    Column("ending", Text, index=True),  # null while the game is open
    Column("touched", Double, nullable=False),  # the Unix time of the latest move
    Column("replied", Integer, nullable=False),  # the length of `replies`
    Column("secret", LargeBinary, nullable=False),  # the game's dice are derived from this
    Column("settings", JSON, nullable=False),  # the rules, the clock, and who sits where
    Column("replies", JSON, nullable=False),  # each move or fault so far, with any note
)

announcements = Table(
    "announcements",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("time", Double, nullable=False),
    Column("text", Text, nullable=False),
    Column("withdrawn", Boolean, nullable=False),
)

audit = Table(
    "audit",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("time", Double, nullable=False),
    Column("text", Text, nullable=False),
    Column("form", Text, index=True),  # identifies the web form, as in `uploads`
    Column("actor", Text),  # the name of whoever made the change, unless the host did
)
