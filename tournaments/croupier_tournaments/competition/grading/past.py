"""The grades of past seasons, as each student and each team may read their own.

Grades are stored when the season ends, so a student's later change of team does not alter them.
"""

from typing import NamedTuple

from sqlalchemy import select

from croupier_tournaments.competition.accounts.actors import Actor
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.grading.sheet import Grade, GradeSheet
from croupier_tournaments.store import Store
from croupier_tournaments.store.schema.seasons import own_grades


class GradePart(NamedTuple):
    """A milestone or the final."""

    name: str
    result: str
    points: float | None = None
    most: float = 0
    """The most points that could be earned. 0 if this part was not graded."""


class PastGrade(NamedTuple):
    season: int
    team: str | None
    """The team's name when the season ended."""
    parts: list[GradePart]
    total: float | None


def grades_to_save(competition: Competition) -> list[dict[str, object]]:
    """The current season's rows for the table `own_grades`."""
    sheet = GradeSheet(competition, for_staff=False)
    teams = {team.id: _to_json(sheet.grade_of(team)) for team in competition.teams.all()}
    alone, season = _to_json(sheet.grade_of(None)), competition.season
    grades: list[tuple[int | None, int | None, object]] = [
        *((None, id, grade) for id, grade in teams.items()),
        *((s.id, None, teams.get(s.team_id or 0, alone)) for s in competition.members.students()),
    ]
    return [
        {"season": season, "member_id": member, "team_id": team, "grade": grade}
        for member, team, grade in grades
    ]


def past_grades_of(store: Store, actor: Actor) -> list[PastGrade]:
    """A member's own grades, or the team's if the actor used a team's secret. Latest first."""
    if actor.member:
        own = own_grades.c.member_id == actor.member.id
    elif actor.team:
        own = own_grades.c.team_id == actor.team.id
    else:
        return []
    query = select(own_grades.c.season, own_grades.c.grade).where(own)
    with store.reading() as connection:
        rows = connection.execute(query.order_by(own_grades.c.season.desc())).all()
    return [
        PastGrade(season, grade["team"], list(map(GradePart._make, grade["parts"])), grade["total"])
        for season, grade in rows
    ]


def _to_json(grade: Grade) -> dict[str, object]:
    points = {item.milestone: (given, item.most) for item, given in grade.points.items()}
    results: dict[str | None, str] = {each.milestone.name: each.status for each in grade.milestones}
    results[None] = f"rank {grade.final.rank}" if grade.final else grade.status
    parts = [
        GradePart(name or "Final", said, *points.get(name, ())) for name, said in results.items()
    ]
    return {"team": grade.team.name if grade.team else None, "parts": parts, "total": grade.total}
