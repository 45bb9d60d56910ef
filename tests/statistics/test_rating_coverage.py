"""The intervals against simulated tournaments whose true ratings are known.

Run with `-s` to print the table of docs/ratings.md.
"""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from croupier_tournaments.results.ratings import DealResults, rate

RATINGS = 1500  # for each case


def independent(rng, chances, deals, seats):
    return rng.choice(seats, (deals, seats), p=chances)


def sweeps(rng, chances, deals, seats):
    """In 70% of deals, whoever wins the first game wins them all."""
    winners = independent(rng, chances, deals, seats)
    return np.where(rng.random((deals, 1)) < 0.7, winners[:, :1], winners)


def seat_luck(rng, chances, deals, seats):
    """The dice belong to the seats, so that equal bots would win one game of a deal each."""
    luck = (rng.random((deals, 1)) + np.arange(seats) / seats) % 1
    return np.searchsorted(np.cumsum(chances)[:-1], luck)


def simulated(rng, truth, seats, deals, relation):
    for table in combinations(range(len(truth)), seats):
        odds = 10 ** (truth[list(table)] / 400)
        masks = 1 << relation(rng, odds / odds.sum(), deals, seats)
        for winners, count in Counter(map(tuple, np.sort(masks).tolist())).items():
            yield DealResults(table, winners, count)


@pytest.mark.parametrize("relation", [independent, sweeps, seat_luck])
@pytest.mark.parametrize(
    ("bots", "seats", "deals"),
    [(2, 2, 50), (6, 2, 5), (6, 2, 200), (20, 2, 2), (4, 4, 50), (6, 4, 5), (6, 4, 100)],
)
@pytest.mark.slow
def test_intervals_cover_the_truth(bots, seats, deals, relation):
    rng = np.random.default_rng([bots, seats, deals])
    covered, ranked = [], []
    for _ in range(RATINGS // bots):
        truth = rng.uniform(-400, 400, bots)
        truth -= truth.mean()
        truth = 1500 + truth * min(1, 400 / abs(truth).max())
        ratings = rate(bots, simulated(rng, truth, seats, deals, relation))
        for rating, true in zip(ratings, truth, strict=True):
            covered.append(rating.low <= true <= rating.high)
            ranked.append(rating.best_rank <= (truth >= true).sum() <= rating.worst_rank)
    print(f"\n{bots} bots, {seats} seats, {deals} deals, {relation.__name__}:", end=" ")
    print(f"ratings {np.mean(covered):.1%}, ranks {np.mean(ranked):.1%}")
    # While deals are few, an interval allows for sweeps, which seat luck all but rules out.
    cautious = relation is seat_luck and seats == 4 and deals < 100
    assert 0.92 <= np.mean(covered) <= (0.995 if cautious else 0.98)
    assert np.mean(ranked) >= 0.95
