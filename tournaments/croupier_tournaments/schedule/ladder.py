"""Who meets next on the ladder."""

import secrets
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from math import ceil

import numpy as np
from numpy.random import RandomState

from croupier_tournaments.results.ratings import Fit
from croupier_tournaments.schedule.balanced import balanced
from croupier_tournaments.schedule.pairing import doubts, pair
from croupier_tournaments.schedule.tables import Table, as_table

# Bots in a heat. They are few, since a container takes longer to start than a game to play.
_GROUP = 8
_DEALS = 25  # The most deals that a table gets each time that it is drawn.


def next_heat(
    names: Sequence[str],
    seats: int,
    games: Mapping[str, int],
    enough: int,
    fit_so_far: Callable[[], Fit],
    busy: Collection[str] = (),
    among: Collection[str] = (),
) -> dict[Table, int]:
    """More deals for the bot with the fewest games and a group around it, its own tables first.

    As in an adaptive stage, half of the play is even and half goes where ranks are in doubt.
    `games` is what each bot has had. The heat is empty once every bot has `enough`, apart from
    those that are `busy`, which sit it out. With `among`, the first bot is one of those.
    """
    rng = RandomState(list(key := secrets.token_bytes(16)))
    free = [bot for bot in rng.permutation(len(names)).tolist() if names[bot] not in busy]
    candidates = [bot for bot in free if not among or names[bot] in among]
    first = min(candidates, key=lambda bot: games[names[bot]], default=0)
    if len(free) < seats or not candidates or games[names[first]] >= enough:
        return {}

    fit, others = fit_so_far(), [bot for bot in free if bot != first]
    doubt = doubts(fit, len(names))
    rivalry = doubt[others] @ doubt[first] + 1e-9  # how far their ranks depend on each other
    chances = (rivalry / rivalry.sum() + 1 / len(others)) / 2
    group = [first, *rng.choice(others, min(_GROUP - 1, len(others)), replace=False, p=chances)]

    each = ceil((len(group) - 1) / (seats - 1))
    tables = Counter(balanced([names[bot] for bot in group], seats, each, key))
    close = pair(fit, np.isin(range(len(names)), group).astype(float), seats, tables.total(), rng)
    tables.update(as_table(seated, names) for seated in close.elements())

    # A heat at most doubles the first bot's games, so that the next is drawn from more results.
    had = games[names[first]]
    more = min(_DEALS, ceil(max(1, min(had, enough - had)) / (2 * each * seats)))
    lacking = {table: ceil((enough - min(games[n] for n in table)) / seats) for table in tables}
    order = sorted(tables, key=lambda table: (names[first] not in table, -lacking[table]))
    return {t: min(tables[t] * more, lacking[t]) for t in order if lacking[t] > 0}
