"""How each version did on the ladder, the replaced ones too."""

from collections import Counter
from typing import NamedTuple

from croupier_tournaments.results.ratings import DealResults, rate
from croupier_tournaments.store import Entry, Store, Tournament


class Career(NamedTuple):
    entry: Entry
    games: int
    faults: int
    rating: float | None
    """None without a game that counts."""
    low: float
    high: float


def careers(store: Store, ladder: Tournament) -> dict[tuple[str, str], Career]:
    """By name and version. All versions are rated together, from all their games, on a scale on
    which those that play now have the standings' mean."""
    games, faults = Counter[Entry](), Counter[Entry]()
    rated: dict[Entry, int] = {}
    results = []
    for match in store.matches(ladder):
        if match.set_aside:
            continue
        for entry, kinds in zip(match.lineup, match.tally.fault_kinds, strict=True):
            games[entry] += match.deals * len(match.lineup)
            faults[entry] += kinds.total()
        if not any(entry.disqualified or entry.no_start or entry.out for entry in match.lineup):
            table = tuple([rated.setdefault(entry, len(rated)) for entry in match.lineup])
            results += [DealResults(table, *each) for each in match.tally.outcomes.items()]
    playing = [number for entry, number in rated.items() if entry.current]
    ratings = dict(zip(rated, rate(len(rated), results, playing) if rated else [], strict=True))
    found = {}
    for entry in {entry.id: entry for entry in [*store.entries(ladder), *games]}.values():
        career = Career(entry, games[entry], faults[entry], None, 0.0, 0.0)
        if each := ratings.get(entry):
            career = Career(*career[:3], each.rating, each.low, each.high)
        found[entry.name, entry.version] = career
    return found
