"""The adaptive schedule and the ladder's pairing, on results that are drawn from known ratings."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from croupier_tournaments.config.tournament import Schedule
from croupier_tournaments.results.ratings import Fit
from croupier_tournaments.schedule.formats import stage_tables
from croupier_tournaments.schedule.ladder import next_heat
from croupier_tournaments.schedule.pairing import pair


@pytest.fixture
def drawn(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    module = __import__("drawn_stage")
    for user in ("adaptive", "stage"):
        monkeypatch.setattr(f"croupier_tournaments.schedule.{user}.balanced", module.planned_once)
    return module


def known(ratings, errors):
    bots = len(ratings)
    variances = np.broadcast_to(errors, bots) ** 2.0
    return Fit(np.array(ratings, float), np.diag(variances), np.ones((bots, bots), bool))


@pytest.mark.slow
@pytest.mark.parametrize("seats", [2, 4])
def test_the_podium_is_right_more_often_and_the_field_is_still_ranked(drawn, seats):
    schedules = (
        Schedule(format="adaptive", games=18_000),
        Schedule(format="balanced", games_per_bot=600 * seats, deals=30),
    )
    ours, even = (
        drawn.Outcome(*np.mean([drawn.simulate(s, 30, seats, n)[:-1] for n in range(30)], 0), [])
        for s in schedules
    )
    assert ours.games <= even.games == 18_000
    assert ours.podium > even.podium + 0.1
    assert ours.rank_error <= 1.6 * even.rank_error
    assert min(ours.ratings_held, ours.ranks_held) >= 0.92


@pytest.mark.parametrize(("places", "busiest"), [(1, {0, 1}), ("all", {4, 5})])
def test_games_go_to_the_places_that_were_asked_for(drawn, places, busiest):
    truth = np.array([300, 280 if places == 1 else 150, 50, -50, -200, -202])
    stage = drawn.DrawnStage(6, 2, drawn.by_rating(truth, np.random.default_rng(1)))
    rows = stage.play(Schedule(format="adaptive", games=6000, places=places, field_share=0.2))
    rows.sort(key=lambda row: -row.games)
    assert {int(row.name) for row in rows[:2]} == busiest
    assert rows[-1].games >= 400


def test_a_settled_podium_ends_play_but_not_before_the_field_has_its_half(drawn):
    truth = np.array([600, 400, 200, 0, 0, 0])
    stage = drawn.DrawnStage(6, 2, drawn.by_rating(truth, np.random.default_rng(1)))
    assert {row.games for row in stage.play(Schedule(format="adaptive", games=6000))} == {1002}


def test_hours_are_shared_by_time_though_the_contenders_are_slow(drawn):
    truth = np.array([100, 98, 96, 94, *range(0, -160, -20)])
    stage = drawn.DrawnStage(12, 2, drawn.by_rating(truth, np.random.default_rng(1)))
    tables = stage_tables(Schedule(format="adaptive", hours=1), stage.names, 2, b"key", [])
    while tables.next_heat(stage):
        stage.add(demands := list(tables.demands(stage.played)))
        tables.spend(
            sum(len(deals) * (1 if min(table) < "004" else 0.05) for table, deals in demands)
        )
    field = sum(heat["seconds"] for heat in tables.heats if heat["even"])
    assert 1800 <= field < 1900
    assert max(heat["seconds"] for heat in tables.heats if not heat["even"]) < 400


@pytest.mark.parametrize("seats", [2, 3, 5])
def test_seats_follow_the_weights_and_no_bot_meets_itself(seats):
    weights = np.array([1000, 4, 4, 2, 2, 2, 1, 1, 0.0])
    groups = pair(known(range(0, 90, 10), 20), weights, seats, 800, np.random.RandomState(1))
    assert {len(set(group)) for group in groups} == {seats}
    had = np.bincount(np.ravel(list(groups.elements())), minlength=9)
    assert had[:8] == pytest.approx([800, *(weights[1:8] * 50 * (seats - 1))], abs=15)
    assert had[8] == 0


def test_on_the_ladder_a_new_version_meets_its_neighbours_until_it_has_enough():
    names = [f"{bot:02}" for bot in range(40)]
    fit = known(range(0, 800, 20), [40 if name == "30" else 3 for name in names])
    others = Counter({name: 20_000 for name in names if name != "30"})
    met = Counter()
    while heat := next_heat(names, 2, others + met, 20_000, lambda: fit):
        assert all("30" in table for table in heat)
        for table, more in heat.items():
            met.update(dict.fromkeys(table, 2 * more))
    assert 20_000 <= met.pop("30") < 20_500
    near = sum(met[name] for name in names[27:34])
    assert near > 2 * met.total() * 6 / 39  # twice what even play would give those six
