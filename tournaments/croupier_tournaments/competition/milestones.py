"""Milestones: at a date, each team's playing version is frozen and meets the baselines."""

import json
import time
from collections.abc import Sequence
from datetime import datetime
from math import prod
from typing import NamedTuple

from croupier.dice import keyed
from croupier_tournaments.competition.accounts.teams import Team
from croupier_tournaments.competition.bouts import Bout, Score
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.file import Milestone
from croupier_tournaments.competition.times import placed
from croupier_tournaments.results.yardstick import NO_VERDICT


class MilestoneResult(NamedTuple):
    """How one team did at one milestone."""

    milestone: Milestone
    date: datetime
    status: str
    """One of "ahead", "waiting", "no version", "no verdict", "cannot tell", "pass" or "fail"."""
    bouts: Sequence[Bout] = ()
    certainty: float | None = None
    """The chance that the pass or fail would be the same after unlimited games."""
    reason: str = ""
    """Why the status is "no verdict" or "cannot tell", or why a bot failed without a score."""


def date_of(competition: Competition, milestone: Milestone) -> datetime:
    return placed(milestone.date, competition.file.zone)


def key_of(competition: Competition, milestone: Milestone) -> str:
    """A milestone whose key changes is played again. The key leaves out the pass mark, so a new
    pass mark is applied to the games already played."""
    at = date_of(competition, milestone).timestamp()
    return json.dumps([milestone.name, at, sorted(set(milestone.baselines)), milestone.deals])


def seed_of(competition: Competition, bout: Bout) -> int | None:
    """A milestone's seed is the same for every team, and as secret as the final's dice. Other bouts
    have no seed. With a seed the dice do not depend on the bots' versions."""
    if not bout.milestone:
        return None
    key = keyed(competition.final.secret, f"milestone\n{bout.milestone}\n{bout.baseline}")
    return int.from_bytes(key[:8], signed=True)


def dice_hidden(competition: Competition, bout: Bout) -> bool:
    """Whether the bout's dice may still be played, by its own team or by any other."""
    if not bout.milestone:
        return bout.score is None
    return not _results_stand(competition.bouts.of_milestone(bout.milestone))


def _results_stand(bouts: list[Bout]) -> bool:
    return all(bout.score and not bout.score.opponent_failure for bout in bouts)


def freeze(competition: Competition, milestone: Milestone) -> bool:
    """Queues the milestone's bouts, once its date has passed and all earlier uploads are built.

    Call it after each start of the host, until it returns True.
    """
    at, key = date_of(competition, milestone).timestamp(), key_of(competition, milestone)
    if time.time() <= at or any(each.time <= at for each in competition.uploads.waiting()):
        return False
    if bouts := competition.bouts.of_milestone(key):
        for name in dict.fromkeys(milestone.baselines):
            _reopen(competition, milestone, name, [b for b in bouts if b.baseline == name])
    else:
        versions, baselines = competition.uploads.chosen(at=at), dict.fromkeys(milestone.baselines)
        pairs = ((each.id, name) for each in versions for name in baselines)
        competition.bouts.add(key, milestone.deals, pairs)
    return True


def _reopen(competition: Competition, milestone: Milestone, name: str, bouts: list[Bout]) -> None:
    """Once every team has a result against a baseline, the results stand.

    Until then, a bout in which the baseline failed is played again. If the baseline has been
    edited, all bouts against it are played again, since all teams must meet the same version.
    """
    if _results_stand(bouts) or name not in competition.baselines:
        return
    version = competition.baselines[name].version
    if again := [
        bout
        for bout in bouts
        if bout.score and (bout.score.opponent_failure or bout.score.opponent_version != version)
    ]:
        why = f'Queued "{milestone.name}" again for {len(again)} of {len(bouts)} teams'
        competition.bouts.reopen(again, f'{why}, so that all meet "{name}" at version {version}')


def results_of(competition: Competition, team: Team) -> list[MilestoneResult]:
    """The team's result at each milestone, in the file's order."""
    every, found = competition.bouts.of(team), []
    for milestone in competition.file.milestones:
        date, key = date_of(competition, milestone), key_of(competition, milestone)
        bouts = [bout for bout in every if bout.milestone == key]
        scores = {str(bout.baseline): bout.score for bout in bouts if bout.score}
        if bouts and len(scores) == len(bouts):
            status, certainty, reason = _judged(scores, milestone.pass_mark)
            found.append(MilestoneResult(milestone, date, status, bouts, certainty, reason))
        else:
            status = "waiting" if bouts else _unplayed(competition, team, date.timestamp())
            found.append(MilestoneResult(milestone, date, status, bouts))
    return found


def _judged(scores: dict[str, Score], mark: float) -> tuple[str, float | None, str]:
    """A result's status, certainty and reason, from the scores by baseline."""
    if failures := [each.opponent_failure for each in scores.values() if each.opponent_failure]:
        return NO_VERDICT, None, "; ".join(failures)
    unclear = {
        name: f'time ran out after {each.deals:,} of the deals against "{name}"'
        for name, each in scores.items()
        if each.cut_short and each.verdict(mark) == "cannot tell"
    }
    chance = prod(each.chance_above(mark) for each in scores.values())
    if any(each.share < mark for name, each in scores.items() if name not in unclear):
        problems = dict.fromkeys(each.problem.partition("\n")[0] for each in scores.values())
        return "fail", 1 - chance, " ".join(filter(None, problems))
    return ("cannot tell", None, "; ".join(unclear.values())) if unclear else ("pass", chance, "")


def _unplayed(competition: Competition, team: Team, at: float) -> str:
    if time.time() <= at:
        return "ahead"
    queued = any(e.team_id == team.id and e.time <= at for e in competition.uploads.waiting())
    return "waiting" if queued or competition.uploads.chosen(team, at) else "no version"
