"""Chooses the deals of a worker's next task."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import cache
from itertools import takewhile

from croupier_tournaments.runner.backlog import Waiting
from croupier_tournaments.runner.usage import Pace

Deals = dict[Sequence[str], set[int]]
"""Numbers, by table."""

_TASK_SECONDS = 2.0  # of the time that bots are charged
_TASK_SEATS = 4096  # in a task's games together, which bounds a worker's memory
_SMALL_FIELD = 8  # more bots need larger tasks, or each bot would get a few turns at a time
_MOST_TIMES_LONGER, _MOST_TIMES_LARGER = 8, 6
_SLOW_SECONDS = 2.0  # of wall time, for a bot's game
_BOT_SECONDS = 10.0  # of wall time: the most work that a bot has in hand in one worker
_QUICK_DEALS = 320  # it may have these all the same: with fewer, small batches would make it slow


class Speed(Enum):
    """Of a table. Only the quick ones are a worker's load: it plays a few others beside them."""

    QUICK = auto()
    UNKNOWN = auto()
    """One of its bots has yet to finish a game."""
    SLOW = auto()


_MOST_TABLES = {Speed.UNKNOWN: 4, Speed.SLOW: 3}  # in a worker


def speed_of(paces: Sequence[Pace]) -> Speed:
    speed = Speed.QUICK
    for pace in paces:
        if pace.seconds > _SLOW_SECONDS:
            return Speed.SLOW
        if not pace.games:
            speed = Speed.UNKNOWN
    return speed


class Packer:
    """For one task. `in_hand` is what the worker is playing, and `elsewhere` the others' bots."""

    def __init__(
        self,
        pace_of: Callable[[str], Pace],
        in_hand: Iterable[Deals],
        elsewhere: set[str],
        bots: int,
    ) -> None:
        """`bots` is how many the worker may meet."""
        self._pace_of, self._elsewhere = cache(pace_of), elsewhere
        times = max(1.0, bots / _SMALL_FIELD)
        self._seconds = _TASK_SECONDS * min(times, _MOST_TIMES_LONGER)
        self._seats = _TASK_SEATS * min(times, _MOST_TIMES_LARGER)
        self._deals: Counter[str] = Counter()
        self._tables: defaultdict[Speed, list[Sequence[str]]] = defaultdict(list)
        self._full: set[str] = set()
        self.load = 0.0
        """In tasks."""
        for deals in in_hand:
            for table, numbers in deals.items():
                self._count(table, len(numbers))

    @property
    def starting(self) -> bool:
        """Whether the worker has all the new bots' tables that it may."""
        return len(self._tables[Speed.UNKNOWN]) >= _MOST_TABLES[Speed.UNKNOWN]

    def first_deals(self, backlog: Iterable[Waiting]) -> Iterator[Waiting]:
        """The tables with a new bot, while there is room for one."""
        for waiting in takewhile(lambda _: not self.starting, backlog):
            if speed_of(list(map(self._pace_of, waiting.table))) is Speed.UNKNOWN:
                yield waiting

    def pack(self, backlog: Iterable[Waiting], held: set[str], resident: int) -> Deals:
        """`held` are the bots that the worker's tasks keep running, of `resident` at most."""
        taken: Deals = defaultdict(set)
        bots, limit = set(held), self.load + 1
        for waiting in backlog:
            table = waiting.table
            if not (waiting.numbers and self._full.isdisjoint(table)):
                continue
            speed = speed_of(paces := list(map(self._pace_of, table)))
            room = self._room(table, paces, speed)
            if room > 0 or speed is Speed.UNKNOWN:  # it is soon to play, so its bots keep places
                bots.update(table)
            if len(bots) > resident:
                break
            if room <= 0:
                continue
            if speed is Speed.QUICK:
                room = min(room, max(int((limit - self.load) / self._share(paces)), not taken))
            if not room or (speed is Speed.SLOW and taken):
                break
            numbers, waiting.numbers = waiting.numbers[:room], waiting.numbers[room:]
            taken[table].update(numbers)
            self._count(table, len(numbers))
            if speed is Speed.SLOW:  # a task of its own, since a cluster reports only whole tasks
                break
        return dict(taken)

    def _room(self, table: Sequence[str], paces: Sequence[Pace], speed: Speed) -> int:
        """In deals."""
        if speed is not Speed.QUICK and len(self._tables[speed]) >= _MOST_TABLES[speed]:
            return 0
        if speed is Speed.UNKNOWN:  # one deal, or a slow bot's first would all end late together
            new = {name for name, pace in zip(table, paces, strict=True) if not pace.games}
            return int(all(map(new.isdisjoint, (self._elsewhere, *self._tables[speed]))))
        rooms = {}
        for name, pace in zip(table, paces, strict=True):
            most = int(_BOT_SECONDS / max(pace.seconds, 1e-6)) if pace.games else 1
            rooms[name] = max(most, _QUICK_DEALS if speed is Speed.QUICK else 1) - self._deals[name]
            if rooms[name] <= 0 and speed_of([pace]) is speed:
                self._full.add(name)
        return min(rooms.values())

    def _count(self, table: Sequence[str], deals: int) -> None:
        for name in table:
            self._deals[name] += deals
        self._tables[speed := speed_of(paces := list(map(self._pace_of, table)))].append(table)
        if speed is Speed.QUICK:
            self.load += deals * self._share(paces)

    def _share(self, paces: Sequence[Pace]) -> float:
        """How much of a task one deal is."""
        seats = len(paces)
        seconds = seats * sum(pace.charged for pace in paces)
        return min(1.0, max(seconds / self._seconds, seats * seats / self._seats))
