"""How sure a ranking is, from the fit of its ratings. docs/ratings.md gives the method.

A `Fit` comes from `ratings.fit_deals` for real wins, and from `Adjusted.fit` for wins with the luck
taken out. Neither needs a store.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from croupier_tournaments.results.intervals import STANDARD_ERRORS
from croupier_tournaments.results.ratings import Fit

TOLERANCE = 5.0
"""Bots whose ratings are closer than this may be ranked either way, and still count as right."""
DRAWS = 4000
"""A chance that is estimated from this many drawn rankings has a standard error of 0.8% at most."""


def draw_ratings(fit: Fit, draws: int = DRAWS) -> NDArray[np.float32]:
    """`[draw, bot]`: ratings sampled from the fit. The same fit always gives the same draws.

    All the ratings of a draw may be shifted alike, so only their differences have a meaning.
    """
    # The covariance is singular, since ratings have a fixed mean. Adding variance that shifts all
    # ratings alike makes it positive definite. Unlike eigenvectors, whose signs are arbitrary, a
    # Cholesky factor is the same on any machine.
    largest = fit.covariance.max(initial=1.0)
    mended = fit.covariance + largest * (1 + 1e-12 * np.eye(len(fit.ratings)))
    factor = np.linalg.cholesky(mended).astype(np.float32)
    errors = _noise(draws // 2, len(factor)) @ factor.T
    drawn: NDArray[np.float32] = fit.ratings.astype(np.float32) + np.concatenate([errors, -errors])
    return drawn


def top_chances(fit: Fit, places: int = 1, draws: int = DRAWS) -> NDArray[np.float64]:
    """`[bot, k]`: the chance that the bot truly is one of the best `k + 1`.

    There is a column for each of `places`, or for each bot if they are fewer.
    """
    bots = len(fit.ratings)
    places, drawn = min(places, bots), draw_ratings(fit, draws)
    order = drawn.argmax(1)[:, None] if places == 1 else (-drawn).argsort(1)[:, :places]
    counts = np.bincount((order * places + np.arange(places)).ravel(), minlength=bots * places)
    chances: NDArray[np.float64] = counts.reshape(bots, places).cumsum(1) / len(drawn)
    return chances


def place_misses(truths: NDArray[np.floating], order: ArrayLike) -> NDArray[np.floating]:
    """`[draw, place]`: how far the true rating of the bot in each place is from that of the bot
    that deserves it. `order` has the bots in the first places, for all the draws or for each."""
    placed = np.take_along_axis(truths, np.atleast_2d(order), 1)
    misses: NDArray[np.floating] = abs(placed - np.sort(truths)[:, ::-1][:, : placed.shape[1]])
    return misses


def rank_ranges(fit: Fit) -> list[tuple[int, int]]:
    """Each bot's best and worst likely rank, from 1. Only bots clearly ahead or behind narrow it.

    The middle 95% of a bot's drawn ranks would be narrower, but that range holds the true rank only
    three times in four where many bots are nearly equal.
    """
    ahead = clearly_ahead(fit)
    return list(zip((1 + ahead.sum(0)).tolist(), (len(ahead) - ahead.sum(1)).tolist(), strict=True))


def clearly_ahead(fit: Fit, errors: float = STANDARD_ERRORS) -> NDArray[np.bool_]:
    """`[a, b]`: whether a's rating is above b's by more than `errors` standard errors."""
    own = fit.covariance.diagonal()
    margins = errors * np.sqrt((own[:, None] + own - 2 * fit.covariance).clip(0))
    ahead: NDArray[np.bool_] = fit.linked & (fit.ratings[:, None] - fit.ratings > margins)
    return ahead


@lru_cache(maxsize=2)
def _noise(draws: int, bots: int) -> NDArray[np.float32]:
    """RandomState's stream is frozen, so a later NumPy draws the same, and a run still verifies."""
    return np.random.RandomState(0).standard_normal((draws, bots)).astype(np.float32)
