"""The tables of a competition's history. Each change needs a revision in migrations/versions."""

from sqlalchemy import JSON, Column, Double, ForeignKey, Integer, LargeBinary, Table, Text

from croupier_tournaments.store.schema.results import metadata

# The current season is in the table `competitions`. The times are Unix times.
past_seasons = Table(
    "past_seasons",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("ladder_id", ForeignKey("tournaments.id"), nullable=False),
    Column("final_id", ForeignKey("tournaments.id"), nullable=False),
    Column("started", Double),  # null for season 1
    Column("finished", Double, nullable=False),
    Column("last_upload", Integer, nullable=False),  # the highest upload id at the season's end
    Column("winners", JSON, nullable=False),  # the podium: a place, a name and a version for each
    Column("grades", Text, nullable=False),  # the grade sheet, as CSV
)

# What each student, and each team, sees of a past season's grades. See competition/grading/past.
own_grades = Table(
    "own_grades",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("season", ForeignKey("past_seasons.number"), nullable=False),
    Column("member_id", ForeignKey("members.id"), index=True),  # either this or team_id is null
    Column("team_id", ForeignKey("teams.id")),
    Column("grade", JSON, nullable=False),
)

# What the pages of a past season show, computed once. See results/saved.
saved_results = Table(
    "saved_results",
    metadata,
    Column("tournament_id", ForeignKey("tournaments.id"), primary_key=True),
    Column("bot", Text, primary_key=True),  # empty for the tournament as a whole
    Column("data", LargeBinary, nullable=False),  # JSON, compressed
)

# The ladder's ratings over time. See competition/history.
rating_points = Table(
    "rating_points",
    metadata,
    Column("entry_id", ForeignKey("entries.id"), primary_key=True),
    Column("time", Double, primary_key=True),
    Column("anchor_id", ForeignKey("entries.id")),  # the bot rated 0; null if the mean is 0
    Column("rating", Double, nullable=False),
    Column("margin", Double, nullable=False),  # half the width of the 95% interval
)
