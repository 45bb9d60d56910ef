"""The estimate of the time left."""

import pytest

from croupier_tournaments.api.progress import Countdown, duration


@pytest.mark.parametrize("starting", [0, 120, 1000])
def test_the_estimate_waits_for_a_basis_and_is_not_bent_by_the_start(starting):
    countdown, total = Countdown(), 1200
    assert countdown.seconds_left(starting, 0, total) is None
    # The first game ends long after play began, and the rest of its wave just behind it.
    times = {4: 20, 8: 20.5, 16: 21, 32: 21.5} | {n: 22 + (n - 40) / 4 for n in range(40, total, 8)}
    for played, seconds in times.items():
        left = countdown.seconds_left(starting + seconds, played, total - played)
        if played < 60:
            assert left is None
        elif played >= total / 10:
            assert left == pytest.approx((total - played) / 4, rel=0.05)


def test_a_duration_is_shown_to_within_5_percent():
    assert duration(141) == "2.4 min"
    for seconds in range(10, 10_000, 7):
        number, unit = duration(seconds).split()
        assert abs(float(number) * {"s": 1, "min": 60, "h": 3600}[unit] / seconds - 1) <= 0.05
