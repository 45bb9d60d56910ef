"""The one rule that puts a bot out: it faults in more than `limits.restarts` games in a row."""

from collections.abc import Set
from itertools import count, takewhile
from math import ceil

from croupier.wire import FaultKind, fault_name
from croupier_server.games.offence import Offence
from croupier_server.terms import Terms

_SHORTEST_RUN = 8  # In games. A long match would have shorter runs of faults by chance.


def fatal_run(terms: Terms) -> int:
    """How many deals in a row a bot must forfeit at one table to be out."""
    return ceil(max(terms.limits.restarts + 1, _SHORTEST_RUN) / terms.rules.seats)


def completes_run(forfeited: Set[int], number: int, terms: Terms) -> bool:
    """Whether deal `number` is in a fatal run. `forfeited` has the numbers of the table's deals in
    which the bot faulted in every game, so the order of play does not matter."""
    before = takewhile(forfeited.__contains__, count(number - 1, -1))
    after = takewhile(forfeited.__contains__, count(number))
    return len([*before, *after]) >= fatal_run(terms)


def out_for(kind: FaultKind, terms: Terms) -> Offence:
    """Why a bot is out. Anyone may see the message, since the bot wrote no part of it."""
    run = f"more than {terms.limits.restarts} games in a row"
    return Offence(kind, f"faulted in {run} ({fault_name(kind)})")
