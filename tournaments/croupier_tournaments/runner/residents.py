"""The bots that a worker keeps running from one task to the next."""

import asyncio
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from croupier_server.games.lane import Lane
from croupier_server.games.match import Match
from croupier_server.games.offence import Offence
from croupier_server.program import Program
from croupier_server.referee.referee import Referee
from croupier_server.terms import Terms
from croupier_tournaments.runner.task import Logs, Task, Use, bot_of, merge_logs

_ENDLESS_RESTARTS = 10_000
_Key = tuple[Program, Terms, bytes, bool]  # with the secret: other tournaments' deals may be alike


def never_giving_up(terms: Terms) -> Terms:
    """A lane's count of crashes depends on its worker and batches, so it must decide nothing."""
    return replace(terms, limits=replace(terms.limits, restarts=_ENDLESS_RESTARTS))


@dataclass(eq=False)
class Resident:
    program: Program
    lanes: list[Lane]
    """By seat."""
    tasks: int = 0
    matches: set[Match] = field(default_factory=set)
    games: int = 0
    """Finished, and not yet reported."""
    _reported_busy: float = 0.0

    def stop(self, offence: Offence | None = None) -> None:
        """It is dealt no more. Given an offence, it forfeits the games that it has."""
        for match in self.matches:
            match.stop()
        if offence:
            for lane in self.lanes:
                lane.give_up(offence)

    def take_use(self) -> Use:
        busy, memory = sum(each.busy for each in self.lanes), max(e.memory for e in self.lanes)
        use = Use(bot_of(self.program), busy - self._reported_busy, self.games, memory)
        self._reported_busy, self.games = busy, 0
        return use


class Residents:
    """`remote` has lanes by name, which are not its to close."""

    def __init__(self, referee: Referee, remote: Mapping[str, Lane]) -> None:
        self._referee, self._remote = referee, remote
        self._serving: dict[_Key, Resident] = {}  # least recently used first
        self._retired: list[Resident] = []
        self._logs: Logs = {}
        self._tidying = asyncio.Lock()  # so that no process starts before others have made room

    def take(self, task: Task) -> dict[str, Resident]:
        """Each counts as in use until `tasks` is lowered again. Call `tidy` before any starts."""
        taken = {}
        for name, program in task.programs.items():
            key = program, task.terms, task.secret, task.judged
            bot = self._serving.pop(key, None) or Resident(program, self._lanes(program, task))
            taken[name] = self._serving[key] = bot
            bot.tasks += 1
        launched = [bot for bot in self._serving.values() if not bot.program.remote]
        idle = [bot for bot in launched if not bot.tasks]
        self.retire(idle[: max(0, len(launched) - task.resident)])
        return taken

    def of(self, programs: Iterable[Program] | None = None) -> list[Resident]:
        every = [*self._serving.values(), *self._retired]
        wanted = None if programs is None else set(map(bot_of, programs))
        return [bot for bot in every if wanted is None or bot_of(bot.program) in wanted]

    def retire(self, bots: Iterable[Resident]) -> None:
        """Later tasks get fresh processes, and `tidy` ends these once no task uses them."""
        leaving = set(bots)
        for key in [key for key, bot in self._serving.items() if bot in leaving]:
            self._retired.append(self._serving.pop(key))

    async def tidy(self) -> None:
        async with self._tidying:
            ending = [bot for bot in self._retired if not bot.tasks]
            self._retired = [bot for bot in self._retired if bot.tasks]
            await self._referee.close(*(e for bot in ending for e in bot.lanes if not e.remote))
            self._gather_logs(ending)

    def take_logs(self) -> Logs:
        self._gather_logs(self.of())
        logs, self._logs = self._logs, {}
        return logs

    def _lanes(self, program: Program, task: Task) -> list[Lane]:
        seats = task.terms.rules.seats
        if program.remote:
            return [self._remote[program.name]] * seats
        terms = never_giving_up(task.terms) if task.judged else task.terms
        return [self._referee.launched(program, terms) for _ in range(seats)]

    def _gather_logs(self, bots: Iterable[Resident]) -> None:
        for bot in bots:
            for lane in bot.lanes:
                if (output := lane.log.take()).data:
                    merge_logs(self._logs, {bot_of(bot.program): output})
