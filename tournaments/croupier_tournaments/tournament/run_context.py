"""What the stages of one run share: its play loops, its started bots, and its stopwatch."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import chain

from croupier_server.transport.listen import Endpoint
from croupier_tournaments.check.advice import explained
from croupier_tournaments.runner.loop import PlayLoop
from croupier_tournaments.runner.remote_pool import InvitingPool, RemotePool, unique_run
from croupier_tournaments.schedule.stage import StageTables
from croupier_tournaments.schedule.tables import Table
from croupier_tournaments.store import Store, Tournament
from croupier_tournaments.sums.spans import Demand, Spans
from croupier_tournaments.tournament.observer import Observer
from croupier_tournaments.tournament.plan import Plan


@dataclass
class RunContext:
    """`local` plays on the run's pool, and `remote` plays the tables that have a remote bot."""

    plan: Plan
    store: Store
    tournament: Tournament
    observer: Observer
    local: PlayLoop
    endpoint: Endpoint | RemotePool
    stack: ExitStack
    counted_until: float
    """The monotonic time up to which the run has been counted against the stages' budgets."""
    remote: PlayLoop | None = None
    has_played: bool = False
    _tried: set[str] = field(default_factory=set)

    def take_seconds(self) -> float:
        """The seconds since the last call, which the caller counts against its stage's budget."""
        before, self.counted_until = self.counted_until, time.monotonic()
        return self.counted_until - before

    def count_stages_up_to(self, stage: str) -> None:
        """Takes the later stages out of the standings, since `stage` may now send other bots on."""
        names = [each.name for each in self.plan.stages]
        self.store.count_only_stages(self.tournament, names[: names.index(stage) + 1])

    def try_start(self, names: set[str]) -> bool:
        """Starts the bots that this run has not tried yet. Returns whether who can play changed."""
        store, tournament, names = self.store, self.tournament, names - self._tried
        self._tried |= names
        programs = [self.plan.programs[name] for name in sorted(names)]
        report = self.local.start(each for each in programs if each.folder or each.image)
        store.add_logs(tournament, report.logs)
        no_starts = {name: reason for (name, _), reason in report.no_starts.items()}
        before = {e.name for e in store.entries(tournament) if e.current and e.no_start} & names
        for name in sorted(before | no_starts.keys()):
            message, _, log = no_starts.get(name, "").partition("\n")
            store.set_no_start(tournament, name, message)
            if message:
                why = explained(f"It {message}\n{log}".strip(), log, self.plan.programs[name])
                self.observer.note(f'"{name}" is left out (no_start): {why}')
        return before != no_starts.keys()

    def shares(
        self, tables: StageTables, played: Mapping[Table, Spans]
    ) -> Iterator[tuple[PlayLoop, Iterable[Demand]]]:
        """The tables with a remote bot, and then the others, each with the loop that plays them."""
        remote = {name for name in tables.names if self.plan.programs[name].remote}
        theirs = [each for each in tables.demands(played) if remote.intersection(each.table)]
        if expected := remote.intersection(chain(*(demand.table for demand in theirs))):
            yield self._with_remote(sorted(expected)), theirs
        # Playing those may have put a bot out or used up the time, so the rest are listed anew.
        yield self.local, (each for each in tables.demands(played) if remote.isdisjoint(each.table))

    def _with_remote(self, names: Sequence[str]) -> PlayLoop:
        """The play loop for remote tables, once the named bots have dialled in."""
        if not self.remote:
            if isinstance(self.endpoint, Endpoint):
                opened = InvitingPool(self.endpoint, self.local.terms, self.local.pool)
                self.endpoint = self.stack.enter_context(opened)
            self.remote = replace(self.local, pool=self.endpoint, run=unique_run())
        assert isinstance(self.endpoint, RemotePool)
        self.endpoint.expect([self.plan.programs[name] for name in names], self.observer.note)
        return self.remote
