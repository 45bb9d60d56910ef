"""The interval of a mean over deals. docs/ratings.md gives the methods.

Use `mean_interval` when the number of deals does not depend on the results, and `Evidence` when the
results may stop play.
"""

from collections.abc import Callable
from math import log, sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

CONFIDENCE = 0.95
STANDARD_ERRORS = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
_UNSEEN_DEALS = 1.5
"""A short run may have missed a rare result, so each end of an interval counts this many more deals
of the worst kind. For wins and losses that comes close to the exact Clopper-Pearson interval."""

_MOST_AT_RISK = 0.9  # the share of a purse that the gambler in `Evidence` may lose on a deal
# The gambler in `Evidence` has three purses. The largest is staked for the difference that matters
# to the caller. The others are staked for a large and a huge difference, which narrows the interval
# between unequal bots.
_LOG_PURSES = np.log([0.88, 0.08, 0.04])
_LARGE_DIFFERENCES = 0.1, 0.4

_Floats = NDArray[np.float64]


class Interval(NamedTuple):
    low: float
    high: float


def mean_interval(deals: float, mean: float, variance: float, scores: Interval) -> Interval:
    """The interval of a mean, given the scores' mean and variance, and their possible range."""

    def end(extreme: float, side: int) -> float:
        total = deals + _UNSEEN_DEALS
        unseen, distance = _UNSEEN_DEALS / total, extreme - mean
        spread = (1 - unseen) * (variance + unseen * distance**2)
        return mean + unseen * distance + side * STANDARD_ERRORS * sqrt(spread / total)

    return Interval(max(scores.low, end(scores.low, -1)), min(scores.high, end(scores.high, 1)))


def share_interval(deals: float, mean: float, variance: float) -> Interval:
    """The interval of a win share. A deal's luck-adjusted share can lie outside 0 to 1."""
    ends = mean_interval(deals, mean, variance, Interval(min(0, mean - 0.5), max(1, mean + 0.5)))
    return Interval(*(min(max(end, 0.0), 1.0) for end in ends))


class Evidence:
    """Evidence about the mean of scores from 0 to 1, which is valid whenever play stops.

    To test a supposed mean, a gambler starts with 1 and bets on each score, at odds that are fair
    if that mean is true. The chance of ever reaching 1/p by luck is then at most p (Ville's
    inequality). The logarithm of the gambler's wealth is the evidence against that mean.
    """

    def __init__(self, scores: ArrayLike, rivals: Interval) -> None:
        """The stakes are sized to tell the two means in `rivals` apart as early as possible.

        A score outside 0 to 1 widens the range that the stakes allow for, from that deal on.
        """
        self._scores = scores = np.asarray(scores, float)
        self._least = np.minimum.accumulate(scores.clip(max=0))
        self._most = np.maximum.accumulate(scores.clip(min=1))
        # A stake may depend only on earlier scores, so the variance starts from one imaginary won
        # deal and one tied deal.
        squares = (scores - sum(rivals) / 2) ** 2
        variances = (0.25 + squares.cumsum() - squares) / (2 + np.arange(len(scores)))
        differences = np.array([rivals.high - rivals.low, *_LARGE_DIFFERENCES])
        self._stakes = differences[:, None] / variances

    def above(self, mean: float) -> _Floats:
        """After each deal, the evidence that the true mean is above `mean`."""
        return self._wealth(self._scores - mean, mean - self._least)

    def below(self, mean: float) -> _Floats:
        return self._wealth(mean - self._scores, self._most - mean)

    def interval(
        self, too_high: Callable[[float], float], too_low: Callable[[float], float]
    ) -> Interval:
        """`too_high(mean)` and `too_low(mean)` are the allowed risks that the interval lies above
        and below a true mean. `too_high` must not rise with the mean, and `too_low` must not
        fall."""
        if not len(self._scores):
            return Interval(0.0, 1.0)

        def too_small(mean: float) -> bool:
            evidence = self._last_wealth(self._scores - mean, mean - self._least)
            return evidence > -log(too_high(mean))

        def too_large(mean: float) -> bool:
            evidence = self._last_wealth(mean - self._scores, self._most - mean)
            return evidence > -log(too_low(mean))

        return Interval(_first_allowed(0.0, 1.0, too_small), _first_allowed(1.0, 0.0, too_large))

    def _wealth(self, gains: _Floats, worst_losses: _Floats) -> _Floats:
        purses = _LOG_PURSES[:, None] + self._growth(gains, worst_losses).cumsum(axis=1)
        wealth: _Floats = np.logaddexp.reduce(purses)
        return wealth

    def _last_wealth(self, gains: _Floats, worst_losses: _Floats) -> float:
        """The last element of `_wealth`, at a fraction of the cost."""
        return float(np.logaddexp.reduce(_LOG_PURSES + self._growth(gains, worst_losses).sum(1)))

    def _growth(self, gains: _Floats, worst_losses: _Floats) -> _Floats:
        """`[purse, deal]`: the logarithm of the factor by which the deal changes the purse."""
        growth: _Floats = np.log1p(np.minimum(self._stakes, _MOST_AT_RISK / worst_losses) * gains)
        return growth


def _first_allowed(outside: float, inside: float, ruled_out: Callable[[float], bool]) -> float:
    while abs(inside - outside) > 1e-6:
        middle = (inside + outside) / 2
        outside, inside = (middle, inside) if ruled_out(middle) else (outside, middle)
    return inside
