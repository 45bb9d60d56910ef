"""Performs tasks on a referee, and keeps bots running from one task to the next."""

import asyncio
import hashlib
import time
from collections.abc import Iterable, Mapping, Sequence

from croupier.v1.match_pb2 import MatchSpec
from croupier_server.games.lane import Lane
from croupier_server.games.match import Conduct, Match
from croupier_server.program import Program, remote_program
from croupier_server.referee.referee import Referee
from croupier_server.terms import Terms
from croupier_tournaments.runner.task import Logs, Report, Task, merge_logs
from croupier_tournaments.sums.part import Part

_Bot = tuple[Program, Terms, bytes]  # with the secret: other tournaments' deals may be the same


class Worker:
    """Keeps at most `max_processes`, unless one task needs more. `remote` has lanes by name."""

    def __init__(
        self, referee: Referee, max_processes: int, remote: Mapping[str, Lane] | None = None
    ) -> None:
        self._referee, self._max_processes = referee, max_processes
        self._remote = {} if remote is None else remote
        self._lanes: dict[_Bot, list[Lane]] = {}  # least recently used first
        self._conduct: dict[bytes, Conduct] = {}
        self._seen: set[str] = set()
        self._logs: Logs = {}

    async def perform(self, task: Task) -> Report:
        if task.retries or task.id in self._seen:
            await self._stop(self._lanes)  # they may have seen its dice
        self._seen.add(task.id)
        lanes = await self._lanes_for(task)
        report, began = Report(), time.monotonic()
        try:
            async with asyncio.TaskGroup() as group:
                for spec in task.parts:
                    report.parts.append(part := Part(spec))
                    group.create_task(self._play(task, spec, lanes, part))
                for name in () if task.parts else lanes:
                    group.create_task(self._try_start(lanes[name][0], report))
        except ExceptionGroup as errors:
            await self._stop(self._lanes)
            raise errors.exceptions[0] from None
        report.seconds, report.logs = time.monotonic() - began, self._take_logs()
        return report

    async def close(self) -> Logs:
        """Stops the bots, and returns the last of their output."""
        await self._stop(self._lanes)
        return self._take_logs()

    async def _play(
        self, task: Task, spec: MatchSpec, lanes: Mapping[str, Sequence[Lane]], part: Part
    ) -> None:
        key = hashlib.sha256(task.secret + repr((spec.stage, part.lineup)).encode()).digest()
        conduct = self._conduct.setdefault(key, Conduct())
        table = {bot.name: lanes[bot.name] for bot in spec.seats}
        attempt = f"{task.run}.{task.retries}"
        await Match(spec, task.secret, table, part.add_deal, conduct, attempt).play()
        if not (conduct.restarts or conduct.out):
            self._conduct.pop(key, None)

    async def _try_start(self, lane: Lane, report: Report) -> None:
        if offence := await lane.started():
            report.no_starts[lane.name] = f"{offence.message}\n{lane.log.tail(notes=False)}".strip()

    async def _lanes_for(self, task: Task) -> dict[str, list[Lane]]:
        seats = task.terms.rules.seats
        lanes = {
            name: [self._remote[name]] * seats for name in task.programs if name in self._remote
        }
        launched = [program for name, program in task.programs.items() if name not in lanes]
        for program in launched:
            bot = program, task.terms, task.secret
            lanes[program.name] = self._lanes[bot] = self._lanes.pop(bot, []) or [
                self._referee.launched(program, task.terms) for _ in range(seats)
            ]
        room = max(self._max_processes // seats, len(launched), 1)
        await self._stop(list(self._lanes)[:-room])
        return lanes

    async def _stop(self, bots: Iterable[_Bot]) -> None:
        leaving = {bot: self._lanes.pop(bot) for bot in list(bots)}
        await self._referee.close(*(lane for lanes in leaving.values() for lane in lanes))
        for (program, _, _), lanes in leaving.items():
            self._gather_logs(program, lanes)

    def _take_logs(self) -> Logs:
        for (program, _, _), lanes in self._lanes.items():
            self._gather_logs(program, lanes)
        for name, lane in self._remote.items():
            self._gather_logs(remote_program(name), [lane])
        logs, self._logs = self._logs, {}
        return logs

    def _gather_logs(self, program: Program, lanes: Iterable[Lane]) -> None:
        for lane in lanes:
            if (output := lane.log.take()).data:
                merge_logs(self._logs, {(program.name, program.version): output})
