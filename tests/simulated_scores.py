"""Draws deals' scores with a given mean, for the tests of intervals and verdicts."""

import numpy as np

from croupier_tournaments.compare.verdict import FEWEST_DEALS, SequentialTest


def two_games(rng, mean, size):
    return rng.binomial(2, mean, size) / 2


def swept(rng, mean, size):
    return (rng.random(size) < mean).astype(float)


def mostly_tied(rng, mean, size):
    """The bots play alike, except in a few deals that the better one sweeps."""
    return 0.5 + np.sign(mean - 0.5) * (rng.random(size) < 2 * abs(mean - 0.5)) / 2


def luck_taken_out(rng, mean, size):
    """The scores scatter little, but for a rare blunder, and may leave 0 to 1."""
    return mean + rng.normal(0, 0.06, size) - 0.4 * ((rng.random(size) < 0.03) - 0.03)


def stopped(scores, **settings):
    """The test as it stands after the first deal at which `compare` could stop."""
    test = SequentialTest(**settings)
    test.scores.extend(scores.tolist())
    clear = np.flatnonzero(test.progress().max(axis=0)[FEWEST_DEALS - 1 :] > 1)
    if len(clear):
        del test.scores[FEWEST_DEALS + clear[0] :]
    return test
