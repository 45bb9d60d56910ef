"""The programs that play for the teams and for the house."""

from collections.abc import Iterable
from typing import NamedTuple

from croupier.errors import InputError
from croupier_server.program import Program, house_program
from croupier_tournaments.competition.accounts.teams import HOUSE_MARK
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.submissions.build.building import built
from croupier_tournaments.submissions.registry import Registry


class Field(NamedTuple):
    programs: dict[str, Program]
    """Each team's latest good version, in its sandbox. The disqualified are listed too."""
    barred: set[str]
    problems: list[str]
    """For each team whose version had to be built again, and could not be."""


def field_of(competition: Competition) -> Field:
    registry, seconds = Registry(competition.store), competition.file.uploads.build_seconds
    field = Field({}, {team.name for team in competition.teams.all() if team.disqualified}, [])
    for name, submission in competition.uploads.playing().items():
        try:
            field.programs[name] = built(registry.frozen(submission), True, seconds).program
        except InputError as error:
            if name not in field.barred:
                field.problems.append(f'"{name}" can no longer be built: {error}')
    return field


def house_programs(bots: Iterable[str]) -> dict[str, Program]:
    return {(name := f"{bot} {HOUSE_MARK}"): house_program(name, bot) for bot in bots}
