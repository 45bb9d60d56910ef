"""Every interval that is called 95%, in up to 2,000 simulated runs whose truth is known.

With `-s`, every case has all its runs and prints its figure for docs/ratings.md.
"""

from collections import Counter
from functools import cache
from itertools import combinations, tee

import numpy as np
import pytest

from croupier_tournaments.compare.verdict import (
    FixedTest,
    expected_score,
)
from croupier_tournaments.competition.bouts import Score
from croupier_tournaments.results.adjusted import Adjusted
from croupier_tournaments.results.analysis import loss_interval
from croupier_tournaments.results.ranks import rank_ranges
from croupier_tournaments.sums.luck import ONE_WIN, Luck
from deal_results import DealResults, fit, rate
from simulated_scores import luck_taken_out, mostly_tied, stopped, swept, two_games

RUNS = 2000


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def assert_covers(pytestconfig):
    in_full = pytestconfig.getoption("capture") == "no"

    def check(intervals, truth, most=1.0):
        """It stops early once the share held is 3.5 standard errors above the 94% that it needs."""
        truths, held = np.resize(truth, RUNS).tolist(), 0
        for runs, (true, (low, high)) in enumerate(zip(truths, intervals, strict=False), 1):
            held += low <= true <= high
            if held > 0.94 * runs + 3.5 * (0.94 * 0.06 * runs) ** 0.5 and most == 1 and not in_full:
                return
        print(f" {held / RUNS:.1%}", end="")
        assert runs == RUNS
        assert 0.94 <= held / RUNS <= most

    return check


@pytest.mark.parametrize(
    ("model", "elo", "elo1", "longest"),
    [
        (two_games, 0, 20, 3000),
        (two_games, 60, 60, 600),
        (mostly_tied, 10, 20, 300),
        (swept, 500, 20, 80),
        (luck_taken_out, 20, 20, 300),
    ],
)
def test_compare_whenever_it_stops(assert_covers, rng, model, elo, elo1, longest):
    """Half of the runs are also cut short at random, as by Ctrl-C or --max-deals."""
    lengths = np.where(rng.random(RUNS) < 0.5, longest, longest ** rng.random(RUNS)).astype(int)
    tests = (stopped(model(rng, expected_score(elo), n), elo1=elo1) for n in lengths)
    assert_covers((test.difference[1:] for test in tests), elo)


SHORT_AND_LONG = [
    (two_games, 0.5, 1),
    (two_games, 0.5, 200),
    (two_games, 0.9, 5),
    (swept, 0.5, 17),
    (swept, 0.97, 30),
    (mostly_tied, 0.53, 40),
]
ADJUSTED = [(luck_taken_out, *each) for each in [(0.5, 3), (0.5, 20), (0.55, 300), (0.99, 4)]]


@pytest.mark.parametrize(("model", "truth", "deals"), SHORT_AND_LONG + ADJUSTED)
def test_the_last_test_of_a_tuning(assert_covers, rng, model, truth, deals):
    def interval(scores):
        (test := FixedTest()).scores.extend(scores)
        return map(expected_score, test.difference[1:])

    assert_covers(map(tuple, map(interval, model(rng, truth, (RUNS, deals)).tolist())), truth)


@pytest.mark.parametrize(("model", "truth", "deals"), SHORT_AND_LONG)
def test_trials_and_milestones(assert_covers, rng, model, truth, deals):
    runs = model(rng, truth, (RUNS, deals)).tolist()
    assert_covers((Score.of(run, 2).interval for run in runs), truth, 0.98 if deals > 100 else 1)


@pytest.mark.parametrize(("truth", "seconds"), [(0.5, 3), (0.5, 60), (0.9, 20)])
def test_a_bout_that_time_cuts_short_when_lost_deals_take_longer(
    assert_covers, rng, truth, seconds
):
    shares = swept(rng, truth, (RUNS, seconds))
    lengths = 1 + ((5 - 4 * shares).cumsum(axis=1) < seconds).sum(axis=1)
    runs = (run[:length] for run, length in zip(shares.tolist(), lengths, strict=True))
    assert_covers((Score.of(run, 2).interval for run in runs), truth)


def adjusted(shares):
    """Bot 0's results against one other bot for each row of `shares`."""
    wins = (shares * 2 * ONE_WIN).astype(int).tolist()
    sums = [Luck.of([[own, 2 * ONE_WIN - own] for own in row]) for row in wins]
    tables = np.array([[0, other + 1] for other in range(len(wins))])
    return Adjusted(len(wins) + 1, tables, sums)


@pytest.mark.parametrize(
    ("means", "deals"),
    [([0.5], 2), ([0.5], 20), ([0.99], 4), ([0.3, 0.5, 0.9], 1), ([0.3, 0.5, 0.9], 100)],
)
def test_adjusted_win_shares(assert_covers, rng, means, deals):
    runs = luck_taken_out(rng, np.array(means)[:, None], (RUNS, len(means), deals))
    assert_covers((adjusted(run).shares()[0][1:] for run in runs), np.mean(means))


@pytest.mark.parametrize(("gap", "deals"), [(0, 3), (0, 20), (20, 60), (20, 200), (500, 10)])
def test_adjusted_ratings(assert_covers, rng, gap, deals):
    runs = luck_taken_out(rng, expected_score(gap), (RUNS, 1, deals))
    assert_covers((adjusted(run).fit().intervals()[0][1:3] for run in runs), 1500 + gap / 2)


@pytest.mark.parametrize(("deals", "blunders"), [(2, 0.1), (10, 0), (20, 0.02), (100, 0.02)])
def test_the_loss_of_an_analysis(assert_covers, rng, deals, blunders):
    """A deal has 8 to 32 decisions, whose small losses go together. A few deals have a blunder."""

    def interval():
        counts, scales = rng.integers(8, 33, deals), rng.exponential(0.004, deals)
        lost = 0.6 * (rng.random(deals) < blunders)
        each = zip(counts.tolist(), scales.tolist(), lost.tolist(), strict=True)
        return loss_interval([[x] * (n - 1) + [x + y] for n, x, y in each], worst=2 / 20)

    assert_covers((interval() for _ in range(RUNS)), 0.004 + 0.6 * blunders / 20)


# Each of these draws the winners of a table's deals.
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


rated = cache(rate)


@pytest.mark.parametrize("relation", [independent, sweeps, seat_luck])
@pytest.mark.parametrize(
    ("gap", "deals"), [(0, 1), (0, 30), (18, 40), (550, 1), (580, 2), (800, 10), (1200, 100)]
)
def test_the_ratings_of_two_bots(assert_covers, rng, gap, deals, relation):
    truth = 1500 + np.array([gap, -gap]) / 2
    runs = (tuple(sorted(simulated(rng, truth, 2, deals, relation))) for _ in range(RUNS))
    assert_covers((rated(2, run)[0][1:3] for run in runs), truth[0])


@pytest.mark.parametrize("relation", [independent, sweeps, seat_luck])
@pytest.mark.parametrize(
    ("bots", "seats", "deals", "spread"),
    [(6, 2, 1, 800), (6, 2, 50, 800), (4, 2, 20, 1500), (4, 4, 30, 0), (6, 4, 5, 800)],
)
def test_the_ratings_and_ranks_of_a_field(assert_covers, rng, bots, seats, deals, spread, relation):
    truths = rng.uniform(0, spread, (-(-RUNS // bots), bots))
    truths += 1500 - truths.mean(axis=1, keepdims=True)
    fits, again = tee(fit(bots, simulated(rng, each, seats, deals, relation)) for each in truths)
    assert_covers((rating[1:] for each in fits for rating in each.intervals()), truths.ravel())
    if spread:
        ranks = 1 + (-truths).argsort().argsort()
        assert_covers((ends for each in again for ends in rank_ranges(each)), ranks.ravel())


def test_the_ratings_of_versions_on_the_scale_of_those_that_play_now(assert_covers, rng):
    """Bot 0 has been replaced. Of the two that play now, bot 2 is new, and has few games."""

    def interval():
        results = [
            DealResults(table, winners, count)
            for table, deals in [((0, 1), 500), ((1, 2), 10)]
            for _, winners, count in simulated(rng, np.zeros(2), 2, deals, independent)
        ]
        return rate(3, results, centre=[1, 2])[0][1:3]

    assert_covers((interval() for _ in range(RUNS)), 1500)
