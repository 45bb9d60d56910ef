"""The grade sheet: exactly one row for each student, with the results of the team they are in."""

import time
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from croupier_tournaments.competition.accounts.members import Member
from croupier_tournaments.competition.accounts.teams import Team, likeness
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.grading.points import Rule, load_rule
from croupier_tournaments.competition.milestones import MilestoneResult, date_of, results_of
from croupier_tournaments.competition.remote_bots import RemoteBots
from croupier_tournaments.competition.uploads import Received
from croupier_tournaments.results.standings import Standing, Standings, standings


class Item(NamedTuple):
    """A milestone or the final, if it is worth points."""

    milestone: str | None
    most: float

    @property
    def name(self) -> str:
        return self.milestone or "Final"


class Grade(NamedTuple):
    """What all members of a team get, or all students who have no team."""

    team: Team | None
    status: str
    """One of "ranked", "no team", "no upload", "refused" and "disqualified", and until the final
    is played, "entered"."""
    note: str
    milestones: list[MilestoneResult]
    final: Standing | None
    points: dict[Item, float | None]
    """None where the result is still open, or the games could not decide it."""

    @property
    def total(self) -> float | None:
        known = [points for points in self.points.values() if points is not None]
        return round(sum(known), 2) if known else None


class GradeRow(NamedTuple):
    student: Member | None
    """None in the single row of a team that has never had a member on record."""
    grade: Grade
    twice: bool = False
    """Whether another student has the same identity, which an earlier release allowed."""


class GradeSheet:
    """The grades at one moment. Ranks wait until the final is played, so that provisional standings
    are not taken for a grade."""

    def __init__(
        self, competition: Competition, for_staff: bool, final: Standings | None = None
    ) -> None:
        """Students do not see the final until its results are published. A caller that has the
        standings of the played `final` can give them, since they are slow to compute."""
        self._competition, self._teams = competition, competition.teams.all()
        self.rule: Rule = load_rule(competition.store)
        worth = [(m.name, self.rule.milestones.get(m.name, 0)) for m in competition.file.milestones]
        self.items = [Item(name, most) for name, most in [*worth, (None, self.rule.first)] if most]
        self.has_final = competition.final_played and (for_staff or not competition.results_held)
        table = (
            (final or standings(competition.store, competition.final)) if self.has_final else None
        )
        self.ranked_by = table.ranked_by if table else ""
        self._excluded = table.excluded if table else {}
        entered = {team.name for team in self._teams if not team.disqualified}
        self._ranked = {r.name: r for r in table.rows if r.name in entered} if table else {}
        self._remote = RemoteBots(competition).seated("final")

    def rows(self) -> list[GradeRow]:
        """The rows in order of team, followed by the students who have no team."""
        students, rows = self._competition.members.students(), []
        identities = Counter(likeness(each.identity) for each in students if each.identity)
        unknown = self._competition.teams.never_with_members()
        for team in [*self._teams, None]:
            grade = self.grade_of(team)
            its = [each for each in students if each.team_id == (team.id if team else None)]
            rows += [GradeRow(each, grade, identities[likeness(each.identity)] > 1) for each in its]
            if team and team.id in unknown:
                rows.append(GradeRow(None, grade))
        return rows

    def grade_of(self, team: Team | None) -> Grade:
        results = results_of(self._competition, team) if team else self._missed_milestones()
        statuses = {each.milestone.name: each.status for each in results}
        final = self._ranked.get(team.name) if team else None
        points: dict[Item, float | None] = dict.fromkeys(self.items)
        for item in self.items:
            if item.milestone:
                points[item] = self.rule.for_milestone(item.milestone, statuses[item.milestone])
            elif self.has_final:
                points[item] = self.rule.for_final(final, list(self._ranked.values()))
        return Grade(team, *self._status(team), results, final, points)

    def _status(self, team: Team | None) -> tuple[str, str]:
        if team is None:
            return "no team", ""
        if team.disqualified:
            return "disqualified", ""
        if row := self._ranked.get(team.name):
            notes = "a remote bot" * row.remote, row.out and f"put out: it {row.out}"
            return "ranked", "; ".join(filter(None, notes))
        if team.name in self._excluded:
            return "refused", f"in the final, it {self._excluded[team.name]}"
        if team.name in self._remote or self._competition.uploads.chosen(team):
            return "entered", ""
        if upload := self._latest.get(team.name):
            return ("refused", upload.submission.result) if upload.submission else ("entered", "")
        return "no upload", ""

    @cached_property
    def _latest(self) -> dict[str, Received]:
        return self._competition.uploads.latest()

    def _missed_milestones(self) -> list[MilestoneResult]:
        dates = [(m, date_of(self._competition, m)) for m in self._competition.file.milestones]
        return [
            MilestoneResult(
                each, date, "ahead" if time.time() <= date.timestamp() else "no version"
            )
            for each, date in dates
        ]
