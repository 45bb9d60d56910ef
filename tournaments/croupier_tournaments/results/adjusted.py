"""Win shares and ratings from wins with the luck taken out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from croupier_tournaments.results.intervals import share_interval
from croupier_tournaments.results.ratings import Deals, Fit, fit_deals
from croupier_tournaments.sums.luck import ONE_WIN, Luck


class Share(NamedTuple):
    """With its 95% interval. An estimate can fall just outside 0 to 1, and is then cut."""

    adjusted_win_share: float
    adjusted_low: float
    adjusted_high: float


class Adjusted:
    """A stage's matches. `tables[match]` has its bots' numbers, by position."""

    def __init__(self, bots: int, tables: NDArray[np.int64], lucks: Sequence[Luck]) -> None:
        self._bots, self._tables, seats = bots, tables, tables.shape[1]
        self._deals = np.array([luck.deals for luck in lucks], float)
        wins = np.array([luck.wins for luck in lucks], float).reshape(-1, seats) / ONE_WIN
        products = np.array([luck.products for luck in lucks], float).reshape(-1, seats, seats)
        self._means = wins / self._deals[:, None]
        self._scatters = products / ONE_WIN**2 - wins[:, :, None] * self._means[:, None]

    def shares(self) -> list[Share]:
        """A bot's opponents are no matter of chance, so the scatter is taken within each table."""
        seats = self._tables.shape[1]
        deals, means = np.repeat(self._deals, seats), self._means.ravel() / seats
        scatters = self._scatters.diagonal(axis1=1, axis2=2).ravel().clip(0) / seats**2
        by_table = (
            deals,
            deals * means,
            deals * means**2,
            deals * (deals > 1),
            deals * scatters / np.maximum(deals - 1, 1),
        )
        by_bot = (np.bincount(self._tables.ravel(), each, self._bots).tolist() for each in by_table)
        return list(map(_share, *by_bot))

    def fit(self) -> Fit:
        """The fit reads only the mean and the scatter of a table's deals. So they are replaced by
        a few that have the same: two for each direction in which they scatter."""
        seats = self._tables.shape[1]
        spreads, directions = np.linalg.eigh(self._scatters / self._deals[:, None, None])
        steps = directions * np.sqrt(seats * spreads.clip(0))[:, None]
        wins = self._means[:, :, None] + np.concatenate([steps, -steps], axis=2)
        stand_ins = Deals(
            np.repeat(self._tables, 2 * seats, axis=0).T,
            wins.transpose(1, 0, 2).reshape(seats, -1),
            np.repeat(self._deals, 2 * seats) / (2 * seats),
        )
        return fit_deals(self._bots, [stand_ins])


def _share(deals: float, total: float, squares: float, measured: float, variances: float) -> Share:
    """`variances` is summed over the `measured` deals: those at tables that have two or more."""
    mean = total / max(deals, 1)
    if deals < 2:
        return Share(_cut(mean), 0.0, 1.0)
    if measured >= deals / 2:
        variance = variances / measured
    else:  # too few tables met twice, so the scatter between tables has to stand in
        variance = max(squares - total * mean, 0) / (deals - 1)
    return Share(*map(_cut, (mean, *share_interval(deals, mean, variance))))


def _cut(share: float) -> float:
    return round(min(max(share, 0.0), 1.0), 6)
