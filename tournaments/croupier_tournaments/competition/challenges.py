"""Challenges: short, unrated bouts that a team asks for, against the rivals of its choice."""

import time
from collections.abc import Sequence

from sqlalchemy import Connection, insert, select

from croupier.errors import InputError
from croupier_server.program import Program
from croupier_tournaments.competition.accounts.teams import Team
from croupier_tournaments.competition.bouts import Rival
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.errors import NotAllowedError
from croupier_tournaments.competition.field import house_programs
from croupier_tournaments.competition.jobs import enqueue
from croupier_tournaments.competition.remote_bots import RemoteBots
from croupier_tournaments.competition.uploads import DAY, Received, require_fewer
from croupier_tournaments.store.schema.competition import bouts, uploads
from croupier_tournaments.store.tournaments import new_id

KIND = "challenge"
"""The kind of the background job that plays a challenge."""
_WITH_UPLOADS = bouts.join(uploads, bouts.c.upload_id == uploads.c.id)


def resident_rivals(competition: Competition) -> dict[str, Program]:
    """The baselines and the ladder's house bots, by their public names."""
    baselines = {program.name: program for program in competition.baselines.values()}
    return baselines | house_programs(competition.file.ladder.house_bots)


def rivals_of(competition: Competition, team: Team) -> dict[str, Rival]:
    """Whom the team may challenge, by name: the other teams first. Teams that are represented by a
    remote bot are left out, because a remote bot plays no bouts and the upload that it displaced is
    not public."""
    left_out = {each.name for each in competition.teams.all() if each.disqualified}
    left_out |= {team.name, *RemoteBots(competition).seated("ladder")}
    playing = sorted(competition.uploads.chosen(), key=lambda upload: upload.team.casefold())
    teams = [Rival(upload.team, upload.id) for upload in playing if upload.team not in left_out]
    return {rival.name: rival for rival in (*teams, *map(Rival, resident_rivals(competition)))}


def versions_of(competition: Competition, team: Team) -> dict[int, Received]:
    """The team's uploads that have passed this season's check, by id and newest first."""
    accepted = [each for each in competition.uploads.of(team) if each.status == "accepted"]
    return {each.id: each for each in accepted if not competition.past_season_of(each.id)}


def obstacle(competition: Competition, team: Team) -> str:
    """Why the team can make no challenge now, whatever its quota, or "" if it can."""
    if not competition.file.challenges.per_day:
        return "This competition has no challenges."
    if team.disqualified:
        return "This team is disqualified."
    if competition.frozen:
        return "Challenges closed when this season's final began."
    return ""


def left_today(competition: Competition, team: Team) -> int:
    with competition.store.reading() as connection:
        return max(0, competition.file.challenges.per_day - len(_lately(connection, team)))


def challenge(
    competition: Competition, team: Team, upload_id: int, names: Sequence[str], form: str
) -> None:
    """Queues a challenge against the versions that play for the named rivals now. `names` has a
    rival for each other seat, and may repeat a rival. A form that is sent twice counts once."""
    file, its = competition.file, uploads.c.team_id == team.id
    sent = select(bouts.c.id).select_from(_WITH_UPLOADS).where(its, bouts.c.form == form)
    with competition.lock:
        with competition.store.reading() as connection:
            if connection.scalar(sent):
                return
        if reason := obstacle(competition, team):
            raise NotAllowedError(reason)
        if upload_id not in versions_of(competition, team):
            raise InputError("Choose one of your team's versions that was accepted.")
        rivals = rivals_of(competition, team)
        if len(names) != file.seats - 1 or not rivals.keys() >= set(names):
            raise InputError("That rival cannot be challenged now. Choose one from the list.")
        row = {"upload_id": upload_id, "deals": file.challenges.deals, "form": form}
        more = {"rivals": [rivals[name] for name in names], "time": time.time()}
        with competition.store.writing() as connection:
            _require_quota(connection, team, file.challenges.per_day)
            enqueue(connection, KIND, new_id(connection.execute(insert(bouts), row | more)))


def _lately(connection: Connection, team: Team) -> list[float]:
    """The times of the team's challenges in the last 24 hours."""
    query = select(bouts.c.time).select_from(_WITH_UPLOADS).where(uploads.c.team_id == team.id)
    return list(connection.scalars(query.where(bouts.c.time > time.time() - DAY)))


def _require_quota(connection: Connection, team: Team, most: int) -> None:
    require_fewer(_lately(connection, team), most, DAY, "challenges in 24 hours")
    unplayed = uploads.c.team_id == team.id, bouts.c.time.is_not(None), bouts.c.score.is_(None)
    if connection.scalar(select(bouts.c.id).select_from(_WITH_UPLOADS).where(*unplayed)):
        raise NotAllowedError("A team has one challenge at a time. Wait for the result of yours.")
