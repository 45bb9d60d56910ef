"""What a season needs at each start: its settings, its two tournaments, and its baselines."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Row, insert, select, update

from croupier.errors import InputError, errors_in, option
from croupier_server.program import Program
from croupier_tournaments.bots.resolve import Resolver
from croupier_tournaments.competition.file import CompetitionFile
from croupier_tournaments.competition.in_force import (
    Chosen,
    for_finished_season,
    for_open_season,
    played_with,
)
from croupier_tournaments.competition.seasons import Winner, read_past_seasons, winners_of
from croupier_tournaments.competition.uploads import accepted_version
from croupier_tournaments.config.tournament import Schedule
from croupier_tournaments.store import Store, Tournament
from croupier_tournaments.store.schema.competition import competitions
from croupier_tournaments.store.schema.results import tournaments
from croupier_tournaments.store.tournaments import insert_tournament
from croupier_tournaments.submissions.build.building import built
from croupier_tournaments.submissions.build_command import BuildError
from croupier_tournaments.submissions.registry import Registry


class Setup(NamedTuple):
    """The current season, as the file and the database give it."""

    file: CompetitionFile
    chosen: Chosen
    ladder: Tournament
    final: Tournament
    final_schedule: Schedule


def resolve_baselines(
    store: Store, file: CompetitionFile, folder: Path, step: Callable[[str], None]
) -> dict[str, Program]:
    """Each baseline's program, by its name in the file. `step` is called before each baseline,
    since a build can take minutes."""
    bots, programs = Resolver(lambda: store, resuming=True), {}
    for number, each in enumerate(file.baselines, 1):
        step(f'preparing the baseline "{each.name}"')
        with errors_in(f'baselines[{number}] ("{each.name}")'):
            program = (
                _champion(store, file, each.champion) if each.champion else bots.entry(each, folder)
            )
            programs[each.name] = replace(program, name=each.public_name)
    return programs


def with_chosen_champions(
    store: Store,
    file: CompetitionFile,
    known: dict[str, Program],
    ready: Mapping[int, Program],
    note: Callable[[str], None],
) -> tuple[CompetitionFile, dict[str, Program]]:
    """Adds the programs of the champions that were chosen on the page, which are built unless they
    are `ready`. A champion whose build fails is left out, because the organiser cannot fix a team's
    bot. A failure of the machine is raised, so that it does not cost the ladder its champion."""
    programs = dict(known)
    for each in file.baselines:
        if each.champion and each.name not in known:
            try:
                program = ready.get(each.champion) or _champion(store, file, each.champion)
                programs[each.name] = replace(program, name=each.public_name)
            except BuildError as error:
                note(f'"{each.name}" does not play: {error}')
    playing = [each for each in file.baselines if each.name in programs]
    return file.model_copy(update={"baselines": playing}), programs


def champion_program(
    store: Store, file: CompetitionFile, winners: Sequence[Winner]
) -> Program | None:
    """The bot that won a final, in a team's sandbox. None if no uploaded bot won it."""
    if not (winners and (upload := accepted_version(store, winners[0].version))):
        return None
    bot = Registry(store).frozen(upload)
    return built(bot, True, file.uploads.build_seconds, house_bots=False).program


def _champion(store: Store, file: CompetitionFile, season: int) -> Program:
    past, row = read_past_seasons(store), _competition(store)
    if season <= len(past):
        winners = past[season - 1].winners
    elif season == len(past) + 1 and row and row.finished:
        winners = winners_of(store, store.tournament_by_id(row.final_id))
    else:
        raise InputError(f"season {season} has not finished, so it has no champion")
    if program := champion_program(store, file, winners):
        return program
    raise InputError(f"season {season} was not won by an uploaded bot")


def found_or_resume(store: Store, written: CompetitionFile, note: Callable[[str], None]) -> Setup:
    """Creates the competition in the store, or resumes it. The final's secret is drawn at creation,
    so that its commitment can be shown from the start."""
    row = _competition(store) or _found(store, written)
    if row.name != written.name:
        raise InputError(
            f'{store.where} holds the competition "{row.name}", and has room for no other. '
            f"Put that name back, or give another {option('db')}."
        )
    ladder, final = map(store.tournament_by_id, (row.ladder_id, row.final_id))
    if final.revealed and not row.frozen:
        raise InputError(f"the final's secret was revealed too early: give another {option('db')}")
    chosen = Chosen(**row.chosen or {}).still_holding(written)
    file = for_open_season(written, chosen, row.started)
    terms = file.terms()
    if (final.rules, final.clock) != (terms.rules, terms.clock):
        if row.finished:
            note("This season has finished, so the new rules or clock wait for the next.")
        elif row.frozen:
            raise InputError(
                "the rules and the clock cannot change after the deadline: put them back"
            )
        else:
            note("The rules or the clock have changed, so the ladder starts again.")
            ladder, final = _start_again(store, file, final)
    remembered = (row.finished and row.played_with) or played_with(file)
    with store.writing() as connection:
        # A finished season keeps the page's rules, in case an edit of the file is taken back.
        rules = {} if row.finished else {"chosen": chosen._asdict()}
        connection.execute(update(competitions).values(played_with=remembered, **rules))
    if row.finished:
        file = for_finished_season(file, final, remembered)
    schedule, luck = file.final_terms(next((stage.format for stage in store.stages(final)), None))
    if not row.finished:
        ladder = store.set_scoring(ladder, file.luck, file.rank_by)
        final = store.set_scoring(final, luck, file.rank_by)
    return Setup(file, chosen, ladder, final, schedule)


def _competition(store: Store) -> Row[Any] | None:
    with store.reading() as connection:
        return connection.execute(select(competitions)).first()


def _found(store: Store, file: CompetitionFile) -> Row[Any]:
    terms = file.terms()
    with store.writing() as connection:
        final, ladder = (
            insert_tournament(connection, f"{file.name} {part}", terms.rules, terms.clock)
            for part in ("final", "ladder")
        )
        values = {"name": file.name, "ladder_id": ladder.id, "final_id": final.id, "paused": False}
        connection.execute(insert(competitions).values(values))
        return connection.execute(select(competitions)).one()


def _start_again(
    store: Store, file: CompetitionFile, final: Tournament
) -> tuple[Tournament, Tournament]:
    """A new ladder, and the same final under the new rules and clock."""
    terms = file.terms()
    settings = {"rules": asdict(terms.rules), "clock": asdict(terms.clock), "seed": None}
    with store.writing() as connection:
        ladder = insert_tournament(connection, f"{file.name} ladder", terms.rules, terms.clock)
        connection.execute(update(competitions).values(ladder_id=ladder.id))
        its = tournaments.c.id == final.id
        connection.execute(update(tournaments).where(its).values(settings=settings))
    return ladder, replace(final, rules=terms.rules, clock=terms.clock)
