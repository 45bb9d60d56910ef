"""The bots that a worker keeps running from one match to the next."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from croupier_server.games.lane import Lane
from croupier_server.games.match import Match
from croupier_server.games.offence import Offence
from croupier_server.program import Program
from croupier_server.referee.referee import Referee
from croupier_tournaments.runner.orders import Bot, Logs, Order, Use, merge_logs


@dataclass(eq=False)
class Resident:
    bot: Bot
    lanes: list[Lane]
    """The bot's lane for each seat."""
    users: int = 0
    matches: set[Match] = field(default_factory=set)
    games: int = 0
    """The games that the bot has finished since its last report."""
    _reported_seconds: float = 0.0
    _reported_moves: int = 0

    async def failure_to_start(self) -> str:
        """Why the first seat's process did not start, or "" if it did. The other seats' are then
        started too, so that no start slows the first games, from which the time left is
        estimated."""
        if offence := await (first := self.lanes[0]).started():
            return f"{offence.message}\n{first.log.tail(notes=False)}".strip()
        await asyncio.gather(*(lane.started() for lane in self.lanes))
        return ""

    def take_use(self) -> Use:
        lanes, games, before = set(self.lanes), self.games, self._reported_seconds
        self._reported_seconds, self.games = sum(lane.window.spent for lane in lanes), 0
        memory, awaited = max(each.window.memory for each in lanes), any(e.awaited for e in lanes)
        moves = sum(lane.window.moves for lane in lanes) - self._reported_moves
        self._reported_moves += moves
        return Use(self.bot, self._reported_seconds - before, games, memory, awaited, moves)


class Residents:
    """A worker's running bots. `remote` gives a remote bot's lane, which is never closed here."""

    def __init__(self, referee: Referee, remote: Callable[[Program], Lane] | None) -> None:
        self._referee, self._remote = referee, remote
        self._serving: dict[Bot, Resident] = {}  # least recently used first
        self._leaving: list[Resident] = []
        self._logs: Logs = {}
        self._tidying = asyncio.Lock()  # so that no process starts before others have made room

    def take(self, bot: Bot, order: Order) -> Resident:
        """Returns the running bot, or a new one. It counts as in use until a `using` of it ends."""
        if not (resident := self._serving.pop(bot, None)):
            program, terms = order.programs[bot], order.terms
            lanes = [
                self._remote(program)
                if program.remote and self._remote
                else self._referee.launched(program, terms)
                for _ in range(terms.rules.seats)
            ]
            resident = Resident(bot, lanes)
            resident.take_use()  # Discards what a remote bot's lane used in earlier matches.
        self._serving[bot] = resident
        resident.users += 1
        return resident

    @asynccontextmanager
    async def using(self, bots: Sequence[Resident], *matches: Match) -> AsyncIterator[None]:
        for bot in bots:
            bot.matches.update(matches)
        await self.tidy()
        yield
        for bot in bots:
            bot.matches.difference_update(matches)
            bot.users -= 1
        await self.tidy()

    def keep_at_most(self, bots: int) -> None:
        idle = [each.bot for each in self._serving.values() if not each.users]
        for bot in idle[: max(0, len(self._serving) - bots)]:
            self.dismiss(bot)

    def dismiss(self, bot: Bot, offence: Offence | None = None) -> None:
        """Stops dealing to the bot. Given an offence, the bot also forfeits its open games. `tidy`
        ends its processes once nothing uses them."""
        if resident := self._serving.pop(bot, None):
            self._leaving.append(resident)
            for match in resident.matches:
                match.stop()
            if offence:
                for lane in resident.lanes:
                    lane.put_out(offence)

    async def tidy(self) -> None:
        async with self._tidying:
            await self._end([bot for bot in self._leaving if not bot.users])

    async def close(self, hurried: bool) -> None:
        self._leaving, self._serving = [*self._leaving, *self._serving.values()], {}
        await self._end(list(self._leaving), hurried)

    def take_uses(self) -> list[Use]:
        return [bot.take_use() for bot in self._serving.values()]

    def take_logs(self) -> Logs:
        self._gather_logs([*self._serving.values(), *self._leaving])
        logs, self._logs = self._logs, {}
        return logs

    async def _end(self, bots: Sequence[Resident], hurried: bool = False) -> None:
        if bots:
            lanes = [lane for bot in bots for lane in bot.lanes if not lane.remote]
            await self._referee.close(*lanes, hurried=hurried)
            self._gather_logs(bots)
            self._leaving = [bot for bot in self._leaving if bot not in bots]

    def _gather_logs(self, bots: Iterable[Resident]) -> None:
        for bot in bots:
            for lane in bot.lanes:
                if (output := lane.log.take()).data:
                    merge_logs(self._logs, {bot.bot: output})
