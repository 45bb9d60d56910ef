"""Milestones: at a date, each team's playing version is frozen and meets the baselines."""

import json
import time
from collections.abc import Sequence
from datetime import datetime
from math import prod
from typing import NamedTuple

from croupier_tournaments.competition.accounts.teams import Team
from croupier_tournaments.competition.bouts import Bout
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.file import Milestone
from croupier_tournaments.competition.times import placed


class Outcome(NamedTuple):
    """One team's, at one milestone."""

    milestone: Milestone
    date: datetime
    status: str
    """One of "ahead", "waiting", "no version", "pass" or "fail"."""
    bouts: Sequence[Bout] = ()
    certainty: float | None = None
    """The chance that endless games would give the same pass or fail."""


def date_of(competition: Competition, milestone: Milestone) -> datetime:
    return placed(milestone.date, competition.file.zone)


def key_of(competition: Competition, milestone: Milestone) -> str:
    """With another key it is played again. A new pass mark only judges the same games anew."""
    at = date_of(competition, milestone).timestamp()
    return json.dumps([milestone.name, at, sorted(set(milestone.baselines)), milestone.deals])


def freeze(competition: Competition, milestone: Milestone) -> bool:
    """Queues its bouts once, when its date has passed and all uploads from before are built."""
    at, key = date_of(competition, milestone).timestamp(), key_of(competition, milestone)
    if time.time() <= at or any(each.time <= at for each in competition.uploads.waiting()):
        return False
    if not competition.bouts.of_milestone(key):
        versions, baselines = competition.uploads.chosen(at=at), dict.fromkeys(milestone.baselines)
        pairs = ((each.id, name) for each in versions for name in baselines)
        competition.bouts.add(key, milestone.deals, pairs)
    return True


def outcomes(competition: Competition, team: Team) -> list[Outcome]:
    """In the file's order."""
    every, found = competition.bouts.of(team), []
    for milestone in competition.file.milestones:
        date, key = date_of(competition, milestone), key_of(competition, milestone)
        bouts = [bout for bout in every if bout.milestone == key]
        scores = [bout.score for bout in bouts if bout.score]
        if bouts and len(scores) == len(bouts):
            passed = all(score.share >= milestone.pass_mark for score in scores)
            chance = prod(score.chance_above(milestone.pass_mark) for score in scores)
            status, certainty = ("pass", chance) if passed else ("fail", 1 - chance)
            found.append(Outcome(milestone, date, status, bouts, certainty))
        else:
            status = "waiting" if bouts else _unplayed(competition, team, date.timestamp())
            found.append(Outcome(milestone, date, status, bouts))
    return found


def _unplayed(competition: Competition, team: Team, at: float) -> str:
    if time.time() <= at:
        return "ahead"
    queued = any(e.team_id == team.id and e.time <= at for e in competition.uploads.waiting())
    return "waiting" if queued or competition.uploads.chosen(team, at) else "no version"
