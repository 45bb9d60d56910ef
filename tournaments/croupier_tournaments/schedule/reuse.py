"""Reorders any schedule so that few bots must be restarted."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from croupier_tournaments.schedule.tables import Table

WINDOW = 4096  # tables that are reordered together
_CANDIDATES = 64  # tables that are compared when a bot must be started


def grouped_for_reuse(tables: Iterable[Table], resident: int) -> Iterator[Table]:
    """The same tables, each run of `WINDOW` reordered so that those of live bots go first."""
    live: dict[str, None] = {}  # least recently used first
    rest = iter(tables)
    while window := list(islice(rest, WINDOW)):
        pending = _Pending(window, live)
        for _ in window:
            table = pending.take()
            yield table
            for name in table:
                if name in live:
                    del live[name]
                else:
                    pending.shift(name, -1)
                live[name] = None
            for name in list(islice(live, max(0, len(live) - resident))):
                del live[name]
                pending.shift(name, +1)


class _Pending:
    """A window's tables, filed by how many of their bots are not live."""

    def __init__(self, tables: list[Table], live: dict[str, None]) -> None:
        self._tables, self._live = tables, live
        self._missing = [sum(name not in live for name in table) for table in tables]
        self._by_missing: list[dict[int, None]] = [{} for _ in range(max(map(len, tables)) + 1)]
        self._by_name: defaultdict[str, dict[int, None]] = defaultdict(dict)
        for at, table in enumerate(tables):
            self._by_missing[self._missing[at]][at] = None
            for name in table:
                self._by_name[name][at] = None

    def take(self) -> Table:
        """A table that starts the fewest bots, and those the most wanted by others like it."""
        cheapest = next(filter(None, self._by_missing))
        at = next(iter(cheapest))
        if self._missing[at]:
            absent = {
                at: [name for name in self._tables[at] if name not in self._live]
                for at in islice(reversed(cheapest), _CANDIDATES)
            }
            wanted = Counter(name for names in absent.values() for name in names)
            at = max(absent, key=lambda at: sum(map(wanted.__getitem__, absent[at])))
        del cheapest[at]
        for name in self._tables[at]:
            del self._by_name[name][at]
        return self._tables[at]

    def shift(self, name: str, change: int) -> None:
        """Refiles a bot's tables when it starts (-1) or stops (+1)."""
        for at in self._by_name[name]:
            del self._by_missing[self._missing[at]][at]
            self._missing[at] += change
            self._by_missing[self._missing[at]][at] = None
