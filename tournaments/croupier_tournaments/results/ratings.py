"""Bradley-Terry ratings on the Elo scale, with intervals. docs/ratings.md gives the method."""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from croupier_tournaments.results.intervals import STANDARD_ERRORS

MEAN_RATING = 1500.0

ELO = 400 / log(10)  # rating points for each unit of strength, which is in log odds
_PRIOR_PRECISION = (ELO / 500) ** 2  # before any game, a rating's standard deviation is 500
DOUBT = 3  # Intervals allow for unseen clean sweeps, which weigh as much as this many even deals.
_MAX_STEPS = 200

_Floats = NDArray[np.float64]
_Ints = NDArray[np.int64]


class Rating(NamedTuple):
    """A rating with its 95% interval."""

    rating: float
    low: float
    high: float


class Deals(NamedTuple):
    """Distinct results of deals, one per column, all with the same numbers of seats and games."""

    bots: _Ints  # [position, result]
    wins: _Floats  # [position, result], summed over the deal's games
    deals: _Floats  # [result]


class Fit(NamedTuple):
    """The fitted ratings and their uncertainty. Every interval and chance is derived from these."""

    ratings: _Floats
    covariance: _Floats
    """The covariance of the ratings."""
    linked: NDArray[np.bool_]
    """`[a, b]`: whether a chain of results leads from a to b."""
    results: Sequence[Deals] = ()

    def intervals(self) -> list[Rating]:
        margins = STANDARD_ERRORS * np.sqrt(self.covariance.diagonal().clip(0))
        # A lopsided score rests on a few upsets, which bound a bot much better towards the field
        # than away from it. So the far end is stretched, up to double, as an exact Poisson
        # interval's is.
        outwards = np.tanh((self.ratings - MEAN_RATING) / ELO)
        stretch = margins * outwards * np.minimum(2 / 3 * margins / ELO, 1)
        low = self.ratings - margins + np.minimum(stretch, 0)
        high = self.ratings + margins + np.maximum(stretch, 0)
        return list(map(Rating, self.ratings.tolist(), low.tolist(), high.tolist()))


def fit_deals(bots: int, groups: list[Deals], centre: Sequence[int] = ()) -> Fit:
    """The ratings of bots 0 to `bots - 1`. A deal's wins may be any numbers.

    The bots in `centre` have a mean of MEAN_RATING. By default, all do.
    """
    beat = np.zeros((bots, bots))
    for group in groups:
        beat += sum_by_pair(bots, group, group.wins, np.ones_like(group.wins))
    np.fill_diagonal(beat, 0)
    beat = beat.clip(0, (beat + beat.T).clip(0))  # luck-adjusted wins can be negative
    strength = _strengths(beat)
    linked = _linked(beat)
    covariance = _covariance(strength, beat, groups, linked)
    if among := list(centre):
        strength -= strength[among].mean()
        covariance -= covariance[among].mean(0)
        covariance -= covariance[:, among].mean(1, keepdims=True)
    deals = np.zeros(bots)
    for group in groups:
        deals += np.bincount(group.bots.ravel(), np.tile(group.deals, len(group.bots)), bots)
    # The scatter of a few deals is itself uncertain.
    scale = ELO * np.sqrt(1 + np.sign(deals) / np.maximum(deals, 1))
    return Fit(MEAN_RATING + ELO * strength, covariance * scale * scale[:, None], linked, groups)


def tabulate(seats: int, results: _Ints) -> list[Deals]:
    """The results that have a winner, sorted so that the order of the rows makes no difference.

    A row has the indices of a table's bots, then each game's winners as a bit mask over positions
    in the table, and last the number of deals that had this outcome.
    """
    columns = results[results[:, seats:-1].any(1) & (results[:, -1] > 0)].T
    if not columns.size:
        return []
    columns = columns[:, np.lexsort(columns)]
    won = np.arange(1 << seats) >> np.arange(seats)[:, None] & 1  # [position, mask]
    shares = won / np.maximum(won.sum(0), 1)
    wins = shares[:, columns[seats:-1]].sum(1)
    return [Deals(columns[:seats], wins, columns[-1].astype(np.float64))]


def sum_by_pair(bots: int, group: Deals, left: _Floats, right: _Floats) -> _Floats:
    """`[a, b]`: the sum, over the deals of both bots, of `left` for a times `right` for b."""
    pairs = group.bots[:, None] * bots + group.bots
    products = (left * group.deals)[:, None] * right
    sums = np.bincount(pairs.ravel(), products.ravel(), bots * bots)
    return sums.astype(np.float64, copy=False).reshape(bots, bots)


def _linked(beat: _Floats) -> NDArray[np.bool_]:
    """`[a, b]`: whether a chain of results leads from a to b."""
    met = beat + beat.T > 0
    island = np.full(len(beat), -1)
    for bot in range(len(beat)):
        reached = np.array([bot]) if island[bot] < 0 else np.array([], dtype=np.int64)
        while len(reached):
            island[reached] = bot
            reached = np.flatnonzero(met[reached].any(0) & (island < 0))
    linked: NDArray[np.bool_] = island[:, None] == island
    return linked


def _chances(strength: _Floats) -> _Floats:
    """`[a, b]`: the chance that a beats b."""
    return 0.5 + 0.5 * np.tanh((strength[:, None] - strength) / 2)


def _information(chances: _Floats, beat: _Floats) -> _Floats:
    """Minus the Hessian of the log-likelihood."""
    weights: _Floats = (beat + beat.T) * chances * chances.T
    information: _Floats = np.diag(weights.sum(1)) - weights
    return information


def _strengths(beat: _Floats) -> _Floats:
    """The most probable strengths, by Newton's method. The prior makes them sum to zero."""
    strength = np.zeros(len(beat))
    prior = _PRIOR_PRECISION * np.eye(len(beat))
    for _ in range(_MAX_STEPS):
        chances = _chances(strength)
        upsets = beat * chances.T
        gradient = upsets.sum(1) - upsets.sum(0) - _PRIOR_PRECISION * strength
        step = np.linalg.solve(_information(chances, beat) + prior, gradient)
        # A step that moves no played pair's log odds by more than 1 always improves the fit.
        reach = np.abs(step[:, None] - step).max(where=beat > 0, initial=0)
        strength += step / max(reach, 1)
        if reach < 1e-7:
            break
    return strength


def _covariance(
    strength: _Floats, beat: _Floats, groups: list[Deals], linked: NDArray[np.bool_]
) -> _Floats:
    """The covariance of the strengths, relative to the mean of the bots that have a result."""
    if not beat.any():
        return np.eye(len(beat)) / _PRIOR_PRECISION
    # An island is a group of bots linked by results. Nothing says how two islands compare, so each
    # island is as uncertain as one new bot, however large it is.
    offsets = linked * (1 - 1 / linked.sum(1)) / _PRIOR_PRECISION
    covariance: _Floats = _sandwich(strength, beat, groups) + offsets
    played = (beat + beat.T).any(1)
    covariance[played] -= covariance[played].mean(0)
    covariance[:, played] -= covariance[:, played].mean(1, keepdims=True)
    return covariance


def _sandwich(strength: _Floats, beat: _Floats, groups: list[Deals]) -> _Floats:
    """The covariance that the scatter between deals implies. Scatter is zero after a few ties or a
    clean sweep, so in each direction with little information the worst case is added to it."""
    chances = _chances(strength)
    scatter = np.zeros_like(beat)
    for group in groups:
        at_table = chances[group.bots[:, None], group.bots]
        surprise = group.wins * at_table.sum(0) - (at_table * group.wins).sum(1)
        scatter += sum_by_pair(len(beat), group, surprise, surprise)

    information, directions = np.linalg.eigh(_information(chances, beat))
    information = np.maximum(information, 0)
    even_deal, worst_ratio = _typical_deal(groups)
    doubt = DOUBT * even_deal / (information + DOUBT * even_deal)
    measured = directions.T @ scatter @ directions
    assumed = doubt * worst_ratio * information + _PRIOR_PRECISION
    response = directions / (information + _PRIOR_PRECISION)
    covariance: _Floats = response @ (measured + np.diag(assumed)) @ response.T
    return covariance


def _typical_deal(groups: list[Deals]) -> tuple[float, float]:
    """Returns the information in a deal among equal bots, and the largest possible ratio of
    variance to information, which occurs when one bot wins all of a deal's games."""
    weights = np.concatenate([group.deals * group.wins.sum(0) for group in groups])
    games = np.concatenate([group.wins.sum(0) for group in groups])
    seats = np.concatenate([np.full(len(group.deals), len(group.bots)) for group in groups])
    return (
        float(np.average(games / 2, weights=weights)),
        float(np.average(games * seats / 2, weights=weights)),
    )
