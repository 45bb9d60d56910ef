"""Which of a hosted team's uploads plays. The registry and the host both follow this rule."""

from math import inf

from sqlalchemy import Connection, func, select

from croupier_tournaments.store.schema.competition import choices, teams, uploads
from croupier_tournaments.store.schema.seasons import past_seasons
from croupier_tournaments.store.schema.submissions import submissions

THIS_SEASON = uploads.c.id > (
    select(func.coalesce(func.max(past_seasons.c.last_upload), 0)).scalar_subquery()
)
"""SQL condition for the current season's uploads, the only ones checked under its rules."""

_GOOD = (
    select(uploads.c.id, uploads.c.team_id)
    .select_from(uploads.join(submissions).join(teams))
    .where(submissions.c.failed_step.is_(None), ~submissions.c.withdrawn, THIS_SEASON)
    .where(teams.c.removed.is_(None))
)
_SENT = _GOOD.add_columns(uploads.c.time).where(uploads.c.trial.is_not(True))
_PICKED = _GOOD.add_columns(choices.c.time).join(choices, choices.c.upload_id == uploads.c.id)


def playing_uploads(
    connection: Connection, team_id: int | None = None, at: float = inf
) -> list[int]:
    """For each team, or only `team_id`, the id of the accepted upload that it had last sent or
    chosen by the time `at`. The order of the builds does not matter. A trial plays only if it is
    chosen."""
    its = [teams.c.id == team_id] if team_id else []
    events = connection.execute(_SENT.where(*its).union_all(_PICKED.where(*its)))
    in_order = sorted((when, id, whose) for id, whose, when in events if when <= at)
    return list({whose: id for _, id, whose in in_order}.values())
