"""How many games a run would play, and about how long they would take. Nothing is stored."""

import time
from collections.abc import Container, Mapping
from dataclasses import replace
from typing import NamedTuple

from croupier.dice import keyed, new_secret
from croupier_server.machine import cores
from croupier_server.program import house_program
from croupier_tournaments.runner.loop import PlayLoop
from croupier_tournaments.runner.orders import bot_of
from croupier_tournaments.runner.pool import Pool
from croupier_tournaments.schedule.stage import StageTables, table_count
from croupier_tournaments.schedule.tables import Table
from croupier_tournaments.store import Entry, Store, Tournament
from croupier_tournaments.sums.spans import Demand, Spans
from croupier_tournaments.tournament import resume
from croupier_tournaments.tournament.conditions import changed_entries
from croupier_tournaments.tournament.plan import Plan


class Estimate(NamedTuple):
    games: int
    to_play: int
    seconds: float


def estimate(plan: Plan, store: Store | None, pool: Pool) -> Estimate:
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
    draw = StageTables(first.schedule, names, seats, key, heats)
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
    return Estimate(games, to_play, _seconds(plan, pool, to_play))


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


def _seconds(plan: Plan, pool: Pool, games: int) -> float:
    """From the time that one table of the bots takes to start, and then to play some deals."""
    seats, loop = plan.terms.rules.seats, PlayLoop(pool, plan.terms, new_secret())
    bots = [bot for bot in plan.programs.values() if not bot.remote] or [
        house_program("", "random")
    ]
    sample = {str(n): replace(bots[n * len(bots) // seats], name=str(n)) for n in range(seats)}
    began = time.monotonic()
    loop.start(sample.values())
    a_start = (time.monotonic() - began) / seats
    deals = range(1)
    for _ in range(2):  # the first deal shows how many the bots can play in a moment
        began = time.monotonic()
        for _ in loop.demand(sample, "", [Demand(tuple(sample), deals)]).play():
            pass
        a_game = (time.monotonic() - began) / (len(deals) * seats)
        deals = range(1, 1 + min(loop.credit.of(bot_of(bot)) for bot in sample.values()) // 4)
        if not deals:
            break
    thinking = sum(loop.credit.seconds_a_game(bot_of(bot)) for bot in sample.values())
    workers, field = len(pool.workers()), len(plan.programs)
    starts = field * seats * max(1, field / loop.resident)
    at_once = max(workers, cores())
    return starts * a_start + games * (thinking / at_once + max(0, a_game - thinking) / workers)
