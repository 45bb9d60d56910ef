"""The deals that are wanted, and which of them each worker is given."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Set
from itertools import chain

from croupier_server.program import is_remote
from croupier_tournaments.runner.credit import Credit
from croupier_tournaments.runner.orders import Bot, Lineup
from croupier_tournaments.runner.reuse import grouped_for_reuse
from croupier_tournaments.sums import spans
from croupier_tournaments.sums.spans import Spans

_BUSY_BOTS = 8
"""A worker has at most as much work as this many bots with all their credit in use."""
# The fewest deals that a table gets at its turn, since each match has a fixed cost.
_FEWEST_DEALS = 10


class Workload:
    """The deals that one worker has."""

    def __init__(self) -> None:
        self.deals: dict[Lineup, set[int]] = {}
        self.counts: Counter[Bot] = Counter()

    def add(self, lineup: Lineup, numbers: range) -> None:
        self.deals.setdefault(lineup, set()).update(numbers)
        self.counts.update(dict.fromkeys(lineup, len(numbers)))

    def remove(self, lineup: Lineup, numbers: Set[int]) -> None:
        self.deals[lineup] -= numbers
        self.counts -= Counter(dict.fromkeys(lineup, len(numbers)))
        if not self.deals[lineup]:
            del self.deals[lineup]


class Backlog:
    """Gives the waiting deals to workers.

    If a worker can keep the whole field running, tables take turns, so that early standings mean
    something. Otherwise they are finished in an order that restarts few bots, and each worker
    begins at its own part of that order.
    """

    def __init__(self, credit: Credit) -> None:
        self.waiting: dict[Lineup, Spans] = {}
        self.workloads: defaultdict[str, Workload] = defaultdict(Workload)
        self._credit = credit
        self._order: list[Lineup] = []
        self._field = 0

    def add(self, wanted: Iterable[tuple[Lineup, range]]) -> None:
        for lineup, numbers in wanted:
            if numbers:
                self.waiting[lineup] = spans.joined([*self.waiting.get(lineup, ()), numbers])
                self._order = []
        self._field = len(set(chain(*self.waiting)))

    def withdraw(self, bot: Bot) -> None:
        self.waiting = {each: left for each, left in self.waiting.items() if bot not in each}

    def pending(self) -> Counter[Lineup]:
        """How many deals each table has, waiting or in play."""
        deals = Counter({lineup: sum(map(len, left)) for lineup, left in self.waiting.items()})
        for workload in self.workloads.values():
            deals.update({lineup: len(numbers) for lineup, numbers in workload.deals.items()})
        return deals

    def bots_in_play(self) -> set[Bot]:
        return set(chain(*(workload.counts for workload in self.workloads.values())))

    def has_room(self, worker: str) -> bool:
        return self._load(self.workloads[worker]) < _BUSY_BOTS

    def room(self, bot: Bot, worker: str) -> int:
        """How many more deals the worker may have of this bot. Until a bot has finished a game, all
        the workers share one credit for it."""
        workers = self.workloads if self._credit.is_new(bot) else [worker]
        return self._credit.of(bot) - sum(self.workloads[each].counts[bot] for each in workers)

    def deal(self, worker: str, start: float, resident: int) -> dict[Lineup, Spans]:
        """The worker's next deals. `start` is its place among the workers, from 0 up to 1, and
        `resident` is how many bots it can keep running."""
        dealt: dict[Lineup, Spans] = {}
        while self.has_room(worker) and (more := list(self._offer(worker, start, resident))):
            for lineup, numbers in more:
                dealt[lineup] = spans.joined([*dealt.get(lineup, ()), numbers])
        return dealt

    def _offer(self, worker: str, start: float, resident: int) -> Iterator[tuple[Lineup, range]]:
        """Gives each table in turn what its bots have room for, until the worker is full."""
        workload, fits = self.workloads[worker], self._field <= resident
        if not (fits or self._order):
            self._order = list(grouped_for_reuse(list(self.waiting), resident))
        first = int(start * len(self._order))
        order = list(self.waiting) if fits else self._order[first:] + self._order[:first]
        load, needed, full = self._load(workload), set(workload.counts), set[Bot]()
        for lineup in filter(self.waiting.__contains__, order):
            if not fits or len(workload.counts) + len(lineup) > resident:
                needed.update(lineup)  # A waiting table reserves processes for its bots.
            if load >= _BUSY_BOTS or len(needed.union(lineup)) > resident:
                return
            if full.isdisjoint(lineup):
                rooms = {bot: self.room(bot, worker) for bot in lineup}
                full.update(bot for bot, room in rooms.items() if room <= 0)
                if numbers := self._take(lineup, min(rooms.values()), fits):
                    workload.add(lineup, numbers)
                    needed.update(lineup)
                    load += sum(self._load_of(bot, len(numbers)) for bot in lineup)
                    yield lineup, numbers

    def _take(self, lineup: Lineup, most: int, in_turns: bool) -> range:
        first, *rest = self.waiting[lineup]
        if any(map(self._credit.is_new, lineup)):  # one deal shows how quick the table is
            most = min(most, not any(lineup in each.deals for each in self.workloads.values()))
        elif in_turns:
            most = min(most, max(_FEWEST_DEALS, first.start // 4))
        if numbers := first[: max(0, most)]:
            del self.waiting[lineup]
            if left := spans.joined([first[len(numbers) :], *rest]):
                self.waiting[lineup] = left  # at the back of the queue
        return numbers

    def _load(self, workload: Workload) -> float:
        return sum(min(1, self._load_of(bot, deals)) for bot, deals in workload.counts.items())

    def _load_of(self, bot: Bot, deals: int) -> float:
        """A remote bot thinks on its own machine, so it is no load on a worker."""
        return 0 if is_remote(bot[1]) else deals / self._credit.of(bot)
