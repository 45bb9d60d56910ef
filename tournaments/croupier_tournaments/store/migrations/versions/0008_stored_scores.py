"""Gives matches' sums, kept comparisons and bouts' scores the one form that the code reads."""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

_SUMS = "wins", "money", "faults", "decisions", "microseconds"
_DEALS_FOR_EACH_SPOILED = 50

_matches = sa.table("matches", sa.column("id"), sa.column("scores", sa.Text))
_entries = sa.table("entries", sa.column("tournament_id"), sa.column("name"))
_tournaments = sa.table(
    "tournaments", *map(sa.column, ("id", "name", "runs")), sa.column("settings", sa.JSON)
)
_competitions = sa.table("competitions", sa.column("final_id"))
_bouts = sa.table("bouts", sa.column("id"), sa.column("baseline"), sa.column("score", sa.JSON))


def upgrade() -> None:
    connection = op.get_bind()
    _name_the_sums(connection)
    _mark_comparisons(connection)
    _convert_bouts(connection)


def _name_the_sums(connection: sa.Connection) -> None:
    """At revision 0003, a match's sums were a row of five numbers for each bot."""
    rows = connection.execute(sa.select(_matches).where(~_matches.c.scores.startswith("{")))
    named = []
    for id, scores in rows.all():
        numbers = list(map(int, scores.split()))
        sums = {name: numbers[at :: len(_SUMS)] for at, name in enumerate(_SUMS)}
        named.append({"match": id, "named": json.dumps(sums, separators=(",", ":"))})
    if named:
        its = _matches.c.id == sa.bindparam("match")
        connection.execute(_matches.update().where(its).values(scores=sa.bindparam("named")), named)


def _mark_comparisons(connection: sa.Connection) -> None:
    """A kept comparison has no runs. At revision 0003 it had one, and it can be told from a user's
    tournament of the same name by its bots' names and by a seed too large to have been typed."""
    once = connection.execute(sa.select(_tournaments).where(_tournaments.c.runs == 1))
    for id, name, _, settings in once.all():
        if name.casefold().startswith("compare") and (settings["seed"] or 0) >> 32 > 0:
            its = sa.select(_entries.c.name).where(_entries.c.tournament_id == id)
            bots = set(connection.scalars(its))
            if bots == {"new", "old"} or "candidate" in bots:
                connection.execute(
                    _tournaments.update().where(_tournaments.c.id == id).values(runs=0)
                )


def _convert_bouts(connection: sa.Connection) -> None:
    final = _tournaments.c.id == _competitions.c.final_id
    settings = connection.scalar(sa.select(_tournaments.c.settings).where(final))
    for id, baseline, score in connection.execute(sa.select(_bouts)).all():
        if score:
            score = _converted(score, settings["rules"]["seats"], baseline)
            connection.execute(_bouts.update().where(_bouts.c.id == id).values(score=score))


def _converted(score: dict[str, Any], seats: int, baseline: str | None) -> dict[str, Any]:
    """A score had the standard error of its deals together with two more won and two more lost.
    It also counted the wins over an opponent that had failed."""
    error, share, deals = score.pop("error"), score["share"], score["games"] // seats
    if score["problem"].startswith("The playing version"):
        score["opponent_failure"], score["problem"] = "t" + score["problem"][1:], ""
    if deals:
        padded = deals + 4
        squares = error**2 * padded * (padded - 1) + (share * deals + 2) ** 2 / padded - 2
        score |= {"deals": deals, "variance": max(squares / deals - share**2, 0.0)}
    if (faults := score["opponent_faults"]) * _DEALS_FOR_EACH_SPOILED > deals:
        who = f'the baseline "{baseline}"' if baseline else "the playing version"
        score["opponent_failure"] = f"{who} faulted {faults:,} times in {deals:,} deals"
    return score
