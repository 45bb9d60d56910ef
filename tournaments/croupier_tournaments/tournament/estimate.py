"""How many games a run would play, and about how long they would take. Nothing is stored."""

from collections import Counter
from collections.abc import Container, Mapping
from statistics import fmean
from typing import NamedTuple

from croupier.dice import keyed, new_secret
from croupier_server import blocking
from croupier_server.program import Program
from croupier_server.referee.referee import Referee
from croupier_server.referee.self_play import Speed, speed
from croupier_server.terms import Terms
from croupier_tournaments.runner.dispatch import Dispatcher
from croupier_tournaments.runner.pool import Pool, cores
from croupier_tournaments.schedule.stage import StageTables, table_count
from croupier_tournaments.schedule.tables import Table
from croupier_tournaments.store import Entry, Store, Tournament
from croupier_tournaments.sums.spans import Spans
from croupier_tournaments.tournament import resume
from croupier_tournaments.tournament.conditions import changed_entries
from croupier_tournaments.tournament.plan import Plan

_SAMPLED_PROGRAMS = 4
_WORKER_START_SECONDS = 1.0


class Estimate(NamedTuple):
    games: int
    to_play: int
    seconds: float


def estimate(plan: Plan, store: Store | None, pool: Pool) -> Estimate:
    """Times a few of the bots in games against themselves."""
    tournament = resume.to_resume(store, plan) if store else None
    seats, first, names = plan.terms.rules.seats, plan.stages[0], sorted(plan.programs)
    played: Mapping[Table, Spans] = {}
    heats, versions = [], {name: program.version for name, program in plan.programs.items()}
    if store and tournament:
        pardoned = dict(changed_entries(store, tournament, plan.programs, plan.terms))
        barred = {
            entry.name
            for entry in store.entries(tournament)
            if entry.disqualified
            or (entry.out and versions.get(entry.name) == entry.version and entry not in pardoned)
        }
        names = [name for name in names if name not in barred]
        played = _still_valid(store, tournament, first.name, versions, pardoned)
        heats = [h for s in store.stages(tournament) if s.name == first.name for h in s.heats]
    key = keyed(tournament.secret if tournament else new_secret(plan.seed), f"draw\n{first.name}")
    draw = StageTables(first.schedule, names, seats, key, len(names), heats)
    draw.top_up()
    done, games = draw.games(played)
    to_play, bots = games - done, len(names)
    for stage in plan.stages[1:]:
        bots = min(bots, stage.top or bots)
        more = (
            table_count(stage.schedule, bots, seats) * stage.schedule.deals_a_table(seats) * seats
        )
        stored = (
            store.played(tournament, stage.name) if store and tournament and not to_play else {}
        )
        games += more
        to_play += max(0, more - seats * sum(len(span) for had in stored.values() for span in had))
    if not to_play:
        return Estimate(games, 0, 0.0)
    return Estimate(games, to_play, _seconds(plan, pool, draw, played, to_play))


def _still_valid(
    store: Store,
    tournament: Tournament,
    stage: str,
    versions: Mapping[str, str],
    pardoned: Container[Entry],
) -> dict[Table, Spans]:
    return {
        match.names: match.played
        for match in store.matches(tournament)
        if match.stage == stage
        and not (match.set_aside or any(entry in pardoned for entry in match.at_fault))
        and all(versions.get(entry.name) == entry.version for entry in match.lineup)
    }


def _seconds(
    plan: Plan, pool: Pool, draw: StageTables, played: Mapping[Table, Spans], games: int
) -> float:
    seats, dispatcher = plan.terms.rules.seats, Dispatcher(pool, plan.terms, new_secret())
    kinds = {bot.version: bot for bot in plan.programs.values() if not bot.remote}
    sample = list(kinds.values())[:: -(-len(kinds) // _SAMPLED_PROGRAMS) or 1]
    if len(draw.names) > dispatcher.resident:
        list(dispatcher.start(sample))  # for their memory
    draw.resident = resident = dispatcher.resident
    load: Counter[str] = Counter()
    starts: Counter[str] = Counter()
    live: dict[str, None] = {}
    for table, numbers in draw.demands(played):
        for name in table:
            load[name] += len(numbers)
            starts[name] += seats * (live.pop(name, True) is not None)
            live[name] = None
        for name in list(live)[:-resident]:
            del live[name]
    speeds = blocking.submit(_speeds(sample, plan.terms)).result() or {"": Speed(0, 0)}
    usual = Speed(*map(fmean, zip(*speeds.values(), strict=True)))
    own = {name: speeds.get(bot.version, usual) for name, bot in plan.programs.items()}
    game = fmean([own[name].game for name in load], list(load.values())) if load else usual.game
    copies = pool.workers if len(load) <= resident else 1
    starting = copies * sum(count * own[name].start for name, count in starts.items())
    return _WORKER_START_SECONDS + (games * seats * game + starting) / min(
        cores(), 2 * pool.workers
    )


async def _speeds(programs: list[Program], terms: Terms) -> dict[str, Speed]:
    async with Referee() as referee:
        speeds = [await speed(referee, program, terms) for program in programs]
    return {bot.version: own for bot, own in zip(programs, speeds, strict=True) if own}
