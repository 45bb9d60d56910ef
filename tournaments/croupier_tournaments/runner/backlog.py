"""The demands that wait for a worker, and the order in which each worker looks at them."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import chain

from croupier_tournaments.sums.spans import Demand

_MOST_PASSES = 64
_MOST_DEMANDS = 20_000  # that are read ahead
_LONGEST_PASS = 8192
_WORTH_SPLITTING = 64  # tables in a pass


@dataclass
class Waiting:
    """A demand. Whoever takes deals from it shortens `numbers`."""

    table: Sequence[str]
    numbers: range


_Pass = list[list[Waiting]]  # in shares


class Backlog:
    """Reads demands a pass at a time: a pass ends where a table comes again.

    Neighbours in a schedule have the same bots, so a long pass is cut into one stretch for each
    worker, which then starts few of the bots.
    """

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._passes: deque[_Pass] = deque()
        self._unread: Iterator[Demand] = iter(())
        self._next: Demand | None = None

    def read_from(self, demands: Iterable[Demand]) -> None:
        """They are read only as workers have room for them."""
        self._unread = iter(demands)
        self._next = next(self._unread, None)

    def add_pass(self, demands: Iterable[Demand]) -> None:
        self._passes.append([[Waiting(*demand) for demand in demands]])

    def put_back(self, demands: Iterable[Demand]) -> None:
        self._passes.appendleft([[Waiting(*demand) for demand in demands]])

    def clear(self) -> None:
        self._passes.clear()
        self._next = None

    def tables(self) -> set[Sequence[str]]:
        """Of the demands that have been read."""
        shares = chain.from_iterable(self._passes)
        return {each.table for share in shares for each in share if each.numbers}

    def withdraw(self, names: Set[str]) -> None:
        """Drops every demand that has one of those bots."""
        for share in chain.from_iterable(self._passes):
            share[:] = [each for each in share if names.isdisjoint(each.table)]
        if self._next:
            rest = chain([self._next], self._unread)
            self.read_from(each for each in rest if names.isdisjoint(each.table))

    def for_worker(self, worker: int) -> Iterator[Waiting]:
        """In each pass: its own stretch, then the far end of one that is well behind."""
        for share in chain.from_iterable(self._passes):
            share[:] = [each for each in share if each.numbers]
        self._passes = deque(filter(any, self._passes))
        for shares in chain(list(self._passes), iter(self._read_pass, None)):
            yield from (own := shares[worker % len(shares)])
            if len(longest := max(shares, key=len)) > 2 * len(own):
                yield from reversed(longest)

    def _read_pass(self) -> _Pass | None:
        held = sum(len(share) for shares in self._passes for share in shares)
        if self._next is None or len(self._passes) >= _MOST_PASSES or held >= _MOST_DEMANDS:
            return None
        read: dict[Sequence[str], Waiting] = {}
        while self._next and self._next.table not in read and len(read) < _LONGEST_PASS:
            read[self._next.table] = Waiting(*self._next)
            self._next = next(self._unread, None)
        every, count = list(read.values()), self._workers if len(read) >= _WORTH_SPLITTING else 1
        cuts = [len(every) * at // count for at in range(count + 1)]
        self._passes.append([every[cuts[at] : cuts[at + 1]] for at in range(count)])
        return self._passes[-1]
