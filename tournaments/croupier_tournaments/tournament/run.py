"""Runs a tournament: plays whatever its plan has and the store lacks, stage by stage."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain

from croupier.dice import keyed
from croupier.errors import InputError
from croupier_server.transport.listen import Endpoint
from croupier_tournaments.results.standings import standings
from croupier_tournaments.runner.dispatch import Dispatcher
from croupier_tournaments.runner.pool import Pool
from croupier_tournaments.runner.remote_pool import RemotePool
from croupier_tournaments.runner.task import Report
from croupier_tournaments.schedule.stage import StageTables
from croupier_tournaments.schedule.tables import Table
from croupier_tournaments.store import Stage, Store, Tournament
from croupier_tournaments.sums.spans import Demand, Spans
from croupier_tournaments.tournament import resume
from croupier_tournaments.tournament.observer import Observer as Observer
from croupier_tournaments.tournament.plan import Plan, StagePlan


def run(
    plan: Plan,
    store: Store,
    pool: Pool,
    observer: Observer | None = None,
    *,
    fresh: bool = False,
    endpoint: Endpoint | None = None,
) -> Tournament:
    """`endpoint` is where remote entrants dial in."""
    observer = observer or Observer()
    with store.claim(plan.name), ExitStack() as stack:
        tournament = None if fresh else resume.to_resume(store, plan)
        if tournament is None:
            terms = plan.terms
            tournament = store.create_tournament(plan.name, terms.rules, terms.clock, plan.seed)
        changes = list(resume.changes(store, tournament, plan))
        if changes and tournament.revealed:
            raise resume.closed(tournament)
        tournament = store.begin_run(tournament)
        store.enter(tournament, {name: bot.version for name, bot in plan.programs.items()})
        observer.note(f'Dice commitment of "{plan.name}": {tournament.commitment}')
        for change in changes:
            observer.note(change)
        _Run(plan, store, tournament, pool, observer, stack, endpoint or Endpoint()).play()
        return tournament


class _Run:
    def __init__(
        self,
        plan: Plan,
        store: Store,
        tournament: Tournament,
        pool: Pool,
        observer: Observer,
        stack: ExitStack,
        endpoint: Endpoint,
    ) -> None:
        self._plan, self._store, self._tournament = plan, store, tournament
        self._observer, self._stack, self._endpoint = observer, stack, endpoint
        self._local = Dispatcher(
            pool, plan.terms, tournament.secret, plan.seed, tournament.runs, observer.note
        )
        self._remote: Dispatcher | None = None
        self._reception: RemotePool | None = None
        self._tried: set[str] = set()
        self._played_any = False

    def play(self) -> None:
        store, tournament, stages = self._store, self._tournament, self._plan.stages
        entrants = None
        for position, stage in enumerate(stages):
            if position:
                entrants = self._ranking(stages[position - 1].name)[: stage.top]
            self._play_stage(position, stage, entrants)
        store.count_only_stages(tournament, [stage.name for stage in stages])
        for dispatcher in filter(None, (self._remote, self._local)):
            store.add_logs(tournament, dispatcher.pool.finish())
        if not self._played_any:
            self._observer.note("The tournament is finished: there is nothing left to play.")

    def _play_stage(self, position: int, planned: StagePlan, entrants: list[str] | None) -> None:
        store, tournament, name = self._store, self._tournament, planned.name
        stage = Stage(name, position, planned.schedule.format, entrants)
        for old in store.stages(tournament):
            if (old.name, old.format) == (name, stage.format):
                stage = replace(stage, heats=old.heats)
        draw = self._draw(planned, stage)
        played = store.played(tournament, name)
        if draw.deals(played) > planned.schedule.deals_a_table(draw.seats):
            self._observer.note(
                f"Tables have played up to {draw.deals(played):,} deals, so all do."
            )
        done, total = draw.games(played)
        while done < total:
            if tournament.revealed:
                raise resume.closed(tournament)
            store.count_only_stages(tournament, [s.name for s in self._plan.stages[: position + 1]])
            store.save_stage(tournament, replace(stage, heats=draw.heats))
            self._observer.progress(name, done, total)
            for report in self._play(name, draw, played):
                done += store.add(tournament, report.parts)
                store.add_logs(tournament, report.logs)
                self._played_any = True
                self._observer.progress(name, done, total)
            if not draw.next_round(lambda: self._ranking(name)):
                break
            played = store.played(tournament, name)
        store.save_stage(tournament, replace(stage, heats=draw.heats, finished=True))

    def _draw(self, planned: StagePlan, stage: Stage) -> StageTables:
        """Among the bots that start. Only those that have something to play are tried."""
        store, tournament, seats = self._store, self._tournament, self._plan.terms.rules.seats
        while True:
            entries = [e for e in store.entries(tournament) if e.current and not e.disqualified]
            failed = {e.name for e in entries if e.no_start}
            if not tournament.revealed and self._try_start(failed - self._tried):
                continue
            names = sorted(set(stage.entrants or [e.name for e in entries]) - failed)
            if len(names) < seats:
                raise InputError(f"{seats} seats need {seats} bots, and {len(names)} can play")
            key = keyed(tournament.secret, f"draw\n{stage.name}")
            resident = self._local.pool.resident(seats)
            draw = StageTables(planned.schedule, names, seats, key, resident, list(stage.heats))
            draw.top_up()
            demands = draw.demands(store.played(tournament, stage.name))
            needed = set(names if draw.rounds_left else chain(*(each.table for each in demands)))
            if tournament.revealed or not self._try_start(needed - self._tried):
                return draw

    def _try_start(self, names: set[str]) -> bool:
        """Returns whether that changed who can play."""
        self._tried |= names
        store, tournament = self._store, self._tournament
        programs = [self._plan.programs[name] for name in sorted(names)]
        no_starts: dict[str, str] = {}
        for report in self._local.start(p for p in programs if p.folder or p.image):
            store.add_logs(tournament, report.logs)
            no_starts |= report.no_starts
        before = {e.name for e in store.entries(tournament) if e.current and e.no_start} & names
        for name in sorted(before | no_starts.keys()):
            store.set_no_start(tournament, name, no_starts.get(name, "").partition("\n")[0])
            if name in no_starts:
                self._observer.note(f'"{name}" is left out (no_start): it {no_starts[name]}')
        return before != no_starts.keys()

    def _play(
        self, stage: str, draw: StageTables, played: Mapping[Table, Spans]
    ) -> Iterator[Report]:
        programs = self._plan.programs
        remote = {name for name in draw.names if programs[name].remote}
        demands: Iterable[Demand] = draw.demands(played)
        if remote:
            theirs = [demand for demand in demands if not remote.isdisjoint(demand.table)]
            demands = (each for each in draw.demands(played) if remote.isdisjoint(each.table))
            if expected := remote.intersection(chain(*(demand.table for demand in theirs))):
                yield from self._with_remote(sorted(expected)).play(programs, stage, theirs)
        yield from self._local.play(programs, stage, demands)

    def _with_remote(self, names: Sequence[str]) -> Dispatcher:
        """Returns when those bots have dialled in."""
        if not (self._reception and self._remote):
            reception = RemotePool(self._endpoint, self._plan.terms, self._local.pool.max_processes)
            self._reception = self._stack.enter_context(reception)
            self._remote = replace(self._local, pool=reception)
        for name, token in self._reception.invite(names).items():
            address = self._reception.address
            self._observer.note(
                f'Waiting for "{name}": CROUPIER_ADDRESS={address} CROUPIER_TOKEN={token}'
            )
        self._reception.wait_for_all()
        return self._remote

    def _ranking(self, stage: str) -> list[str]:
        """Best first. Lots that follow from the secret break ties, so that no name is favoured."""
        rows = standings(self._store, self._tournament, stage).rows
        secret = self._tournament.secret
        rows.sort(key=lambda row: (row.rank, keyed(secret, f"lot\n{stage}\n{row.name}")))
        return [row.name for row in rows]
