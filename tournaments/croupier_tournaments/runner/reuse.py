"""Orders tables so that a worker that cannot keep every bot running restarts few of them."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from croupier_tournaments.runner.orders import Lineup

TABLES_AT_ONCE = 8192  # Only so many are reordered together, which bounds the cost of a choice.


def grouped_for_reuse(tables: Sequence[Lineup], resident: int) -> Iterator[Lineup]:
    """The same tables, for a worker that keeps running the `resident` bots that it used last.

    The tables whose bots are all running go first. When there are none, the next is one that needs
    the fewest bots started, and needs those that most of the other such tables need too.
    """
    number = {bot: at for at, bot in enumerate(dict.fromkeys(chain(*tables)))}
    running: dict[int, None] = {}  # least recently used first
    for first in range(0, len(tables), TABLES_AT_ONCE):
        left = np.arange(first, min(first + TABLES_AT_ONCE, len(tables)))
        seats = np.array([[number[bot] for bot in tables[at]] for at in left.tolist()]).T
        while len(left):
            stopped = np.ones(len(number), np.int8)
            stopped[list(running)] = 0
            starts = stopped.take(seats).sum(0, np.int8)
            chosen = np.flatnonzero(starts == starts.min())
            if starts.min():
                wanted = np.bincount(seats[:, chosen].ravel(), minlength=len(number)) * stopped
                chosen = chosen[[wanted.take(seats[:, chosen]).sum(0).argmax()]]
            for bot in seats[:, chosen].T.ravel().tolist():
                running[bot] = running.pop(bot, None)
            running = dict.fromkeys(list(running)[-resident:])
            yield from (tables[at] for at in left[chosen].tolist())
            left, seats = np.delete(left, chosen), np.delete(seats, chosen, 1)
