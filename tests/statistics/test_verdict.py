"""The verdict of a comparison. As a script, it prints a table of docs/ratings.md."""

from math import inf, isfinite, nan

import numpy as np
import pytest

from croupier.errors import SettingError
from croupier_tournaments.compare.verdict import FixedTest, SequentialTest, expected_score
from simulated_scores import luck_taken_out, stopped, two_games


def often_tied(rng, mean, size):
    """Four deals in five tie."""
    return rng.choice([0, 0.5, 1], size, p=[0.6 - mean, 0.8, mean - 0.4])


def fed(scores, test=SequentialTest, **settings):
    (test := test(**settings)).scores.extend(scores)
    return test


def played(scores, **settings):
    """Deal by deal, as a comparison plays."""
    test = SequentialTest(**settings)
    for score in scores:
        test.scores.append(score)
        if test.settled:
            break
    return test


def outliers(rng, mean, size):
    """Cutting these at 1 would cost 15 Elo."""
    return mean + 0.7 * (rng.random(size) < 0.1) - 0.07 + rng.normal(0, 0.03, size)


@pytest.mark.parametrize(("elo", "wrong"), [(0, "stronger"), (60, "not stronger")])
@pytest.mark.parametrize("model", [two_games, outliers])
@pytest.mark.slow
def test_the_error_rates_hold(model, elo, wrong):
    runs = model(np.random.default_rng(1), expected_score(elo), (500, 800))
    assert np.mean([stopped(run, elo1=60).verdict == wrong for run in runs]) < 0.05


def test_less_scatter_takes_fewer_deals():
    """A fixed test with the same risks, which is told the variance, takes 1,634 and 649."""
    rng = np.random.default_rng(1)
    plain, paired, adjusted = (
        np.mean([len(stopped(run).scores) for run in model(rng, 0.5, (100, 4000))])
        for model in (two_games, often_tied, luck_taken_out)
    )
    assert plain < 1150 and paired < 500 and adjusted < 110


@pytest.mark.parametrize("settings", [{}, {"alpha": 0.3, "beta": 0.01}, {"elo0": -20, "elo1": 0}])
def test_play_stops_when_the_interval_first_gives_a_verdict(settings):
    for run in luck_taken_out(np.random.default_rng(1), 0.51, (10, 600)).tolist():
        test = played(run, **settings)
        _, low, high = test.difference
        assert test.settled and not test.bounds[0] < test.llr < test.bounds[1]
        assert low > test.elo0 if test.verdict == "stronger" else high < test.elo1
        first = len(stopped(np.array(run), **settings).scores)
        assert len(test.scores) == first or first >= 200
        assert len(test.scores) == 50 or not fed(test.scores[:-1], **settings).settled


@pytest.mark.parametrize(
    ("score", "verdict"),
    [(1, "stronger"), (1.1, "stronger"), (0, "not stronger"), (0.5, "not stronger")],
)
def test_sweeps_and_identical_bots_end_promptly(score, verdict):
    test = played([score] * 100)
    assert test.verdict == verdict and 50 <= len(test.scores) <= 65


def test_ties_end_a_test_of_no_regression_in_favour():
    assert played([0.5] * 70, elo0=-20, elo1=0).verdict == "stronger"


@pytest.mark.parametrize("test", [SequentialTest, FixedTest])
@pytest.mark.parametrize("scores", [[], [1], [0] * 3, [1] * 3, [0.5] * 20])
def test_too_few_deals_cannot_tell(test, scores):
    assert fed(scores, test).verdict == "undecided"


@pytest.mark.parametrize("test", [SequentialTest, FixedTest])
@pytest.mark.parametrize("scores", [[], [1], [0], [0.5], [1] * 500, [0] * 500, [0.5] * 500])
def test_the_interval_is_finite_and_open(test, scores):
    elo, low, high = fed(scores, test).difference
    assert isfinite(low) and isfinite(high)
    assert low < elo < high


def test_the_difference_is_on_the_elo_scale():
    elo, low, high = fed([1, 0.5] * 1000, FixedTest).difference
    assert elo == pytest.approx(190.8, abs=1)
    assert high - low == pytest.approx(20.3, abs=1)


@pytest.mark.parametrize(
    "settings",
    [{"elo1": 0}, {"elo0": nan}, {"elo1": inf}, {"alpha": 0}, {"alpha": nan}, {"beta": 0.5}],
)
def test_bad_settings_are_named(settings):
    with pytest.raises(SettingError) as refusal:
        SequentialTest(**settings)
    assert [refusal.value.key] == list(settings)


if __name__ == "__main__":
    for model, longest in (two_games, 8000), (often_tied, 4000), (luck_taken_out, 600):
        for elo in (0, 20, 130)[: 2 + (model is two_games)]:
            rng, mean = np.random.default_rng(1), expected_score(elo)
            tests = [stopped(model(rng, mean, longest)) for _ in range(2000)]
            ends = [test.difference for test in tests]
            print(
                f"{model.__name__} {elo}:",
                f"stronger {np.mean([low > 0 for _, low, _ in ends]):.1%},",
                f"deals {np.mean([len(test.scores) for test in tests]):.0f},",
                f"held {np.mean([low <= elo <= high for _, low, high in ends]):.1%}",
                flush=True,
            )
