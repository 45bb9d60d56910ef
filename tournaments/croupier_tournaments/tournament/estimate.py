"""How many games a run would play, and about how long they would take. Nothing is stored."""

import time
from collections.abc import Container, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from croupier.dice import new_secret
from croupier_server.machine import cores
from croupier_server.program import house_program
from croupier_tournaments.runner.loop import PlayLoop
from croupier_tournaments.runner.orders import bot_of
from croupier_tournaments.runner.pool import Pool
from croupier_tournaments.schedule.tables import Table
from croupier_tournaments.store import Entry, Stage, Store, Tournament
from croupier_tournaments.sums.spans import Demand, Spans
from croupier_tournaments.tournament import resume
from croupier_tournaments.tournament.conditions import changed_entries
from croupier_tournaments.tournament.interim import Interim
from croupier_tournaments.tournament.plan import Plan


class Estimate(NamedTuple):
    """The size of a run. An adaptive stage counts with its whole budget, though it may stop
    early."""

    games: int
    to_play: int
    seconds: float


class _Work(NamedTuple):
    """What one stage has played, and the games or the time that it has left."""

    done: int
    games: int
    seconds: float = 0.0


def estimate(plan: Plan, store: Store | None, pool: Pool) -> Estimate:
    work = list(_work(plan, store, resume.to_resume(store, plan) if store else None))
    done, games = sum(each.done for each in work), sum(each.games for each in work)
    if not (seconds := sum(each.seconds for each in work)) and not games:
        return Estimate(done, 0, 0.0)
    starting, a_game = _pace(plan, pool)
    to_play = games + int(max(0, seconds - starting) / a_game)
    return Estimate(done + to_play, to_play, max(starting, seconds) + games * a_game)


def _work(plan: Plan, store: Store | None, tournament: Tournament | None) -> Iterator[_Work]:
    seats, names = plan.terms.rules.seats, sorted(plan.programs)
    versions = {name: program.version for name, program in plan.programs.items()}
    stored: dict[str, Stage] = {}
    pardoned: Container[Entry] = ()
    if store and tournament:
        pardoned = dict(changed_entries(store, tournament, plan.programs, plan.terms))
        barred = {
            entry.name
            for entry in store.entries(tournament)
            if entry.disqualified
            or (entry.out and versions.get(entry.name) == entry.version and entry not in pardoned)
        }
        names = [name for name in names if name not in barred]
        stored = {stage.name: stage for stage in store.stages(tournament)}
    secret = tournament.secret if tournament else new_secret(plan.seed)
    for planned in plan.stages:
        name, schedule, top = planned
        stage = stored.get(name) or Stage(name, None, schedule.format)
        # Until it is known who goes on to a stage, any bots can stand in for them.
        names = sorted(sorted(names, key=lambda each: each not in (stage.entrants or ()))[:top])
        heats = stage.heats if stage.format == schedule.format else []
        draw = planned.tables(names, seats, secret, heats)
        played: Mapping[Table, Spans] = {}
        if store and tournament and name in stored:
            played = _still_valid(store, tournament, name, versions, pardoned)
            unchanged = not (any(draw.demands(played)) or draw.problem(played))
            if draw.has_budget and stage.finished and unchanged:
                # The stage may have ended within its budget.
                draw.next_heat(Interim(store, tournament, name))
        done, total = draw.games(played)
        if draw.goes_on and draw.seconds_left is not None:
            work = _Work(done, 0, draw.seconds_left)
        else:
            work = _Work(done, draw.outlook(done, total) - done)
        if work.games or work.seconds:
            stored = {}  # Other bots may now go on, so later stages are counted as unplayed.
        yield work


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


def _pace(plan: Plan, pool: Pool) -> tuple[float, float]:
    """Estimates the seconds to start all the bots, and the seconds of a game. Both come from one
    sample table, which is started and then plays some deals."""
    luck = bool(plan.scoring.luck) or plan.scoring.rank_by == "adjusted"
    seats, loop = plan.terms.rules.seats, PlayLoop(pool, plan.terms, new_secret(), luck=luck)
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
        quick = min(loop.credit.of(bot_of(bot)) for bot in sample.values()) // 4
        deals = range(1, 1 + max(quick, luck))  # the first deal's luck loads the evaluator
        if not deals:
            break
    thinking = sum(loop.credit.seconds_a_game(bot_of(bot)) for bot in sample.values())
    workers, field = len(pool.workers()), len(plan.programs)
    starts = field * max(1, field / loop.resident)
    at_once = max(workers, cores())
    return starts * a_start, thinking / at_once + max(0, a_game - thinking) / workers
