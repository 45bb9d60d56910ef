"""A bot's place at the referee: the turns that wait for it, across its crashes and restarts."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Sequence

from croupier_server.games.meter import SleepAllowance
from croupier_server.games.offence import Offence
from croupier_server.games.seams import Games, Table
from croupier_server.games.window import MAX_OPEN, ResultRation, Window
from croupier_server.log import Log
from croupier_server.terms import Terms


class Lane(ABC):
    """A launched bot has one for each seat, so that no process sees a deal twice."""

    remote = False
    stdio = False
    games_a_restart = 5
    """It may be restarted once for every so many games, and `Limits.restarts` times more."""
    free_restarts = 3
    """With no game finished. After them a failure costs a game, even if it would not repeat."""

    def __init__(self, name: str, terms: Terms, games: Games) -> None:
        self.name, self.terms, self.games = name, terms, games
        self.log = Log()
        self.window = Window(None if self.remote else terms.limits.memory_mb, terms.batch)
        self.ration = ResultRation(terms.clock)
        self.sleep = SleepAllowance()
        self.busy = 0.0
        """Wall seconds for which the bot has had open turns."""
        self.owed = 0.0
        """Seconds that a process used off turn, and did not live to be charged."""
        self.tables: set[Table] = set()
        self.queue: list[int] = []
        self.out: Offence | None = None
        """Why the bot cannot go on. From then on it forfeits every game."""
        self.closing = False
        self.hurried = False
        """On closing, the bot gets no time to exit by itself."""
        self._open: dict[int, None] = {}  # oldest first
        self._held_back: dict[int, bool] = {}  # later games, and whether a turn of each is due
        self._begun: set[int] = set()  # the open games in which the bot has had a turn
        self._results: list[bytes] = []  # of games that it had begun, and so holds until told
        self._other_results: list[bytes] = []
        self._suspects: list[int] = []  # they go before `queue`, one at a time
        self._on_trial: int | None = None
        self._unexplained: Offence | None = None
        self._restarts = 0.0
        self._failures_in_a_row = self._restarts_in_a_row = 0
        self._waiting: dict[Table, None] = {}
        self._waiter: asyncio.Future[None] | None = None

    @abstractmethod
    async def started(self) -> Offence | None:
        """Wait until the bot is ready, or say why it did not start."""

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    def on_ready(self) -> None: ...

    @abstractmethod
    def tick(self) -> None: ...

    @property
    def memory(self) -> int:
        return self.window.memory

    @property
    def usual_batch(self) -> int:
        return min(self.terms.batch, self.window.size // self.terms.rules.seats)

    def log_tail(self) -> str:
        return "" if self.out else self.log.tail()

    def join(self, table: Table) -> None:
        self.tables.add(table)

    def leave(self, table: Table) -> None:
        self.tables.discard(table)
        self._waiting.pop(table, None)

    def room(self, table: Table, games_a_deal: int) -> int:
        """How many more deals it can take. If none, the table is told when to ask again."""
        free = self.window.size - len(self._open) - len(self._held_back) - len(self._results)
        if not (deals := max(free // games_a_deal, 0 if self._open else 1)):
            self._waiting[table] = None
        return deals

    def seat(self, ids: Sequence[int]) -> None:
        self._held_back.update(dict.fromkeys(ids, False))
        self._let_in()
        self.sleep.grant(len(ids), len(self._open) + len(self._held_back))

    def offer(self, ids: Sequence[int]) -> None:
        if self.out:
            self.games.forfeit(ids, self.out)
            return
        if held_back := self._held_back:
            held_back.update({id: True for id in ids if id in held_back})
            ids = [id for id in ids if id not in held_back]
        self.queue += ids
        if self._waiter:
            self.wake()

    def finish(self, ids: Sequence[int], results: Sequence[bytes]) -> None:
        for id, result in zip(ids, results, strict=True):
            (self._open if id in self._open else self._held_back).pop(id)
            (self._results if id in self._begun else self._other_results).append(result)
        self._begun.difference_update(ids)
        if self.out or self.stdio:  # nothing will read them
            self._results, self._other_results = [], []
        elif len(self._other_results) > MAX_OPEN:
            self.wake()
        self._restarts = max(0.0, self._restarts - len(ids) / self.games_a_restart)
        self._restarts_in_a_row = 0
        self.window.finished(len(ids), len(self._open))
        self._use_room()

    def on_idle(self) -> None:
        """Its games all wait for slower bots, which must not hold up its other tables."""
        if self._waiting:
            self.window.widen()
            self._use_room()

    def _use_room(self) -> None:
        if self._held_back:
            self._let_in()
        if self._waiting:
            waiting, self._waiting = self._waiting, {}
            for table in waiting:
                table.on_room()

    def _let_in(self) -> None:
        """Every lane plays its oldest games, so two never wait for each other."""
        ids = list(self._held_back)[: max(0, self.window.fits - len(self._open))]
        self._open.update(dict.fromkeys(ids))
        self.window.opened(len(self._open))
        if due := [id for id in ids if self._held_back.pop(id)]:
            self.offer(due)

    def woken(self) -> "asyncio.Future[None]":
        self._waiter = asyncio.get_running_loop().create_future()
        return self._waiter

    def wake(self) -> None:
        waiter, self._waiter = self._waiter, None
        if waiter and not waiter.done():
            waiter.set_result(None)

    @property
    def has_turns(self) -> bool:
        return bool(self.queue or self._suspects)

    def take(self, most: int) -> tuple[list[int], list[bytes], list[bytes]]:
        """A batch: games whose turn it is, results of games that the bot began, and other results.

        Results wait for turns, since only a reply shows that the bot is done with them.
        """
        ids, told = [], 0
        if self.closing:
            told = len(self._results)
        elif self._suspects:
            ids = [trial := self._suspects.pop(0)]
            self._on_trial, told = trial, 1
        elif self.queue:
            ids, self.queue = self.queue[:most], self.queue[most:]
            told = self.ration.beside(len(ids))
        elif len(self._other_results) <= MAX_OPEN:
            return [], [], []
        results, self._results = self._results[:told], self._results[told:]
        others, self._other_results = self._other_results, []
        self._begun.update(ids)
        if results:
            self._use_room()
        return ids, results, others

    def on_batch_answered(self, results: int, seconds: float) -> None:
        self.window.holds(len(self._begun))
        if results:
            self.ration.learn(results, seconds)

    def on_answered(self) -> None:
        self._on_trial, self._failures_in_a_row = None, 0
        if self._unexplained and not self._suspects:  # the failure did not repeat
            offence, self._unexplained = self._unexplained, None
            self.count_restart(offence)

    def forget_process(self) -> None:
        """The next one knows nothing of the games so far."""
        self._begun, self._results, self._other_results = set(), [], []

    def ask_again(self, unanswered: Sequence[int]) -> None:
        """Those turns were lost through no fault of their games."""
        if self._on_trial is not None and not self.out:
            self._suspects.insert(0, self._on_trial)
        elif unanswered:
            self.offer(unanswered)
        self._on_trial = None

    def start_over(self, unanswered: Sequence[int]) -> None:
        """The bot was given more games than its memory holds, so it goes on with one."""
        due = {*unanswered, *self._suspects, *self.queue}
        self.queue, self._suspects, self._on_trial = [], [], None
        self._held_back = {id: id in due for id in self._open} | self._held_back
        self._open = {}
        self.window.overflowed()
        self._let_in()

    def recover(self, unanswered: Sequence[int], offence: Offence) -> None:
        """After a crash or hang: blame the game on trial, or put the unanswered turns on trial."""
        self.log.note(f"the bot {offence.message}")
        self._failures_in_a_row += 1
        culprit, self._on_trial = self._on_trial, None
        if culprit is None and self._restarts_in_a_row >= self.free_restarts and not self.out:
            self.queue[:0], unanswered = unanswered, ()
            culprit = self.queue.pop(0) if self.queue else None
        if self.out:
            self.ask_again(unanswered)
        elif culprit is not None:
            self._unexplained, self._restarts_in_a_row = None, -1  # this one is paid for
            self.games.forfeit([culprit], offence)
            self.count_restart(offence)
        elif unanswered:
            self._unexplained = offence
            self._suspects += unanswered
        else:
            self.count_restart(offence)
        if self._failures_in_a_row > self.terms.limits.restarts + 1:
            self.give_up(offence, "it keeps failing without making a move")

    def count_restart(self, offence: Offence) -> None:
        self._restarts += 1
        self._restarts_in_a_row += 1
        limit = self.terms.limits.restarts
        for table in list(self.tables):
            table.on_failure(self.name, offence, out=False)
        if self._restarts > limit + len(self._open) / self.games_a_restart:
            self.give_up(offence, f"it needed more than {limit} restarts in a few games")

    def give_up(self, reason: Offence, why: str = "") -> None:
        """The bot forfeits every game from now on."""
        if self.out:
            return
        if why:
            message = f"forfeits the rest of the match, because {why}: {reason.message}"
            reason = Offence(reason.kind, message)
            self.log.note(f"the bot {reason.message}")
        self.out = reason
        for table in list(self.tables):
            table.on_failure(self.name, reason, out=True)
        due = self._suspects + self.queue + [id for id, due in self._held_back.items() if due]
        self.queue, self._suspects = [], []
        self._held_back = dict.fromkeys(self._held_back, False)
        if due:
            self.offer(due)

    def abort(self, error: BaseException) -> None:
        for table in self.tables:
            table.abort(error)
