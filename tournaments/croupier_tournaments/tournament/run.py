"""Runs a tournament: plays whatever its plan has and the store lacks, stage by stage."""

import time
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain

from croupier.errors import InputError
from croupier_server.transport.listen import Endpoint
from croupier_tournaments.results.standings import standings
from croupier_tournaments.runner.loop import PlayLoop
from croupier_tournaments.runner.pool import Pool
from croupier_tournaments.runner.remote_pool import RemotePool
from croupier_tournaments.schedule.stage import StageTables
from croupier_tournaments.store import Stage, Store, Tournament
from croupier_tournaments.store.matches import counted_in
from croupier_tournaments.store.recorder import Recorder
from croupier_tournaments.tournament import resume
from croupier_tournaments.tournament.conditions import reconsider
from croupier_tournaments.tournament.interim import Interim
from croupier_tournaments.tournament.luck import add_luck
from croupier_tournaments.tournament.observer import Observer
from croupier_tournaments.tournament.plan import Plan, StagePlan
from croupier_tournaments.tournament.run_context import RunContext
from croupier_tournaments.tournament.stage_run import StageRun


def run(
    plan: Plan,
    store: Store,
    pool: Pool,
    observer: Observer | None = None,
    *,
    fresh: bool = False,
    endpoint: Endpoint | RemotePool | None = None,
) -> Tournament:
    """`endpoint` is where remote entrants dial in, or a pool that they have dialled already."""
    observer, began = observer or Observer(), time.monotonic()
    with store.claim(plan.name), ExitStack() as stack:
        tournament = None if fresh else resume.to_resume(store, plan)
        if tournament is None:
            terms = plan.terms
            tournament = store.create_tournament(plan.name, terms.rules, terms.clock, plan.seed)
        changes = list(resume.changes(store, tournament, plan))
        if changes and tournament.revealed:
            raise resume.closed(tournament)
        tournament = store.begin_run(tournament)
        tournament = store.set_scoring(tournament, plan.scoring.luck, plan.scoring.rank_by)
        store.enter(tournament, {name: bot.version for name, bot in plan.programs.items()})
        changes += reconsider(store, tournament, plan.programs, plan.terms)
        observer.note(f'Dice commitment of "{plan.name}": {tournament.commitment}')
        for change in changes:
            observer.note(change)
        for done, total in add_luck(store, tournament, pool) if tournament.luck else ():
            observer.progress("luck", done, total)
        secret, runs, luck = tournament.secret, tournament.runs, tournament.luck
        loop = PlayLoop(pool, plan.terms, secret, plan.seed, runs, observer.note, luck)
        endpoint = endpoint or Endpoint()
        _play(RunContext(plan, store, tournament, observer, loop, endpoint, stack, began))
        return tournament


def _play(run: RunContext) -> None:
    # Putting a bot out may change the tables of every stage, so all are then gone through again.
    while not all(_play_stage(run, position) for position in range(len(run.plan.stages))):
        pass
    run.count_stages_up_to(run.plan.stages[-1].name)
    for loop in filter(None, (run.remote, run.local)):
        run.store.add_logs(run.tournament, loop.finish().logs)
    if not run.has_played:
        run.observer.note("The tournament is finished: there is nothing left to play.")


def _play_stage(run: RunContext, position: int) -> bool:
    """Returns whether the stage has ended. It stops short if a bot is put out."""
    planned, entrants = run.plan.stages[position], None
    if position:
        before = Interim(run.store, run.tournament, run.plan.stages[position - 1].name)
        entrants = before.ranking()[: planned.top]
    stage = _resumed(run, planned, Stage(planned.name, position, planned.schedule.format, entrants))
    recorder = Recorder(run.store, run.tournament, stage)
    if tables := _tables(run, planned, stage):
        return StageRun(run, recorder, tables).play()
    recorder.save_stage(finished=True)
    return True


def _resumed(run: RunContext, planned: StagePlan, stage: Stage) -> Stage:
    """The stage with the heats that are stored, unless they have to be drawn again."""
    store, tournament = run.store, run.tournament
    for old in store.stages(tournament):
        if (old.name, old.format) == (stage.name, stage.format):
            stage = replace(stage, heats=old.heats, finished=old.finished)
    if stage.finished or tournament.revealed or not run.plan.redraws(planned.schedule):
        return stage
    out = {entry.name for entry in store.entries(tournament) if entry.current and entry.out}
    if not any(out.intersection(heat["entrants"]) for heat in stage.heats):
        return stage
    run.observer.note(f'"{stage.name}" is drawn and played again, as its seed demands.')
    store.add_logs(tournament, run.local.finish().logs)  # The running bots have seen those dice.
    store.undo_draw(tournament, stage.name)
    return replace(stage, heats=[])


def _tables(run: RunContext, planned: StagePlan, stage: Stage) -> StageTables | None:
    """The stage's tables among the bots that start. Only those that have something to play are
    started. Returns None if too few bots are left, because others are out."""
    store, tournament, seats = run.store, run.tournament, run.plan.terms.rules.seats
    while True:
        entries = [e for e in store.entries(tournament) if e.current and not e.disqualified]
        if not tournament.revealed and run.try_start({e.name for e in entries if e.no_start}):
            continue
        names = sorted(entry.name for entry in counted_in(stage, entries))
        if len(names) < seats:
            shortage = f"{seats} seats need {seats} bots, and {len(names)} can play"
            if not any(row.out for row in standings(store, tournament).rows):
                raise InputError(shortage)
            run.observer.note(f'"{stage.name}" ends here: {shortage}.')
            return None
        tables = planned.tables(names, seats, tournament.secret, stage.heats)
        played = store.played(tournament, stage.name)
        if stage.finished and not any(tables.demands(played)):  # The file may now ask for more.
            tables.next_heat(Interim(store, tournament, stage.name))
        demanded = (each.table for each in tables.demands(played))
        needed = set(names if tables.goes_on else chain(*demanded))
        if tournament.revealed or not run.try_start(needed):
            return tables
