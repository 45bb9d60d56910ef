"""A tournament ready to be played: its settings, checked, with its bots built."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from croupier.dice import keyed
from croupier.errors import InputError, errors_in
from croupier.text import MAX_NAME, clean_name, not_one_of
from croupier.toml import read_toml
from croupier_server.program import Program
from croupier_server.terms import Terms
from croupier_tournaments.bots.resolve import Resolver, StoreIfAny
from croupier_tournaments.config.tournament import (
    FIRST_STAGE,
    MAX_BOTS,
    Schedule,
    Scoring,
    TournamentFile,
)
from croupier_tournaments.config.validation import validated
from croupier_tournaments.schedule.formats import stage_tables, tables_class
from croupier_tournaments.schedule.stage import Heat, StageTables, check_size


class StagePlan(NamedTuple):
    name: str
    schedule: Schedule
    top: int | None = None
    """How many of the best bots come from the stage before."""

    def tables(
        self, names: Sequence[str], seats: int, secret: bytes, heats: list[Heat]
    ) -> StageTables:
        return stage_tables(self.schedule, names, seats, keyed(secret, f"draw\n{self.name}"), heats)


@dataclass(frozen=True)
class Plan:
    name: str
    terms: Terms
    programs: dict[str, Program]
    stages: list[StagePlan]
    seed: int | None = None
    scoring: Scoring = field(default_factory=Scoring)

    @property
    def repeatable(self) -> bool:
        """Whether every run of the plan must play the same games."""
        return self.seed is not None and not any(bot.remote for bot in self.programs.values())

    def redraws(self, schedule: Schedule) -> bool:
        """Whether a stage's heats are drawn anew when a bot is put out. A stage with a budget is
        repeatable without that, since it finishes the heat in any case."""
        return self.repeatable and not tables_class(schedule).has_budget


def load_plan(path: Path, store: StoreIfAny) -> Plan:
    return plan_from_settings(read_toml(path), path.absolute().parent, store, str(path), path.stem)


def plan_from_settings(
    settings: Mapping[str, Any],
    folder: Path,
    store: StoreIfAny,
    source: str = "settings",
    default_name: str = "tournament",
) -> Plan:
    """`settings` has a tournament file's keys, and its paths start from `folder`. Registered bots
    are looked up in `store`. Errors begin with `source`."""
    file = validated(TournamentFile, settings, source)
    stages = [StagePlan(FIRST_STAGE, file), *(StagePlan(s.name, s, s.top) for s in file.stages)]
    for at, (name, schedule, top) in enumerate(stages[:-1]):
        if schedule.format == "adaptive" and not schedule.places:  # those who go on matter
            places = {"places": stages[at + 1].top}
            stages[at] = StagePlan(name, schedule.model_copy(update=places), top)
    with errors_in(source):
        if not file.all_registered:
            _check_field(stages, [bot.name for bot in file.bots], file.seats)  # before any build
        programs = _programs(file, folder, Resolver(store, file.sandbox, resuming=True))
        _check_field(stages, list(programs), file.seats)
        name = file.name or clean_name(default_name[:MAX_NAME])
    return Plan(name, file.terms(), programs, stages, file.seed, file)


def _programs(file: TournamentFile, folder: Path, resolver: Resolver) -> dict[str, Program]:
    programs = {}
    for number, entry in enumerate(file.bots, 1):
        with errors_in(f'bots[{number}] ("{entry.name}")'):
            programs[entry.name] = resolver.entry(entry, folder)
    named = {name.casefold() for name in programs}
    registered = resolver.all_registered() if file.all_registered else []
    return programs | {bot.name: bot for bot in registered if bot.name.casefold() not in named}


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
