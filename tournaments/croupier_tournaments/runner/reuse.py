"""Orders tables so that a worker that cannot keep every bot running restarts few of them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from croupier_tournaments.runner.orders import Bot, Lineup

WINDOW = 4096  # tables that are reordered together
_CANDIDATES = 64  # tables that are compared when a bot must be started


def grouped_for_reuse(tables: Iterable[Lineup], resident: int) -> Iterator[Lineup]:
    """The same tables, each run of `WINDOW` reordered so that those of live bots go first."""
    live: dict[Bot, None] = {}  # least recently used first
    rest = iter(tables)
    while window := list(islice(rest, WINDOW)):
        pending = _Pending(window, live)
        for _ in window:
            table = pending.take()
            yield table
            for bot in table:
                if bot in live:
                    del live[bot]
                else:
                    pending.shift(bot, -1)
                live[bot] = None
            for bot in list(islice(live, max(0, len(live) - resident))):
                del live[bot]
                pending.shift(bot, +1)


class _Pending:
    """A window's tables, filed by how many of their bots are not live."""

    def __init__(self, tables: list[Lineup], live: dict[Bot, None]) -> None:
        self._tables, self._live = tables, live
        self._missing = [sum(bot not in live for bot in table) for table in tables]
        self._by_missing: list[dict[int, None]] = [{} for _ in range(max(map(len, tables)) + 1)]
        self._by_bot: defaultdict[Bot, dict[int, None]] = defaultdict(dict)
        for at, table in enumerate(tables):
            self._by_missing[self._missing[at]][at] = None
            for bot in table:
                self._by_bot[bot][at] = None

    def take(self) -> Lineup:
        """A table that needs the fewest bots started. Among those, it prefers the bots that most
        of the other such tables need too."""
        cheapest = next(filter(None, self._by_missing))
        at = next(iter(cheapest))
        if self._missing[at]:
            absent = {
                at: [bot for bot in self._tables[at] if bot not in self._live]
                for at in islice(reversed(cheapest), _CANDIDATES)
            }
            wanted = Counter(bot for bots in absent.values() for bot in bots)
            at = max(absent, key=lambda at: sum(map(wanted.__getitem__, absent[at])))
        del cheapest[at]
        for bot in self._tables[at]:
            del self._by_bot[bot][at]
        return self._tables[at]

    def shift(self, bot: Bot, change: int) -> None:
        """Refiles a bot's tables when it starts (-1) or stops (+1)."""
        for at in self._by_bot[bot]:
            del self._by_missing[self._missing[at]][at]
            self._missing[at] += change
            self._by_missing[self._missing[at]][at] = None
