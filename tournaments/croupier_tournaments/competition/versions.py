"""How each version did on the ladder, including versions that have been replaced."""

from dataclasses import replace
from typing import NamedTuple

from croupier_tournaments.results.stage_sums import StageSums
from croupier_tournaments.store import Entry, Store, Tournament


class Career(NamedTuple):
    entry: Entry
    games: int
    faults: int
    rating: float | None
    """None if the version has no game that counts."""
    low: float
    high: float


def careers(store: Store, ladder: Tournament) -> dict[tuple[str, str], Career]:
    """Each version's results, by bot name and version. All versions are rated together from all
    their games, on a scale where the versions that play now have the standings' mean rating."""
    sums = store.sums(ladder)
    if not (sums.stages and sums.entries):
        return {}
    stage, ladder = sums.stages[0], replace(ladder, luck=False)
    totals = StageSums(sums, stage, sums.entries, ladder).totals()
    rated = [e for e in sums.entries if not (e.disqualified or e.no_start or e.out)]
    results = StageSums(sums, stage, rated, ladder)
    played = {rated[at].id: at for at, games in enumerate(results.games()) if games}
    playing = [at for at in played.values() if rated[at].current]
    ratings = results.real_fit(playing).intervals() if played else []
    return {
        (entry.name, entry.version): Career(
            entry,
            int(total["games"]),
            int(total["faults"]),
            *(ratings[played[entry.id]] if entry.id in played else (None, 0.0, 0.0)),
        )
        for entry, total in zip(sums.entries, totals, strict=True)
    }
