"""What a stage's counted matches add up to, for each of its bots."""

import json
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from croupier_tournaments.results.adjusted import Adjusted, Share
from croupier_tournaments.results.ratings import Fit, fit_deals, tabulate
from croupier_tournaments.store import Entry, Stage, Tournament
from croupier_tournaments.store.matches import Sums
from croupier_tournaments.sums.luck import Luck
from croupier_tournaments.sums.tally import SUMS

_Floats = NDArray[np.float64]


class StageSums:
    """A stage's counted matches as arrays, with bots numbered as in `entrants`."""

    def __init__(
        self, sums: Sums, stage: Stage, entrants: Sequence[Entry], tournament: Tournament
    ) -> None:
        seats = tournament.rules.seats
        self._entrants, self._seats = entrants, seats
        index = {str(entry.id): at for at, entry in enumerate(entrants)}
        tables, deals, outcomes = [], [], []
        self._texts: list[str] = []
        for name, lineup, count, score, outcome in sums.matches:
            if name == stage.name and None not in (table := list(map(index.get, lineup.split()))):
                tables.append(table)
                deals.append(count)
                self._texts.append(score)
                outcomes.append(outcome)
        self._tables = np.array(tables, dtype=np.int64).reshape(-1, seats)
        self._games = np.array(deals, dtype=np.float64) * seats
        self._outcomes = np.fromstring(" ".join(outcomes), np.int64, sep=" ").reshape(-1, seats + 1)
        counts = [(text.count(" ") + 1) // (seats + 1) for text in outcomes]
        self._outcome_tables = np.repeat(self._tables, np.array(counts, dtype=np.int64), axis=0)
        lucks = self._scores[1] if tournament.luck else []
        whole = lucks and len(lucks) == len(deals) and all(map(Luck.covers, lucks, deals))
        self._adjusted = Adjusted(len(entrants), self._tables, lucks) if whole else None
        self._ranks_adjusted = bool(whole) and tournament.rank_by == "adjusted"
        self.ranked_by = "adjusted_" * self._ranks_adjusted + _ranked_by(stage)

    @cached_property
    def _scores(self) -> tuple[dict[str, _Floats], list[Luck]]:
        """Each of SUMS by match and position, and the luck of the matches that have it. They are
        slow to parse, and a fit of real wins does not need them."""
        numbers, lucks = [], []
        for scores in map(json.loads, self._texts):
            for name in SUMS:
                numbers += scores[name]
            if "luck" in scores:
                lucks.append(Luck(**scores["luck"]))
        sums = np.array(numbers, np.float64).reshape(-1, len(SUMS), self._seats)
        return {name: sums[:, at] for at, name in enumerate(SUMS)}, lucks

    @property
    def _sums(self) -> dict[str, _Floats]:
        return self._scores[0]

    def games(self) -> list[float]:
        """Each bot's number of games."""
        return self._by_bot(np.repeat(self._games, self._seats))

    def totals(self) -> list[dict[str, float]]:
        """Each bot's number of games, and its total of each of SUMS."""
        totals = {name: self._by_bot(each) for name, each in self._sums.items()}
        totals["games"] = self.games()
        return [dict(zip(totals, own, strict=True)) for own in zip(*totals.values(), strict=True)]

    def shares(self) -> list[Share]:
        """The luck-adjusted win shares, or [] unless every game's luck is known."""
        return self._adjusted.shares() if self._adjusted else []

    def fit(self) -> Fit:
        """The fit of the results that rank the stage, which are either adjusted or real wins."""
        return self._adjusted.fit() if self._adjusted and self._ranks_adjusted else self.real_fit()

    def real_fit(self, centre: Sequence[int] = ()) -> Fit:
        """The fit of real wins. The bots in `centre`, or by default all, average MEAN_RATING."""
        groups = tabulate(self._seats, np.hstack([self._outcome_tables, self._outcomes]))
        return fit_deals(len(self._entrants), groups, centre)

    def leads(self) -> dict[str, float]:
        """Each bot's lead over its tables' mean, in money a game. It breaks ties, because copies of
        a bot have equal leads even where their deals gave them different money."""
        money, games = self._sums["money"], self.games()
        leads = self._by_bot(self._seats * money - money.sum(1, keepdims=True))
        return {
            entry.name: lead / self._seats / max(played, 1)
            for entry, lead, played in zip(self._entrants, leads, games, strict=True)
        }

    def _by_bot(self, by_position: _Floats) -> list[float]:
        seated = self._tables.ravel()
        return list(np.bincount(seated, by_position.ravel(), len(self._entrants)).tolist())

    def meetings(self) -> tuple[_Floats, _Floats]:
        """`[a, b]`: the games that a and b shared, and a's wins in them."""
        bots, seats, tables = len(self._entrants), self._seats, self._tables
        pairs = (tables[:, :, None] * bots + tables[:, None, :]).ravel()
        wins = np.repeat(self._sums["wins"].ravel(), seats)
        met, beat = (
            np.bincount(pairs, weights, bots * bots).reshape(bots, bots).astype(np.float64)
            for weights in (np.repeat(self._games, seats * seats), wins)
        )
        return met, beat


def _ranked_by(stage: Stage) -> str:
    """Win shares are comparable only in formats where all bots meet the same opponents."""
    return "win_share" if stage.format in ("round-robin", "match") else "rating"
