"""The bots that are compared in the search for copies."""

import hashlib
from functools import partial

from croupier_server.program import HOUSE_BOTS, Program, house_program
from croupier_tournaments.competition.accounts.teams import HOUSE_MARK
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.copies.code import Files, house_files
from croupier_tournaments.competition.copies.traits import Subject
from croupier_tournaments.competition.field import program_of
from croupier_tournaments.kits.files import kit_files
from croupier_tournaments.submissions.registry import Registry
from croupier_tournaments.submissions.unpack.content import Content


def team_bots(competition: Competition) -> list[Subject]:
    """Each team's playing version."""

    def files_of(digest: str) -> Files:
        return Content.unpacked(Registry(competition.store).archive(digest)).files

    playing, found = competition.uploads.playing(), []
    for team in competition.teams.all():
        if (bot := playing.get(team.name)) and bot.digest:
            files, program = partial(files_of, bot.digest), partial(program_of, competition, bot)
            found.append(Subject(team.name, bot.digest, bot.language, files, program, team.id))
    return found


def our_bots() -> list[Subject]:
    """The house bots, and last the starter kit. Every language's kit starts with the same
    strategy, so Python's stands for them all."""
    source = kit_files("python", "kit")["bot.py"]
    version, command = hashlib.sha256(source).hexdigest(), ("python", "-P", "-c", source.decode())
    kit = Subject("kit", version, "python", dict, partial(Program, "kit", version, command))
    return [*map(_house, HOUSE_BOTS), kit]


def _house(bot: str) -> Subject:
    program = house_program(f"{bot} {HOUSE_MARK}", bot)
    files = partial(house_files, bot)
    return Subject(program.name, program.version, "python", files, lambda: program)
