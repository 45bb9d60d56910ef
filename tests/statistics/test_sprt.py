"""The sequential test. Run this file as a script for the table of docs/ratings.md."""

from itertools import accumulate
from math import inf, isfinite, log, nan, sqrt
from random import Random
from statistics import NormalDist, fmean
from typing import NamedTuple

import pytest

from croupier.errors import SettingError
from croupier_tournaments.compare.sprt import Decision, Sprt, expected_score

COMPARISONS = 1000


def two_games(mean):
    return {0: (1 - mean) ** 2, 0.5: 2 * mean * (1 - mean), 1: mean**2}


def mostly_ties(mean):
    """Four deals in five tie."""
    return {0: 0.6 - mean, 0.5: 0.8, 1: mean - 0.4}


def against_a_field(mean):
    """Eighths of a point, leaning to one side."""
    return {k / 8: (1 + (k - 4) * (mean - 0.5) * 1.2) / 9 for k in range(9)}


class Summary(NamedTuple):
    errors: float
    deals: float
    fixed_deals: float
    covered: float


def simulate(model, truth, **settings):
    """Comparisons whose true difference is `truth`, which is one of the two bounds."""
    rng, chances = Random(f"{model.__name__} {truth}"), model(expected_score(truth))
    scores, weights = list(chances), list(accumulate(chances.values()))
    tests = [Sprt(**settings) for _ in range(COMPARISONS)]
    for test in tests:
        while test.decision is None:
            test.add(*rng.choices(scores, cum_weights=weights))
    wrong = Decision.STRONGER if truth == tests[0].elo0 else Decision.NOT_STRONGER
    return Summary(
        errors=fmean(test.decision is wrong for test in tests),
        deals=fmean(test.deals for test in tests),
        fixed_deals=fixed_length(model, tests[0]),
        covered=fmean(low <= truth <= high for _, low, high in (t.difference for t in tests)),
    )


def fixed_length(model, test):
    """The deals that a z-test with the same error rates needs, given the true variances."""
    means = expected_score(test.elo0), expected_score(test.elo1)
    margins = (
        NormalDist().inv_cdf(1 - error) * sqrt(sum(p * (s - m) ** 2 for s, p in model(m).items()))
        for m, error in zip(means, (test.alpha, test.beta), strict=True)
    )
    return (sum(margins) / (means[1] - means[0])) ** 2


def fed(scores, **settings):
    test = Sprt(**settings)
    for score in scores:
        test.add(score)
    return test


@pytest.mark.parametrize("truth", [0, 60])
@pytest.mark.parametrize("model", [two_games, mostly_ties])
@pytest.mark.slow
def test_error_rates_hold_with_fewer_deals_than_a_fixed_test(model, truth):
    elo1 = 60
    summary = simulate(model, truth, elo1=elo1)
    sampling_error = 3 * sqrt(0.05 * 0.95 / COMPARISONS)
    assert summary.errors < 0.05 + sampling_error
    assert summary.deals < 0.75 * summary.fixed_deals
    assert summary.covered > 0.9
    if model is two_games:
        assert summary.errors > 0.05 - sampling_error


@pytest.mark.parametrize(
    ("score", "decision"),
    [(1, Decision.STRONGER), (0, Decision.NOT_STRONGER), (0.5, Decision.NOT_STRONGER)],
)
def test_sweeps_and_identical_bots_end_promptly_but_not_at_once(score, decision):
    assert fed([score] * 40).decision is None
    assert fed([score] * 55).decision is decision


def test_ties_end_a_test_of_no_regression_in_favour():
    assert fed([0.5] * 55, elo0=-20, elo1=0).decision is Decision.STRONGER


def test_wins_and_losses_alone_give_the_binomial_ratio():
    better = expected_score(20)
    expected = 30 * log(better / 0.5) + 20 * log((1 - better) / 0.5)
    assert fed([1] * 30 + [0] * 20).llr == pytest.approx(expected)


def test_many_deals_give_the_normal_approximation():
    test = fed([0.25, 0.5, 0.75, 0.51] * 1000, elo1=5)
    mean, variance, step = 0.5025, 0.03126875, expected_score(5) - 0.5
    assert test.llr == pytest.approx(4000 * step * (mean - 0.5 - step / 2) / variance, rel=0.01)


def test_alpha_sets_the_upper_bound_and_beta_the_lower():
    assert Sprt(alpha=0.01, beta=0.2).bounds == pytest.approx((log(0.2 / 0.99), log(80)))


def test_a_decision_stands():
    test = fed([1] * 55 + [0] * 200)
    assert (test.decision, test.deals) == (Decision.STRONGER, 255)
    assert test.llr < test.bounds[0]


@pytest.mark.parametrize("scores", [[], [1], [0], [0.5], [1] * 500, [0] * 500, [0.5] * 500])
def test_the_interval_is_finite_and_open(scores):
    elo, low, high = fed(scores).difference
    assert isfinite(low) and isfinite(high)
    assert low < elo < high


def test_the_interval_allows_for_results_that_have_not_come_up():
    """By the rule of three, a result unseen in 100 deals may still have a chance of 3%."""
    assert expected_score(fed([1] * 100).difference.low) < 0.97
    assert expected_score(fed([0.5] * 100).difference.high) > 0.515


def test_the_difference_is_on_the_elo_scale():
    elo, low, high = fed([1, 0.5] * 1000).difference
    assert elo == pytest.approx(190.8, abs=1)
    assert high - low == pytest.approx(20.3, abs=0.5)


@pytest.mark.parametrize(
    "settings",
    [{"elo1": 0}, {"elo0": nan}, {"elo1": inf}, {"alpha": 0}, {"alpha": nan}, {"beta": 0.5}],
)
def test_bad_settings_are_named(settings):
    with pytest.raises(SettingError) as refusal:
        Sprt(**settings)
    assert [refusal.value.key] == list(settings)


@pytest.mark.parametrize("score", [-0.1, 1.1, nan])
def test_a_score_is_from_0_to_1(score):
    with pytest.raises(ValueError, match="0 to 1"):
        Sprt().add(score)


if __name__ == "__main__":
    for model in two_games, mostly_ties, against_a_field:
        for truth in Sprt().elo0, Sprt().elo1:
            print(model.__name__, truth, simulate(model, truth), flush=True)
