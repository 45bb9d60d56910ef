"""The programs that play for the teams and for the house."""

from collections.abc import Iterable
from typing import NamedTuple

from croupier.errors import InputError
from croupier_server.program import Program, house_program
from croupier_tournaments.competition.accounts.teams import HOUSE_MARK
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.remote_bots import RemoteBots
from croupier_tournaments.submissions.build.building import built
from croupier_tournaments.submissions.registry import Registry
from croupier_tournaments.submissions.submission import Submission


class Field(NamedTuple):
    programs: dict[str, Program]
    """Each team's remote bot, or its playing version in a sandbox, disqualified or not."""
    barred: set[str]
    problems: list[str]
    """A message for each team whose version had to be built again, and could not be."""


def field_of(competition: Competition, part: str) -> Field:
    """The teams' programs for `part`, which is "ladder" or "final"."""
    barred = {team.name for team in competition.teams.all() if team.disqualified}
    field = Field(RemoteBots(competition).seated(part), barred, [])
    for name, submission in competition.uploads.playing().items():
        try:
            if name not in field.programs:
                field.programs[name] = program_of(competition, submission)
        except InputError as error:
            if name not in field.barred:
                field.problems.append(f'"{name}" can no longer be built: {error}')
    return field


def program_of(competition: Competition, submission: Submission) -> Program:
    """The submission's sandboxed program, which is built again if the cache has lost it."""
    seconds = competition.file.uploads.build_seconds
    return built(
        Registry(competition.store).frozen(submission), True, seconds, house_bots=False
    ).program


def baseline_programs(competition: Competition, part: str) -> dict[str, Program]:
    """The baselines that play in `part`, which is "ladder" or "final", by public name."""
    playing = [each for each in competition.file.baselines if getattr(each, part)]
    return {each.public_name: competition.baselines[each.name] for each in playing}


def house_programs(bots: Iterable[str]) -> dict[str, Program]:
    return {(name := f"{bot} {HOUSE_MARK}"): house_program(name, bot) for bot in bots}
