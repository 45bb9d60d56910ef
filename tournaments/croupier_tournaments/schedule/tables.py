"""Tables, and a tally of who has met whom at them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import permutations

Table = tuple[str, ...]
Group = tuple[int, ...]
"""A table as sorted indices into a list of names."""


def as_table(group: Iterable[int], names: Sequence[str]) -> Table:
    return tuple(sorted([names[bot] for bot in group]))


def replaced(group: Group, old: int, new: int) -> Group:
    return tuple(sorted([new if bot == old else bot for bot in group]))


class Meetings:
    """Counts tables and meetings, by index into `names`. Other names in `planned` are ignored."""

    def __init__(self, names: Sequence[str], planned: Iterable[Table]) -> None:
        self.tables = [0] * len(names)
        self.met = [[0] * len(names) for _ in names]
        self.uses: Counter[Group] = Counter()
        index = {name: bot for bot, name in enumerate(names)}
        for table in planned:
            self.add(tuple(sorted([index[name] for name in table if name in index])))

    def add(self, group: Group, times: int = 1) -> None:
        self.uses[group] += times
        for bot in group:
            self.tables[bot] += times
        for bot, other in permutations(group, 2):
            self.met[bot][other] += times

    def meetings(self, bot: int, others: Iterable[int]) -> int:
        return sum(map(self.met[bot].__getitem__, others))
