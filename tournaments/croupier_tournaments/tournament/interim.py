"""What a stage's stored games say so far, from which its next tables are drawn."""

from collections.abc import Sequence
from typing import NamedTuple

from croupier.dice import keyed
from croupier_tournaments.results.ratings import Fit
from croupier_tournaments.results.stage_sums import StageSums
from croupier_tournaments.results.standings import standings
from croupier_tournaments.store import Stage, Store, Tournament


class Interim(NamedTuple):
    store: Store
    tournament: Tournament
    stage: str

    def ranking(self) -> list[str]:
        """The bots, best first. Lots drawn from the secret break ties, so that no name is
        favoured."""
        store, tournament, stage = self
        rows = [row for row in standings(store, tournament, stage).rows if not row.out]
        rows.sort(key=lambda row: (row.rank, keyed(tournament.secret, f"lot\n{stage}\n{row.name}")))
        return [row.name for row in rows]

    def fit(self, names: Sequence[str]) -> Fit:
        """Ratings from the games among these bots, with luck taken out if the tournament ranks
        so."""
        sums = self.store.sums(self.tournament)
        current = {name: entry for entry in sums.entries if entry.current for name in entry.names}
        stage, entrants = Stage(self.stage, 0, "adaptive"), [current[name] for name in names]
        return StageSums(sums, stage, entrants, self.tournament).fit()
