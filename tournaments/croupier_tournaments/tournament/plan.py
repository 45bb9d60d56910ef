"""A tournament ready to be played: its file, read and checked, with its bots built."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from croupier.errors import InputError
from croupier.text import MAX_NAME, clean_name, not_one_of
from croupier_server.program import Program
from croupier_server.terms import Terms
from croupier_tournaments.bots.resolve import entry_program, wants_sandbox
from croupier_tournaments.config.tournament import FIRST_STAGE, MAX_BOTS, Schedule, TournamentFile
from croupier_tournaments.config.validation import load
from croupier_tournaments.schedule.stage import check_size


class StagePlan(NamedTuple):
    name: str
    schedule: Schedule
    top: int | None = None
    """How many come from the stage before."""


@dataclass(frozen=True)
class Plan:
    name: str
    terms: Terms
    programs: dict[str, Program]
    stages: list[StagePlan]
    seed: int | None = None


def load_plan(path: Path, db: str) -> Plan:
    """`db` is where registered bots are looked up."""
    file = load(TournamentFile, path)
    stages = [StagePlan(FIRST_STAGE, file), *(StagePlan(s.name, s, s.top) for s in file.stages)]
    try:
        if not file.all_registered:
            _check_field(stages, [bot.name for bot in file.bots], file.seats)  # before any build
        programs = _programs(file, path.absolute().parent, db)
        _check_field(stages, list(programs), file.seats)
        name = file.name or clean_name(path.stem[:MAX_NAME])
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return Plan(name, file.terms(), programs, stages, file.seed)


def _programs(file: TournamentFile, folder: Path, db: str) -> dict[str, Program]:
    programs = {}
    for number, entry in enumerate(file.bots, 1):
        try:
            programs[entry.name] = entry_program(entry, folder, file.sandbox, db)
        except InputError as error:
            raise InputError(f'bots[{number}] ("{entry.name}"): {error}') from None
    if file.all_registered:
        from croupier_tournaments.bots.programs import registered_programs
        from croupier_tournaments.store import Store

        named = {name.casefold() for name in programs}
        with Store.open(db) as store:
            for program in registered_programs(store, wants_sandbox(file.sandbox)):
                if program.name.casefold() not in named:
                    programs[program.name] = program
    return programs


def _check_field(stages: list[StagePlan], names: list[str], seats: int) -> None:
    if not seats <= len(names) <= MAX_BOTS:
        raise InputError(f"bots: there must be {seats} to {MAX_BOTS:,}, not {len(names):,}")
    challengers = set(stages[0].schedule.challengers or ())
    if unknown := sorted(challengers.difference(names)):
        raise InputError(f"challengers: {not_one_of(unknown[0], names)}")
    if len(names) - len(challengers) < seats - 1:
        raise InputError(f"challengers: a table needs {seats - 1} other bots for each")
    bots = len(names)
    for stage in stages:
        bots = min(bots, stage.top or bots)
        check_size(stage.schedule, bots, seats)
