"""Chooses the deals of a worker's next task.

A table is *slow* if one deal takes long by the wall clock, whatever the reason, or if one of its
bots has not yet finished a game. A worker plays a few slow tables beside its other work.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from croupier_tournaments.runner.backlog import Waiting
from croupier_tournaments.runner.usage import Pace

Deals = dict[Sequence[str], set[int]]
"""Numbers, by table."""

_TASK_SECONDS = 2.0  # of the time that bots are charged
_TASK_SEATS = 4096  # in a task's games together, which bounds a worker's memory
_SLOW_SECONDS = 2.0  # of wall time, for a bot's game
_BOT_SECONDS = 10.0  # of wall time: the most work that a bot has in hand in one worker
_SLOW_TABLES = 3  # in a worker
_NEW_TABLES = 4


def is_slow(pace: Pace) -> bool:
    return not pace.games or pace.seconds > _SLOW_SECONDS


class Packer:
    """For one task. `in_hand` is what the worker is playing, and `playing` the bots of all."""

    def __init__(
        self, pace_of: Callable[[str], Pace], in_hand: Iterable[Deals], playing: set[str]
    ) -> None:
        self._pace_of, self._playing = pace_of, playing
        self._deals: Counter[str] = Counter()
        self._slow_tables: Counter[bool] = Counter()  # by whether a bot is new
        self._full: set[str] = set()
        self.load = 0.0
        """In tasks."""
        for deals in in_hand:
            for table, numbers in deals.items():
                self._count(table, len(numbers))

    def pack(self, backlog: Iterable[Waiting], held: set[str], resident: int) -> Deals:
        """`held` are the bots that the worker's tasks keep running, of `resident` at most."""
        taken: Deals = defaultdict(set)
        bots, limit = set(held), self.load + 1
        for waiting in backlog:
            table = waiting.table
            if not (waiting.numbers and self._full.isdisjoint(table)):
                continue
            paces = list(map(self._pace_of, table))
            new, slow = not all(pace.games for pace in paces), any(map(is_slow, paces))
            room = min(map(self._room, table, paces))
            if slow and self._slow_tables[new] >= (_NEW_TABLES if new else _SLOW_TABLES):
                room = 0
            if room > 0 or new:  # it is next in the schedule, so its bots keep their places
                bots.update(table)
            if len(bots) > resident:
                break
            if room <= 0:
                continue
            if slow and taken and not new:  # a task of its own, since a cluster reports whole tasks
                break
            if not slow:
                room = min(room, max(int((limit - self.load) / _share(paces)), not taken))
            if not room:
                break
            numbers, waiting.numbers = waiting.numbers[:room], waiting.numbers[room:]
            taken[table].update(numbers)
            self._count(table, len(numbers))
            self._playing.update(table)
            if slow and not new:
                break
        return dict(taken)

    def _room(self, name: str, pace: Pace) -> int:
        """In deals. A new bot gets one, in one worker."""
        if not pace.games:
            return int(name not in self._playing)
        if (room := max(1, int(_BOT_SECONDS / max(pace.seconds, 1e-6))) - self._deals[name]) <= 0:
            self._full.add(name)
        return room

    def _count(self, table: Sequence[str], deals: int) -> None:
        self._deals.update(dict.fromkeys(table, deals))
        paces = list(map(self._pace_of, table))
        if any(map(is_slow, paces)):
            self._slow_tables[not all(pace.games for pace in paces)] += 1
        else:
            self.load += deals * _share(paces)


def _share(paces: Sequence[Pace]) -> float:
    """How much of a task one deal is."""
    seats = len(paces)
    seconds = seats * sum(pace.charged for pace in paces)
    return min(1.0, max(seconds / _TASK_SECONDS, seats * seats / _TASK_SEATS))
