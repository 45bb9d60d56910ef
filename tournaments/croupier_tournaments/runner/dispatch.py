"""Cuts matches into tasks, keeps a pool busy with them, and retries those that the host failed."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field, replace

from croupier.v1.match_pb2 import MatchSpec
from croupier_server.games.match import spec_of
from croupier_server.launchers.base import MachineError
from croupier_server.program import Program
from croupier_server.terms import Terms
from croupier_tournaments.runner.pool import Pool
from croupier_tournaments.runner.task import Report, Task
from croupier_tournaments.sums.spans import Demand

MAX_RETRIES = 5
_TASK_SECONDS = 2.0  # of bots' time: about the most that a worker loses when it is killed
_SLOW_TASK_SECONDS = 15.0
_UNKNOWN_BOT_SECONDS = 0.05  # for a game
_FIRST_GAMES = 128
_MOST_SEATS = 4096  # in a task's games together, which bounds a worker's memory
_STARTS_AT_ONCE = 4


@dataclass
class Dispatcher:
    """Plays under one secret. It learns the bots' speeds, so keep one for as long as they play."""

    pool: Pool
    terms: Terms
    secret: bytes = field(repr=False)
    seed: int | None = None
    """The one that the secret came from, if any."""
    run: int = 0
    warn: Callable[[str], None] = lambda message: None

    def __post_init__(self) -> None:
        self._game_seconds: dict[tuple[str, str], float] = {}
        self._most_games = _FIRST_GAMES

    def start(self, programs: Iterable[Program]) -> Iterator[Report]:
        """Starts each bot once. The reports say which did not start."""
        every = list(programs)
        size = min(_STARTS_AT_ONCE, self.pool.resident(self.terms.rules.seats))
        groups = (every[at : at + size] for at in range(0, len(every), size))
        tasks = (Task(self.terms, {p.name: p for p in g}, secret=self.secret) for g in groups)
        return self._perform(tasks)

    def play(
        self, programs: Mapping[str, Program], stage: str, demands: Iterable[Demand]
    ) -> Iterator[Report]:
        """Reports come in any order. Demands are read only as workers have room for them."""
        for report in self._perform(self._tasks(programs, stage, demands)):
            self._learn(report)
            yield report

    def _perform(self, tasks: Iterator[Task]) -> Iterator[Report]:
        pending: dict[Future[Report], Task] = {}
        while True:
            # One more than the workers, so that none waits while a report is being stored.
            while len(pending) <= self.pool.workers and (task := next(tasks, None)):
                pending[self.pool.submit(task)] = task
            if not pending:
                return
            for future in wait(pending, return_when=FIRST_COMPLETED).done:
                task = pending.pop(future)
                try:
                    report = future.result()
                except MachineError as error:
                    task = self._again(task, error)
                    pending[self.pool.submit(task)] = task
                else:
                    yield report

    def _again(self, task: Task, error: MachineError) -> Task:
        if task.retries == MAX_RETRIES:
            raise MachineError(f"gave up after {MAX_RETRIES} retries, with no bot blamed: {error}")
        self.warn(f"The host failed, so its games are played again: {error}")
        time.sleep(0.1 * 2**task.retries)
        return replace(task, retries=task.retries + 1)

    def _tasks(
        self, programs: Mapping[str, Program], stage: str, demands: Iterable[Demand]
    ) -> Iterator[Task]:
        seats = self.terms.rules.seats
        parts: list[MatchSpec] = []
        bots: dict[str, Program] = {}
        full = 0.0  # the share of a task that `parts` fill

        def task() -> Task:
            nonlocal parts, bots, full
            made = Task(self.terms, bots, tuple(parts), self.secret, self.run)
            parts, bots, full = [], {}, 0.0
            return made

        for table, numbers in demands:
            if len(bots.keys() | table) > self.pool.resident(seats):
                yield task()
            while numbers:
                versions = {name: programs[name].version for name in table}
                share = self._share_of_a_deal(versions)
                if parts and full + share > 1:
                    yield task()
                    continue
                taken = numbers[: max(1, int((1 - full) / share))]
                numbers = numbers[len(taken) :]
                spec = spec_of(self.terms, versions, self.seed)
                spec.stage, spec.first_deal, spec.deals = stage, taken.start, len(taken)
                parts.append(spec)
                bots |= {name: programs[name] for name in table}
                full += share * len(taken)
        if parts:
            yield task()

    def _share_of_a_deal(self, versions: Mapping[str, str]) -> float:
        seconds = sum(self._game_seconds.get(b, _UNKNOWN_BOT_SECONDS) for b in versions.items())
        return len(versions) * max(seconds / _TASK_SECONDS, 1 / self._most_games)

    def _learn(self, report: Report) -> None:
        games = sum(len(part.games) for part in report.parts)
        for part in report.parts:
            for bot, charged in zip(part.lineup, part.tally.sums["microseconds"], strict=True):
                self._game_seconds[bot] = charged / 1e6 / len(part.games)
        if report.seconds > _SLOW_TASK_SECONDS:  # time that is not charged, such as sleep
            self._most_games = max(1, games // 2, self._most_games // 4)
        else:
            self._most_games = min(2 * self._most_games, _MOST_SEATS // self.terms.rules.seats)
