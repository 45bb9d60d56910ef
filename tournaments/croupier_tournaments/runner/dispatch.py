"""Keeps a pool busy with tasks, and retries those that the machine failed."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field, replace
from queue import Empty, SimpleQueue

from croupier.v1.match_pb2 import MatchSpec
from croupier_server.games.match import spec_of
from croupier_server.games.offence import Offence
from croupier_server.launchers.base import MachineError
from croupier_server.program import Program
from croupier_server.terms import Terms
from croupier_tournaments.runner.backlog import Backlog
from croupier_tournaments.runner.packing import Deals, Packer, Speed, speed_of
from croupier_tournaments.runner.pool import Pool
from croupier_tournaments.runner.task import Job, Report, Task, Wait, bot_of
from croupier_tournaments.runner.usage import Pace, Usage
from croupier_tournaments.sums import spans
from croupier_tournaments.sums.part import Part
from croupier_tournaments.sums.spans import Demand

MAX_RETRIES = 5
_STARTS_AT_ONCE = 4
_HEARTBEAT_SECONDS = 1.0
_SILENT_SECONDS = 3.0
_MANY_GAMES = 1000  # in one report


@dataclass
class Dispatcher:
    """Plays under one secret. It learns what bots need, so keep one for as long as they play."""

    pool: Pool
    terms: Terms
    secret: bytes = field(repr=False)
    seed: int | None = None
    """The one that the secret came from, if any."""
    run: int = 0
    warn: Callable[[str], None] = lambda message: None
    judged: bool = False
    luck: bool = False
    """Both as in Task."""

    def __post_init__(self) -> None:
        self.usage = Usage()
        self.used_workers: set[int] = set()

    @property
    def resident(self) -> int:
        """How many bots a worker keeps. Until one is measured, each may use all that it is let."""
        memory = self.usage.mean_memory() or self.terms.limits.memory_mb << 20
        return self.pool.resident(self.terms.rules.seats, memory)

    def start(self, programs: Iterable[Program]) -> Iterator[Report]:
        """Starts each bot once. The reports say which did not start."""
        session = Session(self, "", {})
        session.start(programs)
        return session.reports()

    def play(
        self, programs: Mapping[str, Program], stage: str, demands: Iterable[Demand]
    ) -> Iterator[Report]:
        """Deals come back in any order. There is a report every second, which may be empty."""
        session = Session(self, stage, programs)
        session.backlog.read_from(demands)
        return session.reports()

    def add_luck(self, part: Part) -> None:
        """For one that was played without. It waits for a worker to do it."""
        task = Task(Job.LUCK, self.terms, {}, b"", resident=0, stored=part.packed_deals())
        wins = self.pool.submit(task, 0, lambda news: None).result().adjusted_wins
        part.add_luck(dict(zip(part.numbers, wins, strict=True)))


@dataclass(eq=False)
class _Flight:
    """A task that a worker has."""

    task: Task
    worker: int
    left: Deals = field(default_factory=dict)
    since: float = field(default_factory=time.time)
    """Its last result, or its start."""


class Session:
    """The play of one stage. Work may be added and withdrawn between reports."""

    def __init__(self, dispatcher: Dispatcher, stage: str, programs: Mapping[str, Program]) -> None:
        self._dispatcher, self._stage = dispatcher, stage
        self.programs = dict(programs)
        """Those that may be dealt to."""
        self.backlog = Backlog(dispatcher.pool.workers)
        self._to_start: deque[Program] = deque()
        self._flights: list[_Flight] = []
        self._news: SimpleQueue[tuple[_Flight, Report | Future[Report]]] = SimpleQueue()
        self._warned = -_HEARTBEAT_SECONDS

    def start(self, programs: Iterable[Program]) -> None:
        self._to_start += programs

    def hold_trial(self, program: Program) -> None:
        workers = range(self._dispatcher.pool.workers)
        self._launch(Job.TRIAL, [program], min(workers, key=lambda at: len(self._flights_of(at))))

    def dismiss(self, names: Iterable[str], offence: Offence | None = None) -> None:
        """Their demands are dropped, and their processes end. `offence` is as in Task."""
        if leaving := [self.programs.pop(name) for name in names]:
            self.backlog.withdraw({program.name for program in leaving})
            for worker in sorted(self._dispatcher.used_workers):
                self._launch(Job.DISMISS, leaving, worker, offence=offence)

    def reports(self) -> Iterator[Report]:
        """Until nothing is left to do. A commit to the store rewrites much of its index, so while
        games pour in they are gathered for a second."""
        games = 0
        while self._fill():
            until = time.monotonic() + _HEARTBEAT_SECONDS * (games > _MANY_GAMES)
            report = self._receive(_HEARTBEAT_SECONDS)
            # No worker is left waiting meanwhile, or while the report is being stored.
            while self._fill() and (patience := until - time.monotonic()) > 0:
                report.merge(self._receive(patience))
            games = sum(len(part.games) for part in report.parts)
            yield report

    def tables(self) -> set[Sequence[str]]:
        """Those with deals in play, or waiting for it."""
        return self.backlog.tables().union(*(flight.left for flight in self._flights))

    def slow(self, name: str) -> bool:
        """Whether one game takes it long, or it has yet to finish one."""
        return speed_of([self._pace_of(name)]) is not Speed.QUICK

    def wait(self) -> Wait | None:
        playing = [each for each in self._flights if each.left or each.task.job is Job.TRIAL]
        if not playing:
            return None
        flight = min(playing, key=lambda each: each.since)
        programs = flight.task.programs
        names = sorted(set[str]().union(*flight.left)) or programs
        return Wait(self.slowest(programs[name] for name in names), flight.since)

    def slowest(self, programs: Iterable[Program]) -> str:
        """By name. One that has not even started comes first."""
        paces = {
            program.name: self._dispatcher.usage.paces[bot_of(program)] for program in programs
        }
        return max(paces, key=lambda name: (not paces[name].busy, paces[name].seconds))

    def is_new(self, name: str) -> bool:
        """Whether it has yet to finish a game."""
        return not self._pace_of(name).games

    def _pace_of(self, name: str) -> Pace:
        program = self.programs.get(name)  # one that was dismissed may still have games
        return self._dispatcher.usage.paces[bot_of(program)] if program else Pace()

    def _flights_of(self, worker: int) -> list[_Flight]:
        return [flight for flight in self._flights if flight.worker == worker]

    def _fill(self) -> bool:
        """Gives each worker up to two tasks' worth, so that one is in full flow while another ends.
        Returns whether any has work."""
        workers = range(self._dispatcher.pool.workers)
        for worker in workers:
            if self._to_start and not self._flights_of(worker):
                size = min(_STARTS_AT_ONCE, self._dispatcher.resident, len(self._to_start))
                self._launch(Job.START, [self._to_start.popleft() for _ in range(size)], worker)
        hungry = list(workers)
        while hungry := [worker for worker in hungry if self._deal(worker)]:
            pass
        return bool(self._flights)

    def _deal(self, worker: int) -> bool:
        flights = self._flights_of(worker)
        others = (each for each in self._flights if each.worker != worker)
        elsewhere = {name for each in others for table in self._holding(each) for name in table}
        resident, deals = self._dispatcher.resident, Deals()
        most = min(len(self.programs), resident)
        packer = Packer(self._pace_of, map(self._holding, flights), elsewhere, most)
        if packer.load > 1:
            return False
        held = set[str]().union(
            *(each.task.programs for each in flights if each.task.job is Job.PLAY)
        )
        if len(self.programs) <= resident and any(map(self.is_new, self.programs)):
            # Bots that joined play one at a time would meet in small batches, so all start first.
            deals = packer.pack(packer.first_deals(self.backlog.for_worker(worker)), held, resident)
            if packer.starting and not deals:
                return False
        if deals := deals or packer.pack(self.backlog.for_worker(worker), held, resident):
            bots = dict.fromkeys(name for table in deals for name in table)
            self._launch(Job.PLAY, [self.programs[name] for name in bots], worker, deals)
        return bool(deals)

    def _holding(self, flight: _Flight) -> Deals:
        """Its deals. One that waits for a bot's first word no longer holds the others."""
        if time.time() < flight.since + _SILENT_SECONDS:
            return flight.left
        return {
            tuple(name for name in table if not self._pace_of(name).busy) or table: numbers
            for table, numbers in flight.left.items()
        }

    def _launch(
        self,
        job: Job,
        programs: Iterable[Program],
        worker: int,
        deals: Deals | None = None,
        offence: Offence | None = None,
    ) -> None:
        owner, named = self._dispatcher, {program.name: program for program in programs}
        task = Task(job, owner.terms, named, owner.secret, owner.resident)
        task = replace(task, judged=owner.judged, luck=owner.luck, offence=offence, run=owner.run)
        self._flights.append(flight := _Flight(task, worker, deals or {}))
        owner.used_workers.add(worker)
        self._submit(flight)

    def _submit(self, flight: _Flight) -> None:
        def tell(news: Report | Future[Report]) -> None:
            self._news.put((flight, news))

        task = replace(flight.task, parts=tuple(self._specs(flight)))
        self._dispatcher.pool.submit(task, flight.worker, tell).add_done_callback(tell)

    def _specs(self, flight: _Flight) -> Iterator[MatchSpec]:
        for table, numbers in _demands(flight.left):
            versions = {name: flight.task.programs[name].version for name in table}
            spec = spec_of(self._dispatcher.terms, versions, self._dispatcher.seed)
            spec.stage, spec.first_deal, spec.deals = self._stage, numbers.start, len(numbers)
            yield spec

    def _receive(self, patience: float) -> Report:
        """All the news that has come, as one report. It waits that many seconds for the first."""
        report = Report()
        with suppress(Empty):
            while True:
                flight, news = self._news.get(timeout=patience)
                patience = 0
                try:
                    report.merge(more := news if isinstance(news, Report) else news.result())
                except MachineError as error:
                    self._retry(flight, error)
                else:
                    self._tick_off(flight, more, last=more is not news)
        self._dispatcher.usage.learn(report)
        return report

    def _tick_off(self, flight: _Flight, report: Report, last: bool) -> None:
        for part in report.parts:
            table, flight.since = tuple([name for name, _ in part.lineup]), time.time()
            flight.left[table].difference_update(part.numbers)
            if not flight.left[table]:
                del flight.left[table]
        if last:
            self._flights.remove(flight)
            versions = flight.task.programs
            self.backlog.put_back(  # these were never dealt, since a bot could not go on
                demand
                for demand in _demands(flight.left)
                if all(self.programs.get(name) == versions[name] for name in demand.table)
            )

    def _retry(self, flight: _Flight, error: MachineError) -> None:
        if (retries := flight.task.retries) == MAX_RETRIES:
            raise MachineError(f"gave up after {MAX_RETRIES} retries, with no bot blamed: {error}")
        if time.monotonic() > self._warned + _HEARTBEAT_SECONDS:  # a worker's tasks fail together
            self._dispatcher.warn(f"The host failed, so its games are played again: {error}")
            self._warned = time.monotonic()
        time.sleep(0.1 * 2**retries)
        flight.task = replace(flight.task, retries=retries + 1)
        self._submit(flight)


def _demands(deals: Deals) -> Iterator[Demand]:
    return (Demand(table, span) for table, numbers in deals.items() for span in spans.of(numbers))
