"""Performs tasks on a referee, several at once, so that none waits for another's slow bot."""

import asyncio
from collections.abc import Callable, Mapping

from croupier.v1.match_pb2 import GameRecord, MatchSpec
from croupier_server.games.lane import Lane
from croupier_server.games.match import Match
from croupier_server.games.offence import Offence
from croupier_server.referee.referee import Referee
from croupier_tournaments.runner.luck_process import LuckProcess
from croupier_tournaments.runner.residents import Resident, Residents
from croupier_tournaments.runner.task import Job, Logs, Report, Task, bot_of, merge_logs, put_out
from croupier_tournaments.runner.trial import hold_trial
from croupier_tournaments.sums.forfeits import fatal_run
from croupier_tournaments.sums.part import Part

_REPORT_SECONDS = 1.0


class Worker:
    """`remote` has lanes by name."""

    def __init__(self, referee: Referee, remote: Mapping[str, Lane] | None = None) -> None:
        self._referee = referee
        self._residents = Residents(referee, {} if remote is None else remote)
        self._seen: set[str] = set()
        self.luck = LuckProcess()

    async def perform(self, task: Task, on_news: Callable[[Report], None]) -> Report:
        """`on_news` gets what is done so far, every second. The rest is returned."""
        if task.job is Job.TRIAL:
            return await self._try(task)
        if task.job is Job.LUCK:
            return Report(adjusted_wins=await self.luck.adjusted_wins(task.stored))
        if task.job is Job.DISMISS:
            self._residents.retire(leaving := self._residents.of(task.programs.values()))
            for bot in leaving:
                bot.stop(task.offence)
            await self._residents.tidy()
            return Report(logs=self._residents.take_logs())
        if task.id in self._seen:
            self._start_afresh()  # they may have seen its dice
        self._seen.add(task.id)
        work = _Work(task, self._residents)
        doing = asyncio.create_task(work.do())
        try:
            while not (await asyncio.wait([doing], timeout=_REPORT_SECONDS))[0]:
                on_news(await self._with_luck(task, work.take_news()))
            doing.result()
        except BaseException as error:
            doing.cancel()
            self._abort(error)
            raise
        finally:
            for bot in work.bots.values():
                bot.tasks -= 1
        await self._residents.tidy()
        return await self._with_luck(task, work.take_news())

    async def close(self) -> Logs:
        """Stops the bots, and returns the last of their output."""
        self.luck.close()
        self._start_afresh()
        await self._residents.tidy()
        return self._residents.take_logs()

    async def _with_luck(self, task: Task, report: Report) -> Report:
        if task.luck:
            deals = [deal for part in report.parts for deal in part.packed_deals()]
            wins = iter(await self.luck.adjusted_wins(deals))
            for part in report.parts:
                part.add_luck({number: next(wins) for number in part.numbers})
        return report

    def _start_afresh(self) -> None:
        self._residents.retire(self._residents.of())
        self._seen.clear()

    def _abort(self, error: BaseException) -> None:
        """A task that fails leaves games in lanes that others share, so all of them fail."""
        for bot in self._residents.of():
            for match in bot.matches:
                match.abort(error)
        self._start_afresh()

    async def _try(self, task: Task) -> Report:
        report = Report()
        for program in task.programs.values():
            offence, output = await hold_trial(self._referee, program, task.terms, task.secret)
            report.trials[bot_of(program)] = offence
            if offence:
                merge_logs(report.logs, {bot_of(program): output})
        return report


class _Work:
    """A task that starts bots or plays, with what it has yet to report."""

    def __init__(self, task: Task, residents: Residents) -> None:
        self._task, self._residents = task, residents
        self.bots = residents.take(task)
        self._news = Report()
        self._parts: dict[int, Part] = {}  # by the place of the spec in the task
        self._forfeited: set[tuple[int, str, int]] = set()  # that place, a bot and a deal

    async def do(self) -> None:
        await self._residents.tidy()
        try:
            async with asyncio.TaskGroup() as group:
                for place, spec in enumerate(self._task.parts):
                    group.create_task(self._play(place, spec))
                for bot in self.bots.values() if self._task.job is Job.START else ():
                    group.create_task(self._start(bot))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    def take_news(self) -> Report:
        news, self._news = self._news, Report()
        news.parts, self._parts = list(self._parts.values()), {}
        news.logs = self._residents.take_logs()
        news.uses = [bot.take_use() for bot in self.bots.values()]
        return news

    async def _start(self, bot: Resident) -> None:
        if offence := await (lane := bot.lanes[0]).started():
            reason = f"{offence.message}\n{lane.log.tail(notes=False)}".strip()
            self._news.no_starts[lane.name] = reason
            self._residents.retire([bot])

    async def _play(self, place: int, spec: MatchSpec) -> None:
        task, table = self._task, [self.bots[seat.name] for seat in spec.seats]

        def on_deal(number: int, records: list[GameRecord]) -> None:
            if place not in self._parts:
                self._parts[place] = Part(spec)
            self._parts[place].add_deal(number, records)
            for bot in table:
                bot.games += len(records)
            if task.judged and all(record.faults for record in records):
                self._watch_forfeits(place, number, records)

        lanes = {bot.program.name: bot.lanes for bot in table}
        attempt = f"{task.run}.{task.retries}"
        match = Match(spec, task.secret, lanes, on_deal, attempt=attempt, on_out=self._on_stuck)
        for bot in table:
            bot.matches.add(match)
        try:
            await match.play()
        finally:
            for bot in table:
                bot.matches.discard(match)

    def _on_stuck(self, name: str, offence: Offence) -> None:
        self._residents.retire([bot := self.bots[name]])
        if not self._task.judged:
            return
        bot.stop()
        if bot.program.remote:  # it cannot be started again for a trial
            self._news.trials[bot_of(bot.program)] = offence
        else:
            self._news.stuck.add(bot_of(bot.program))

    def _watch_forfeits(self, place: int, number: int, records: list[GameRecord]) -> None:
        """A fatal run will put the bot out once it is stored, so its other games need not wait."""
        run = fatal_run(self._task.terms)
        faults = [{each.seats[fault.seat]: fault for fault in each.faults} for each in records]
        for name in set(faults[0]).intersection(*faults):
            self._forfeited.add((place, name, number))
            if all((place, name, number - back) in self._forfeited for back in range(run)):
                offence = put_out(faults[0][name].kind)
                asyncio.get_running_loop().call_soon(self.bots[name].stop, offence)
