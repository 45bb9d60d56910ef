"""Carries out the runner's orders on one referee, all at once, and reports what is done."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress

from croupier.errors import CroupierError
from croupier.v1.match_pb2 import GameRecord, MatchSpec
from croupier_server.games.lane import Lane
from croupier_server.games.match import Match
from croupier_server.program import Program
from croupier_server.referee.referee import Referee
from croupier_tournaments.runner.fitness import fitness_test
from croupier_tournaments.runner.luck_helper import GAMES_AT_ONCE, LuckHelper
from croupier_tournaments.runner.orders import Errand, Kind, Order, Report, merge_logs
from croupier_tournaments.runner.residents import Resident, Residents
from croupier_tournaments.sums.part import Part

REPORT_SECONDS = 1.0

News = Report | CroupierError


class Worker:
    """Plays orders on one referee. `remote` gives the lanes of the bots that dial in."""

    def __init__(
        self,
        referee: Referee,
        tell: Callable[[News], None],
        remote: Callable[[Program], Lane] | None = None,
    ) -> None:
        self.orders: asyncio.Queue[Order | None] = asyncio.Queue()
        """The runner puts None here when all is done, which lets the bots exit by themselves."""
        self._referee, self._tell, self._residents = referee, tell, Residents(referee, remote)
        self._helper, self._luck = LuckHelper(), False
        self._news, self._report_due = Report(), asyncio.Event()
        self._parts: dict[Match, Part] = {}
        self._deals_left = self._deals_unreported = 0

    async def serve(self) -> None:
        """Works until the order None. Any failure ends all the work, because matches share
        lanes."""
        try:
            async with asyncio.TaskGroup() as tasks:
                reporting = tasks.create_task(self._keep_reporting())
                while order := await self.orders.get():
                    self._begin(order, tasks)
                reporting.cancel()
            await self._residents.close(hurried=False)
            self._tell(Report(logs=self._residents.take_logs()))
        except ExceptionGroup as errors:
            if not isinstance(error := errors.exceptions[0], CroupierError):
                raise error from None
            self._tell(error)
        finally:
            self._helper.close()
            await self._residents.close(hurried=True)

    def _begin(self, order: Order, tasks: asyncio.TaskGroup) -> None:
        self._luck, residents = order.luck, self._residents
        for spec in order.matches:
            self._deals_left += spec.deals
            table = [residents.take((seat.name, seat.version), order) for seat in spec.seats]
            tasks.create_task(self._play(spec, table, order))
        for id, errand in order.errands.items():
            bot = residents.take(errand.bot, order) if errand.kind is Kind.START else None
            if errand.kind is Kind.DISMISS:
                residents.dismiss(errand.bot, errand.offence)
            tasks.create_task(self._run_errand(id, errand, bot, order))
        residents.keep_at_most(order.resident)

    async def _play(self, spec: MatchSpec, table: Sequence[Resident], order: Order) -> None:
        def on_deal(number: int, records: list[GameRecord]) -> None:
            if match not in self._parts:
                self._parts[match] = Part(spec)
            self._parts[match].add_deal(number, records)
            unplayed.remove(number)
            for bot in table:
                bot.games += len(records)
            self._count_done(1)

        unplayed = set(range(spec.first_deal, spec.first_deal + spec.deals))
        bots = {each.bot[0]: each for each in table}
        lanes = {name: bot.lanes for name, bot in bots.items()}
        match = Match(spec, order.secret, lanes, on_deal, order.attempt)
        async with self._residents.using(table, match):
            await match.play()
        self._news.out |= {bots[name].bot: reason for name, reason in match.out.items()}
        if unplayed:
            self._news.dropped.append((tuple(sorted(each.bot for each in table)), unplayed))
            self._count_done(len(unplayed))

    async def _run_errand(
        self, id: int, errand: Errand, bot: Resident | None, order: Order
    ) -> None:
        news = Report()
        if bot:
            async with self._residents.using([bot]):
                if reason := await bot.failure_to_start():
                    news.no_starts[bot.bot] = reason
                    self._residents.dismiss(bot.bot)
        elif errand.kind is Kind.TEST:
            program = order.programs[errand.bot]
            reason_out, output = await fitness_test(self._referee, program, order)
            if reason_out:
                news.out[errand.bot] = reason_out
                merge_logs(news.logs, {errand.bot: output})
        elif errand.kind is Kind.LUCK:
            news.adjusted_wins[id] = await self._helper.adjusted_wins(errand.stored)
        await self._residents.tidy()
        self._news.merge(news)
        self._news.done.append(id)
        self._report_due.set()

    def _count_done(self, deals: int) -> None:
        """With half of its deals done, the worker reports at once, to get more in good time."""
        self._deals_left -= deals
        self._deals_unreported += deals
        if self._deals_unreported >= self._deals_left:
            self._report_due.set()

    async def _keep_reporting(self) -> None:
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._report_due.wait(), REPORT_SECONDS)
            self._report_due.clear()
            news, self._news, self._deals_unreported = self._news, Report(), 0
            news.parts, self._parts = list(self._parts.values()), {}
            while self._luck and news.parts:
                self._tell(Report(await self._with_luck(news.parts)))
            merge_logs(news.logs, self._residents.take_logs())
            news.uses = self._residents.take_uses()
            self._tell(news)

    async def _with_luck(self, waiting: list[Part]) -> list[Part]:
        """Takes some of the waiting parts, and adds their luck."""
        parts: list[Part] = []
        while waiting and sum(len(part.games) for part in parts) < GAMES_AT_ONCE:
            parts.append(waiting.pop(0))
        wins = iter(await self._helper.adjusted_wins([d for p in parts for d in p.packed_deals()]))
        for part in parts:
            part.add_luck({number: next(wins) for number in part.numbers})
        return parts
