"""The organiser's rule that turns results into points."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import delete, insert, select

from croupier.errors import InputError
from croupier_tournaments.competition.journal import record
from croupier_tournaments.results.standings import Standing
from croupier_tournaments.store import Store
from croupier_tournaments.store.schema.competition import grade_rules

MAX_POINTS = 100
"""The most points for one milestone or the final. Moodle gives a new grade item this range."""


class Rule(NamedTuple):
    """A milestone or a final that is worth no points is not graded."""

    milestones: dict[str, float]
    """The points for a pass, by the milestone's name."""
    first: float = 0
    last: float = 0
    """The points for the last team of the final. `first` has the points for the best team."""
    benefit_of_doubt: bool = False
    """Whether a team is behind another only if their ranges of ranks do not overlap."""

    def for_milestone(self, name: str, status: str) -> float | None:
        """None while the result is open, or if the games could not decide it."""
        return {"pass": self.milestones[name], "fail": 0, "no version": 0}.get(status)

    def for_final(self, own: Standing | None, teams: Sequence[Standing]) -> float:
        """`teams` has every team with a rank, and no baseline."""
        if own is None:
            return 0
        if self.benefit_of_doubt:
            ahead = sum(each.worst_rank < own.best_rank for each in teams)
        else:
            ahead = sum(each.rank < own.rank for each in teams)
        return round(self.first - (self.first - self.last) * ahead / max(len(teams) - 1, 1), 2)


def points_in(written: str) -> float:
    """Parses a number of points that a person typed. An empty text means 0."""
    try:
        points = round(float(written.strip() or 0), 2)
    except ValueError:
        points = -1
    if not 0 <= points <= MAX_POINTS:
        raise InputError(f'Points are a number from 0 to {MAX_POINTS}, not "{written[:20]}".')
    return abs(points)


def load_rule(store: Store) -> Rule:
    with store.reading() as connection:
        return Rule(**connection.scalar(select(grade_rules.c.rule)) or {"milestones": {}})


def save_rule(store: Store, rule: Rule) -> None:
    if rule.last > rule.first:
        raise InputError("The last team of the final cannot get more points than the first.")
    rule = rule._replace(milestones={name: p for name, p in rule.milestones.items() if p})
    parts = [f'{points:g} for "{name}"' for name, points in rule.milestones.items()]
    if rule.first:
        doubt = ", with the benefit of the doubt" * rule.benefit_of_doubt
        parts.append(f"{rule.first:g} down to {rule.last:g} for the final{doubt}")
    with store.writing() as connection:
        if connection.scalar(select(grade_rules.c.rule)) != rule._asdict():
            connection.execute(delete(grade_rules))
            connection.execute(insert(grade_rules).values(rule=rule._asdict()))
            record(connection, f"Set the points: {', '.join(parts) or 'none'}")
