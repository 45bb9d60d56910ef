"""The final: the frozen versions play a tournament, with dice from the committed secret."""

from croupier.errors import CroupierError
from croupier_server.program import HOUSE_BOTS
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.field import baseline_programs, field_of, house_programs
from croupier_tournaments.config.tournament import MAX_BOTS, Schedule, Scoring
from croupier_tournaments.runner.pool import Pool
from croupier_tournaments.runner.remote_pool import RemotePool
from croupier_tournaments.tournament.observer import Observer
from croupier_tournaments.tournament.plan import Plan, StagePlan
from croupier_tournaments.tournament.run import run

STAGE = "final"


def play_final(
    competition: Competition, pool: Pool, observer: Observer, remote: RemotePool | None = None
) -> None:
    """Plays whatever is still to play. House bots are entered only to fill a table. `remote` plays
    the tables of the remote bots, if any are in the final."""
    store, file, final = competition.store, competition.file, competition.final
    field = field_of(competition, "final")
    if field.problems:
        raise CroupierError(f"the final waits, since {field.problems[0]}")
    if (newest := store.find_tournament(final.name)) is None or newest.id != final.id:
        raise CroupierError(f'another tournament has taken the name "{final.name}"')
    scoring = Scoring(luck=final.luck, rank_by=final.rank_by)
    entered, failed = field.programs | baseline_programs(competition, "final"), None
    while failed != (failed := _failed(competition)):  # a bot that fails may leave a seat empty
        empty_seats = file.seats - len(entered.keys() - field.barred - failed)
        house = list(dict.fromkeys([*file.ladder.house_bots, *HOUSE_BOTS]))
        programs = entered | house_programs(house[: max(0, empty_seats)])
        store.enter(final, {name: program.version for name, program in programs.items()})
        competition.apply_disqualifications()
        stages = [StagePlan(STAGE, _with_room_for_baselines(competition))]
        plan = Plan(final.name, file.terms(), programs, stages, scoring=scoring)
        run(plan, store, pool, observer, endpoint=remote)


def _with_room_for_baselines(competition: Competition) -> Schedule:
    """Adds a place to the schedule for each baseline. The file's `places` are meant for teams, and
    a baseline may rank ahead of any team."""
    schedule = competition.final_schedule
    if schedule.format != "adaptive" or schedule.places == "all":
        return schedule
    places = schedule.places_among(MAX_BOTS) + len(baseline_programs(competition, "final"))
    return schedule.model_copy(update={"places": places})


def _failed(competition: Competition) -> set[str]:
    entries = competition.store.entries(competition.final)
    return {entry.name for entry in entries if entry.current and (entry.no_start or entry.out)}
