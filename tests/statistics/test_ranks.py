"""Chances, ranges of ranks and cycles, in simulated fields whose truth is known.

Run with `-s` to print the figures of docs/ratings.md.
"""

from itertools import combinations, pairwise

import numpy as np
import pytest

from croupier_tournaments.results.adjusted import Adjusted
from croupier_tournaments.results.cycles import FALSE_ALARMS, CycleStep, cycles
from croupier_tournaments.results.ranks import rank_ranges, top_chances
from croupier_tournaments.results.ratings import Deals, fit_deals
from croupier_tournaments.sums.luck import ONE_WIN, Luck
from deal_results import DealResults, fit
from simulated_scores import luck_taken_out


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def shares_at(truth, tables):
    odds = 10 ** (truth[tables] / 400)
    return odds / odds.sum(1, keepdims=True)


def real(rng, truth, tables, deals):
    """The fit of so many deals at each table, whose games are independent."""
    seats = tables.shape[1]
    ways = [way for way in np.ndindex(*[seats + 1] * seats) if sum(way) == seats]
    ways, factorials = np.array(ways), np.cumprod([1, *range(1, seats + 1)])
    chances = np.exp(np.log(shares_at(truth, tables)) @ ways.T) / factorials[ways].prod(1)
    counts = rng.multinomial(deals, chances / chances.sum(1, keepdims=True))
    table, way = counts.nonzero()
    return fit_deals(
        len(truth), [Deals(tables[table].T, 1.0 * ways[way].T, 1.0 * counts[table, way])]
    )


def adjusted_of(bots, tables, shares):
    """`shares[table, deal]` is the first bot's."""
    wins = (np.stack([shares, 1 - shares], axis=2) * 2 * ONE_WIN).astype(np.int64)
    sums = zip(wins.sum(1).tolist(), wins.transpose(0, 2, 1) @ wins, strict=True)
    lucks = [Luck(0, shares.shape[1], own, products.ravel().tolist()) for own, products in sums]
    return Adjusted(bots, tables, lucks)


def adjusted(rng, truth, tables, deals):
    shares = luck_taken_out(rng, shares_at(truth, tables)[:, :1], (len(tables), deals))
    return adjusted_of(len(truth), tables, shares).fit()


def everyone(bots, seats):
    return np.array(list(combinations(range(bots), seats)))


@pytest.mark.parametrize(
    ("play", "bots", "seats", "deals"), [(real, 12, 2, 40), (real, 7, 4, 10), (adjusted, 6, 2, 200)]
)
def test_chance_first_is_calibrated_and_the_ranges_of_ranks_hold(rng, play, bots, seats, deals):
    tables, said, first, held = everyone(bots, seats), [], [], []
    for _ in range(600):
        truth = -rng.gamma(2, 70 if play is real else 7, bots)
        found = play(rng, truth, tables, deals)
        said += top_chances(found, draws=400)[:, 0].tolist()
        first += (truth == truth.max()).tolist()
        best, worst = np.transpose(rank_ranges(found))
        ranks = 1 + (-truth).argsort().argsort()
        held += ((best <= ranks) & (ranks <= worst)).tolist()
    said, first = np.array(said), np.array(first)
    for low, high in pairwise([0, 0.05, 0.3, 0.7, 0.95, 1.01]):
        among = (low <= said) & (said < high)
        print(f" {said[among].mean():.1%}:{first[among].mean():.1%}", end="")
        assert among.sum() > 100
        allowed = 0.02 + 2.5 * np.sqrt((said * (1 - said))[among].sum()) / among.sum()
        assert first[among].mean() == pytest.approx(said[among].mean(), abs=allowed)
    print(f" ranks {np.mean(held):.1%}", end="")
    assert np.mean(held) >= 0.95


def test_the_ranges_of_ranks_hold_where_all_are_nearly_equal(rng):
    truth, tables = -0.01 * np.arange(30), everyone(30, 2)
    best, worst = np.array([rank_ranges(real(rng, truth, tables, 5)) for _ in range(100)]).T
    ranks = 1 + np.arange(30)[:, None]
    print(f" {(held := ((best <= ranks) & (ranks <= worst)).mean()):.1%}", end="")
    assert held >= 0.94


def test_the_chances_of_the_top_places_add_up_and_are_the_same_each_time(rng):
    found = real(rng, np.array([0, 10, 20, 30, 500]), everyone(5, 2), 30)
    chances = top_chances(found, 3)
    assert chances.sum(0) == pytest.approx([1, 2, 3])
    assert (np.diff(chances) >= 0).all()
    assert chances[4].tolist() == [1, 1, 1]
    assert chances[:, :1].tolist() == top_chances(found).tolist()


def test_taking_the_luck_out_makes_the_ranks_surer(rng):
    truth, tables = np.array([20.0, 0, -20]), everyone(3, 2)
    assert rank_ranges(adjusted(rng, truth, tables, 200)) == [(1, 1), (2, 2), (3, 3)]
    assert (1, 1) not in rank_ranges(real(rng, truth, tables, 200))


def test_two_bots_have_firm_ranks_just_when_their_adjusted_intervals_part(rng):
    firm = set()
    for _ in range(200):
        shares = luck_taken_out(rng, rng.uniform(0.5, 1), (1, rng.integers(1, 30)))
        found = adjusted_of(2, everyone(2, 2), shares)
        (_, low, _), (_, _, high) = found.shares()
        first, second = found.fit().intervals()
        firm.add(is_firm := rank_ranges(found.fit())[0] == (1, 1))
        assert (low > high) == (first.low > second.high) == is_firm
        assert top_chances(found.fit())[0, 0] > 0.97 if is_firm else low < 0.5
    assert firm == {True, False}


def duels(**shares):
    """`ab=0.6` says that a won 60% of 2,000 games against b."""
    results = []
    for pair, share in shares.items():
        table = tuple(map("abcdef".index, pair))
        results += [DealResults(table, (1,), round(2000 * share))]
        results += [DealResults(table, (2,), round(2000 * (1 - share)))]
    names = sorted(set("".join(shares)))
    return cycles(fit(len(names), results), names)


def test_a_cycle_names_its_bots_once_and_no_others():
    (found,) = duels(ab=0.6, bc=0.6, ca=0.58, ad=0.9, bd=0.9, cd=0.9)
    assert sorted(found) == [CycleStep(*pair, "head_to_head") for pair in ("ab", "bc", "ca")]
    assert all(step.behind == after.ahead for step, after in pairwise(found))


def test_a_cycle_may_be_long_and_among_equal_ratings():
    assert [len(each) for each in duels(ab=0.6, bc=0.6, cd=0.6, de=0.6, ea=0.6)] == [5]


def test_a_bot_that_beats_one_which_does_far_better_against_the_rest_is_named():
    found = duels(ba=0.57, ac=0.9, ad=0.9, ae=0.9, bc=0.6, bd=0.6, be=0.6)
    assert found == [[CycleStep("b", "a", "head_to_head"), CycleStep("a", "b", "rating")]]


def test_margins_that_the_ratings_do_not_predict_are_no_cycle():
    assert duels(ab=0.7, bc=0.7, ac=0.7) == []


@pytest.mark.parametrize(
    ("play", "bots", "seats", "deals", "spread"),
    [(real, 3, 2, 200, 0), (real, 12, 2, 5, 100), (real, 5, 4, 50, 10), (adjusted, 4, 2, 25, 0)],
)
def test_a_transitive_field_seldom_has_a_cycle(rng, play, bots, seats, deals, spread):
    tables, names = everyone(bots, seats), list(map(str, range(bots)))
    fits = (play(rng, rng.normal(0, spread, bots), tables, deals) for _ in range(300))
    print(f" {(alarms := np.mean([bool(cycles(each, names)) for each in fits])):.1%}", end="")
    assert alarms <= FALSE_ALARMS


def test_a_cycle_of_55_percent_is_found_in_few_deals_with_the_luck_taken_out(rng):
    tables, names = np.array([[0, 1], [1, 2], [2, 0]]), ["a", "b", "c"]
    fits = (adjusted_of(3, tables, luck_taken_out(rng, 0.55, (3, 200))).fit() for _ in range(50))
    assert np.mean([bool(cycles(each, names)) for each in fits]) > 0.9
