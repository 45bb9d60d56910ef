"""Win shares and ratings from wins with the luck taken out."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from croupier_tournaments.results.intervals import STANDARD_ERRORS
from croupier_tournaments.results.ratings import (
    ELO,
    MEAN_RATING,
    Deals,
    Fit,
    fit_deals,
    sum_by_pair,
)
from croupier_tournaments.sums.luck import ONE_WIN, Luck

_Floats = NDArray[np.float64]


class Share(NamedTuple):
    """A share with its 95% interval. An estimate that falls outside 0 to 1 is clipped."""

    adjusted_win_share: float
    adjusted_low: float
    adjusted_high: float


class Adjusted:
    """A stage's luck-adjusted results. `tables[match]` has the match's bot numbers, by position."""

    def __init__(self, bots: int, tables: NDArray[np.int64], lucks: Sequence[Luck]) -> None:
        self._bots, self._tables, seats = bots, tables, tables.shape[1]
        self._deals = np.array([luck.deals for luck in lucks], float)
        wins = np.array([luck.wins for luck in lucks], float).reshape(-1, seats) / ONE_WIN
        products = np.array([luck.products for luck in lucks], float).reshape(-1, seats, seats)
        self._means = wins / self._deals[:, None]
        self._scatters = products / ONE_WIN**2 - wins[:, :, None] * self._means[:, None]

    def shares(self) -> list[Share]:
        """Each bot's adjusted win share. The interval comes from the bot's rating relative to its
        opponents, converted to a share of wins at its tables. It therefore agrees with the ranks
        and chances, which come from the same fit."""
        fit, seats = self._fit, self._tables.shape[1]
        odds = np.exp((fit.ratings - MEAN_RATING) / ELO)[self._tables]
        chances = odds / odds.sum(1, keepdims=True)
        # Weight each opponent by how much its strength affects the bot's share.
        at_tables = Deals(self._tables.T, chances.T, self._deals)
        weights = sum_by_pair(self._bots, at_tables, chances.T, chances.T)
        np.fill_diagonal(weights, 0)
        played = weights.any(1)
        leads = np.eye(self._bots) - weights / np.where(played, weights.sum(1), 1)[:, None]
        errors = np.sqrt((leads @ fit.covariance * leads).sum(1).clip(0))
        factors = np.exp(STANDARD_ERRORS * errors / ELO)[self._tables]
        least, fitted, most = (
            self._mean(chances * factor / (chances * factor + 1 - chances))
            for factor in (1 / factors, 1, factors)
        )
        # The fitted share differs a little from the observed share, so the interval covers both.
        seen = self._mean(self._means / seats)
        low = least + np.minimum(seen - fitted, 0)
        high = np.where(played, most + np.maximum(seen - fitted, 0), 1)
        return list(map(Share, *np.clip([seen, low, high], 0, 1).round(6).tolist()))

    def fit(self) -> Fit:
        return self._fit

    @cached_property
    def _fit(self) -> Fit:
        """The fit needs only the mean and the scatter of each table's deals. So it is given a few
        stand-in deals with the same mean and scatter: two for each direction of scatter."""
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

    def _mean(self, by_position: _Floats) -> _Floats:
        """Each bot's mean of `by_position[match, position]`, weighted by the matches' deals."""
        seated, deals = self._tables.ravel(), np.repeat(self._deals, self._tables.shape[1])
        totals = np.bincount(seated, deals * by_position.ravel(), self._bots)
        return totals / np.maximum(np.bincount(seated, deals, self._bots), 1)
