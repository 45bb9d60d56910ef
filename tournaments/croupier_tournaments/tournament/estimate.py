"""How many games a run would play, and about how long they would take. Nothing is stored."""

import time
from collections import Counter
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import NamedTuple

from croupier.dice import keyed, new_secret
from croupier.v1.match_pb2 import GameRecord
from croupier_server import blocking
from croupier_server.games.match import Match, spec_of
from croupier_server.program import Program
from croupier_server.referee.referee import Referee
from croupier_server.terms import Terms
from croupier_tournaments.runner.pool import Pool, cores
from croupier_tournaments.schedule.stage import StageTables, table_count
from croupier_tournaments.schedule.tables import Table
from croupier_tournaments.store import Store, Tournament
from croupier_tournaments.sums.spans import Demand, Spans
from croupier_tournaments.tournament import resume
from croupier_tournaments.tournament.plan import Plan

_SAMPLED_PROGRAMS = 4
_SAMPLE_SECONDS = 0.3
_WORKER_START_SECONDS = 1.0


class Estimate(NamedTuple):
    games: int
    to_play: int
    seconds: float


class _Speed(NamedTuple):
    """CPU seconds."""

    start: float
    game: float
    """For one seat, with its share of the referee's."""


def estimate(plan: Plan, store: Store | None, pool: Pool) -> Estimate:
    """Times a few of the bots in games against themselves."""
    tournament = resume.to_resume(store, plan) if store else None
    seats, first, names = plan.terms.rules.seats, plan.stages[0], sorted(plan.programs)
    played: Mapping[Table, Spans] = {}
    heats = []
    if store and tournament:
        barred = {entry.name for entry in store.entries(tournament) if entry.disqualified}
        names = [name for name in names if name not in barred]
        played = _still_valid(store, tournament, plan)
        heats = [h for s in store.stages(tournament) if s.name == first.name for h in s.heats]
    key = keyed(tournament.secret if tournament else new_secret(plan.seed), f"draw\n{first.name}")
    draw = StageTables(first.schedule, names, seats, key, pool.resident(seats), heats)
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
    return Estimate(games, to_play, _seconds(plan, pool, draw.demands(played), to_play))


def _still_valid(store: Store, tournament: Tournament, plan: Plan) -> dict[Table, Spans]:
    versions = {name: program.version for name, program in plan.programs.items()}
    return {
        match.names: match.played
        for match in store.matches(tournament)
        if match.stage == plan.stages[0].name
        and all(versions.get(entry.name) == entry.version for entry in match.lineup)
    }


def _seconds(plan: Plan, pool: Pool, demands: Iterable[Demand], games: int) -> float:
    seats = plan.terms.rules.seats
    load: Counter[str] = Counter()
    starts: Counter[str] = Counter()
    live: dict[str, None] = {}
    for table, numbers in demands:
        for name in table:
            load[name] += len(numbers)
            starts[name] += seats * (live.pop(name, True) is not None)
            live[name] = None
        for name in list(live)[: -pool.resident(seats)]:
            del live[name]
    kinds = {bot.version: bot for bot in plan.programs.values() if not bot.remote}
    sample = list(kinds.values())[:: -(-len(kinds) // _SAMPLED_PROGRAMS) or 1]
    speeds = blocking.submit(_speeds(sample, plan.terms)).result() or {"": _Speed(0, 0)}
    usual = _Speed(*map(fmean, zip(*speeds.values(), strict=True)))
    speed = {name: speeds.get(bot.version, usual) for name, bot in plan.programs.items()}
    game = fmean([speed[name].game for name in load], list(load.values())) if load else usual.game
    copies = pool.workers if len(load) <= pool.resident(seats) else 1
    starting = copies * sum(count * speed[name].start for name, count in starts.items())
    return _WORKER_START_SECONDS + (games * seats * game + starting) / min(
        cores(), 2 * pool.workers
    )


async def _speeds(programs: list[Program], terms: Terms) -> dict[str, _Speed]:
    async with Referee() as referee:
        speeds = [await _speed(referee, program, terms) for program in programs]
    return {bot.version: speed for bot, speed in zip(programs, speeds, strict=True) if speed}


async def _speed(referee: Referee, program: Program, terms: Terms) -> _Speed | None:
    lane, began, seats = referee.launched(program, terms), time.monotonic(), terms.rules.seats
    if await lane.started():
        return None
    start = time.monotonic() - began
    spec = spec_of(terms, {str(seat): "" for seat in range(seats)})
    lanes = {bot.name: [lane] * seats for bot in spec.seats}
    lane.name, spec.deals = "0", 1
    records: list[GameRecord] = []
    while True:
        records.clear()
        began, cpu = time.monotonic(), time.process_time()
        await Match(spec, new_secret(), lanes, lambda _, more: records.extend(more)).play()
        if time.monotonic() - began > _SAMPLE_SECONDS / 2 or any(r.faults for r in records):
            seconds = time.process_time() - cpu + sum(sum(record.seconds) for record in records)
            return _Speed(start, seconds / (len(records) * seats))
        spec.deals *= 4
