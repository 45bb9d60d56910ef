"""What a competition needs at each start: its two tournaments, and its baselines."""

from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

from sqlalchemy import insert, select, update

from croupier.errors import InputError, option
from croupier_server.program import Program
from croupier_tournaments.bots.resolve import Resolver
from croupier_tournaments.competition.file import CompetitionFile
from croupier_tournaments.config.tournament import Schedule
from croupier_tournaments.store import Store, Tournament
from croupier_tournaments.store.schema.competition import competitions
from croupier_tournaments.store.schema.results import tournaments


def resolve_baselines(store: Store, file: CompetitionFile, folder: Path) -> dict[str, Program]:
    """By the name in the file."""
    bots, programs = Resolver(lambda: store, resuming=True), {}
    for number, each in enumerate(file.baselines, 1):
        try:
            programs[each.name] = replace(bots.entry(each, folder), name=each.public_name)
        except InputError as error:
            raise InputError(f'baselines[{number}] ("{each.name}"): {error}') from None
    return programs


def found_or_resume(
    store: Store, file: CompetitionFile, note: Callable[[str], None]
) -> tuple[Tournament, Tournament, Schedule]:
    """The ladder, the final and the final's schedule. The final's secret is drawn now, so that
    its commitment can be shown."""
    ladder, final = _tournaments(store, file, note)
    schedule, luck = file.final_terms(next((stage.format for stage in store.stages(final)), None))
    ladder = store.set_scoring(ladder, file.luck, file.rank_by)
    return ladder, store.set_scoring(final, luck, file.rank_by), schedule


def _tournaments(
    store: Store, file: CompetitionFile, note: Callable[[str], None]
) -> tuple[Tournament, Tournament]:
    terms = file.terms()

    def create(part: str) -> Tournament:
        return store.create_tournament(f"{file.name} {part}", terms.rules, terms.clock)

    with store.reading() as connection:
        row = connection.execute(select(competitions)).first()
    if row is None:
        final, ladder = create("final"), create("ladder")
        values = {"name": file.name, "ladder_id": ladder.id, "final_id": final.id, "paused": False}
        with store.writing() as connection:
            connection.execute(insert(competitions).values(values))
        return ladder, final
    if row.name != file.name:
        raise InputError(
            f'{store.where} holds the competition "{row.name}", and has room for no other. '
            f"Put that name back, or give another {option('db')}."
        )
    by_id = {tournament.id: tournament for tournament in store.tournaments()}
    ladder, final = by_id[row.ladder_id], by_id[row.final_id]
    if final.revealed and not row.frozen:
        raise InputError(f"the final's secret was revealed too early: give another {option('db')}")
    if (final.rules, final.clock) == (terms.rules, terms.clock):
        return ladder, final
    if row.frozen:
        raise InputError("the rules and the clock cannot change after the deadline: put them back")
    note("The rules or the clock have changed, so the ladder starts again.")
    ladder = create("ladder")
    settings = {"rules": asdict(terms.rules), "clock": asdict(terms.clock), "seed": None}
    with store.writing() as connection:
        connection.execute(update(competitions).values(ladder_id=ladder.id))
        its = tournaments.c.id == final.id
        connection.execute(update(tournaments).where(its).values(settings=settings))
    return ladder, replace(final, rules=terms.rules, clock=terms.clock)
