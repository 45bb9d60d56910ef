"""All of an author's versions in one round-robin, which grows by the tables of each new one."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from croupier.errors import InputError, option
from croupier.text import MAX_NAME
from croupier_server.program import Program
from croupier_server.terms import Terms
from croupier_tournaments.bots.resolve import Resolver, registered_name
from croupier_tournaments.bots.snapshots import own_bot, snapshots_of
from croupier_tournaments.bots.source import located
from croupier_tournaments.config.bot import BotSection
from croupier_tournaments.config.tournament import FIRST_STAGE, Schedule
from croupier_tournaments.schedule.stage import check_size
from croupier_tournaments.store import Store
from croupier_tournaments.submissions.submission import Submission
from croupier_tournaments.submissions.unpack.content import player_of
from croupier_tournaments.tournament.plan import Plan, StagePlan

WORKING_COPY = "@now"
"""The name of the author's folder in a league. No snapshot's label can have an @."""
_ENDING = "@league"


def league_plan(
    bot: str,
    against: Sequence[str],
    terms: Terms,
    deals: int,
    store: Store,
    sandbox: str | None = None,
    seed: int | None = None,
) -> Plan:
    """`bot` is a name or a folder. A folder plays too, if it differs from all its snapshots.

    Spare seats go to copies of the opponents or, without any, of the versions, oldest first.
    """
    resolver, snapshots = Resolver(lambda: store, sandbox, resuming=True), _snapshots(bot, store)
    first_labels = {player_of(each.digest): each for each in reversed(snapshots)}
    entries = [
        BotSection(name=each.snapshot or "", registered=f"{each.name}@{each.snapshot}")
        for each in reversed(first_labels.values())
    ]
    programs = [resolver.entry(entry, Path()) for entry in entries]
    path = located(Path(), bot)
    if path.exists() and player_of(own_bot(path).digest) not in first_labels:
        programs.append(replace(resolver.named(bot), name=WORKING_COPY))
    opponents = list(map(resolver.named, against))
    if (bots := len(programs + opponents)) == 1:
        raise InputError(
            f"{programs[0].name} is the only version, so there is nothing to rate it against: "
            f"change the bot, or add an opponent with {option('against')}"
        )
    copies = islice(cycle(opponents or programs), max(0, terms.rules.seats - bots))
    field = _by_name([*programs, *opponents, *copies])
    check_size(schedule := Schedule(deals=deals), len(field), terms.rules.seats)
    title = snapshots[0].name[: MAX_NAME - len(_ENDING)] + _ENDING
    return Plan(title, terms, field, [StagePlan(FIRST_STAGE, schedule)], seed)


def latest_of(bot: str, store: Store) -> str:
    """How a command line names the bot as it is now: by its folder, or by its last snapshot."""
    last = _snapshots(bot, store)[-1]
    return bot if located(Path(), bot).exists() else f"{last.name}@{last.snapshot}"


def _snapshots(bot: str, store: Store) -> list[Submission]:
    if not (snapshots := snapshots_of(store, name := registered_name(bot))):
        raise InputError(f'"{name}" has no snapshot in {store.where}: croupier snapshot takes one')
    return snapshots


def _by_name(programs: list[Program]) -> dict[str, Program]:
    field: dict[str, Program] = {}
    for program in programs:
        name, copies = program.name, 1
        while name.casefold() in map(str.casefold, field):
            name = f"{program.name[: MAX_NAME - 7]} ({(copies := copies + 1)})"
        field[name] = replace(program, name=name)
    return field
