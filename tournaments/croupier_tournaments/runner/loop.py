"""The one play loop. Its callers differ only in the deals that they demand and when they stop."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, count, islice
from typing import TYPE_CHECKING, NamedTuple

from croupier.v1.match_pb2 import MatchSpec
from croupier_server.games.match import spec_of
from croupier_server.games.offence import Offence
from croupier_server.games.window import fewest_games
from croupier_server.launchers.base import MachineError
from croupier_server.program import Program
from croupier_server.terms import Terms
from croupier_tournaments.runner.backlog import Backlog, Workload
from croupier_tournaments.runner.credit import Credit
from croupier_tournaments.runner.judge import Judge
from croupier_tournaments.runner.orders import Bot, Errand, Kind, Lineup, Order, Report, bot_of
from croupier_tournaments.runner.pool import Pool
from croupier_tournaments.sums import spans
from croupier_tournaments.sums.spans import Demand

if TYPE_CHECKING:  # SQLAlchemy is slow to load, and not every caller stores its games
    from croupier_tournaments.store.recorder import Recorder

MAX_RETRIES = 5
ERRANDS_AT_ONCE = 4  # The most errands that one worker has at a time.


class Wait(NamedTuple):
    """The bot that has gone longest without finishing one of the deals that it has."""

    bot: str
    since: float
    """Unix time."""


@dataclass
class PlayLoop:
    """Plays under one secret, and has its pool to itself until `finish`.

    for report in loop.demand(programs, stage, demands).play(recorder):
        if enough(report):
            break
    """

    pool: Pool
    terms: Terms
    secret: bytes = field(repr=False)
    seed: int | None = None
    """The seed that `secret` came from, if any."""
    run: int = 0
    """Differs each time that these deals are demanded, so that remote bots get fresh dice."""
    note: Callable[[str], None] = lambda message: None
    luck: bool = False
    """Whether deals come back with their luck. It may be turned on during play."""

    def __post_init__(self) -> None:
        self.credit = Credit(self.terms.rules.seats)
        self.backlog = Backlog(self.credit)
        self.out: dict[Bot, str] = {}
        """Why each bot that was put out is out. Demands for these are ignored."""
        self.errands: dict[int, Errand] = {}
        """The errands that have not been sent to a worker yet."""
        self._running: defaultdict[str, dict[int, Errand]] = defaultdict(dict)
        self._judge, self._stage, self._ids = Judge(self.terms), "", count()
        self._programs: dict[Bot, Program] = {}
        self._since: dict[Bot, float] = {}
        # Each worker's failures since it last finished any work.
        self._failures: Counter[str] = Counter()

    @property
    def resident(self) -> int:
        """How many bots a worker keeps running. Until a bot's memory has been measured, each is
        assumed to use its limit."""
        memory = self.credit.mean_memory() or self.terms.limits.memory_mb << 20
        return self.pool.resident(self.terms.rules.seats, memory)

    def start(self, programs: Iterable[Program]) -> Report:
        """Starts each bot once, before any deal is demanded. The report says which did not."""
        for program in programs:
            self._programs[bot_of(program)] = program
            self.add_errand(Errand(Kind.START, bot_of(program)))
        whole = Report()
        for report in self.play():
            whole.merge(report)
        return whole

    def demand(
        self, programs: Mapping[str, Program], stage: str, demands: Iterable[Demand]
    ) -> "PlayLoop":
        """Adds deals to be played, also during play. Tables name their bots by the keys of
        `programs`. The stage may change only when nothing is in play."""
        if stage != self._stage:
            self._judge.forget_tables()
        self._stage, bots = stage, {key: bot_of(program) for key, program in programs.items()}
        self._programs |= zip(bots.values(), programs.values(), strict=True)
        self.credit.fewest |= {bots[key]: fewest_games(each) for key, each in programs.items()}
        self._want((tuple(sorted(map(bots.__getitem__, table))), some) for table, some in demands)
        return self

    def add_errand(self, errand: Errand) -> int:
        self.errands[id := next(self._ids)] = errand
        return id

    def dismiss(self, bot: Bot, offence: Offence | None = None) -> None:
        """Drops the bot's deals, and ends its processes. With an offence it forfeits its games."""
        self.backlog.withdraw(bot)
        for worker in list(self.pool.at_work):
            self._send(worker, {}, {next(self._ids): Errand(Kind.DISMISS, bot, offence)})

    def review(self, recorder: "Recorder") -> None:
        """Judges the stored faults, since an earlier run may have ended before it did so."""
        self._put_out(self._judge.look_at(recorder.forfeits()), recorder)

    def play(self, recorder: "Recorder | None" = None) -> Iterator[Report]:
        """Yields a report at least every second, until nothing is left to do. Deals come back in
        any order, and are stored before they are yielded."""
        while self._give_work():
            report = self._receive()
            self._give_work(testing=False)  # so that no worker waits while the report is stored
            report.new_games = recorder.add(report.parts, report.logs) if recorder else 0
            found = (each for part in report.parts for each in part.forfeits())
            self._put_out(report.out | self._judge.look_at(found), recorder)
            yield report

    def finish(self) -> Report:
        """Ends the bots, so that any later deals meet fresh processes. If nothing was in play they
        exit by themselves, and the report has the last of their output."""
        in_play = self._in_play()
        self.backlog, self.errands = Backlog(self.credit), {}
        self._running.clear()
        self._judge.forget_tables()
        return self.pool.end_workers(gently=not in_play)

    def wait(self) -> Wait | None:
        bots = self.backlog.bots_in_play()
        awaited = bots & self.credit.awaited or bots
        bot = min(awaited, key=lambda bot: (self._since[bot], bot), default=None)
        return bot and Wait(bot[0], self._since[bot])

    def _want(self, wanted: Iterable[tuple[Lineup, range]]) -> None:
        self.backlog.add(each for each in wanted if self.out.keys().isdisjoint(each[0]))

    def _in_play(self) -> bool:
        return bool(self.backlog.bots_in_play()) or any(self._running.values())

    def _give_work(self, testing: bool = True) -> bool:
        """Returns whether anything is in play, or is waiting for a worker."""
        idle = not (self._in_play() or self.backlog.waiting)
        for bot in self._judge.take_due_tests(all_played=idle) if testing else ():
            if bot in self._programs and not (bot in self.out or self._programs[bot].remote):
                self.add_errand(Errand(Kind.TEST, bot))
        self._since = {bot: self._since[bot] for bot in self.backlog.bots_in_play()}
        workers, resident = self.pool.workers(), self.resident
        for place, worker in enumerate(workers):
            room = max(0, min(ERRANDS_AT_ONCE, resident) - len(self._running[worker]))
            errands = {id: self.errands.pop(id) for id in list(islice(self.errands, room))}
            if (deals := self.backlog.deal(worker, place / len(workers), resident)) or errands:
                self._send(worker, deals, errands)
        return bool(self._in_play() or self.backlog.waiting or self.errands)

    def _send(
        self, worker: str, deals: Mapping[Lineup, spans.Spans], errands: Mapping[int, Errand]
    ) -> None:
        matches: list[MatchSpec] = []
        for lineup, its in deals.items():
            for numbers in its:
                matches.append(spec := spec_of(self.terms, dict(lineup), self.seed))
                spec.stage, spec.first_deal, spec.deals = self._stage, numbers.start, len(numbers)
        self._since = dict.fromkeys(chain(*deals), time.time()) | self._since
        self._running[worker] |= errands
        bots = {*chain(*deals), *(e.bot for e in errands.values() if e.kind is not Kind.DISMISS)}
        programs = {bot: self._programs[bot] for bot in bots & self._programs.keys()}
        work, attempt = (programs, matches, errands), f"{self.run}.{self.pool.failures}"
        self.pool.send(
            worker, Order(self.terms, self.secret, *work, self.resident, self.luck, attempt)
        )

    def _receive(self) -> Report:
        whole, failure = Report(), None
        for worker, news in self.pool.receive():
            if isinstance(news, Report):
                self._tick_off(worker, news)
                whole.merge(news)
            else:
                self._retry(worker, failure := news)
        if failure:
            self.note(f"A worker failed, so its games are played again: {failure}")
            time.sleep(0.1 * 2 ** max(self._failures.values()))
        return whole

    def _tick_off(self, worker: str, report: Report) -> None:
        played = [(part.lineup, set(part.numbers)) for part in report.parts]
        for lineup, numbers in (*played, *report.dropped):
            self.backlog.workloads[worker].remove(lineup, numbers)
            self._since.update(dict.fromkeys(lineup, time.time()))
        for id in report.done:
            del self._running[worker][id]
        for use in report.uses:
            self.credit.learn(use)
        if played or report.done:
            del self._failures[worker]

    def _retry(self, worker: str, error: MachineError) -> None:
        self._failures[worker] += 1
        if self._failures[worker] > MAX_RETRIES:
            raise MachineError(f"gave up after {MAX_RETRIES} retries, with no bot blamed: {error}")
        lost = self.backlog.workloads.pop(worker, Workload()).deals
        self._want((lineup, span) for lineup in lost for span in spans.of(lost[lineup]))
        errands = self._running.pop(worker, {}).items()
        self.errands |= {id: errand for id, errand in errands if errand.kind is not Kind.DISMISS}

    def _put_out(self, found: Mapping[Bot, Offence], recorder: "Recorder | None") -> None:
        for bot, reason in found.items():
            if bot not in self.out:
                self.out[bot] = reason.message
                self.dismiss(bot, reason)
                if recorder and recorder.put_out(bot, reason.message):
                    rest = "Its games no longer count for the others."
                    self.note(f'"{bot[0]}" is out: it {reason.message}. {rest}')
