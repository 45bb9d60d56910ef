"""The final: the frozen versions play a tournament under the secret that was committed to."""

from croupier.errors import CroupierError
from croupier_server.program import HOUSE_BOTS
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.field import baseline_programs, field_of, house_programs
from croupier_tournaments.runner.pool import Pool
from croupier_tournaments.tournament.plan import Plan, StagePlan
from croupier_tournaments.tournament.run import Observer, run

STAGE = "final"


def play_final(competition: Competition, pool: Pool, observer: Observer) -> None:
    """Plays whatever is still to play. House bots sit in only to fill a table."""
    store, file, final = competition.store, competition.file, competition.final
    field = field_of(competition)
    if field.problems:
        raise CroupierError(f"the final waits, since {field.problems[0]}")
    if (newest := store.find_tournament(final.name)) is None or newest.id != final.id:
        raise CroupierError(f'another tournament has taken the name "{final.name}"')
    failed = {entry.name for entry in store.entries(final) if entry.no_start}
    programs = field.programs | baseline_programs(competition, "final")
    empty_seats = file.seats - len(programs.keys() - field.barred - failed)
    stand_ins = list(dict.fromkeys([*file.ladder.house_bots, *HOUSE_BOTS]))[: max(0, empty_seats)]
    programs |= house_programs(stand_ins)
    store.enter(final, {name: program.version for name, program in programs.items()})
    competition.apply_disqualifications()
    plan = Plan(final.name, file.terms(), programs, [StagePlan(STAGE, file.final)])
    run(plan, store, pool, observer)
