"""The adaptive format, with real bots. Large fields are simulated in tests/statistics."""

import time
from collections import Counter
from pathlib import Path

import pytest

from croupier.errors import InputError
from croupier_tournaments.results.standings import standings
from croupier_tournaments.results.verify import verify_store
from croupier_tournaments.runner.pool import LocalPool
from croupier_tournaments.store import Store
from croupier_tournaments.tournament.estimate import estimate
from croupier_tournaments.tournament.observer import Observer
from croupier_tournaments.tournament.plan import plan_from_settings
from croupier_tournaments.tournament.run import run
from helpers import house, misbehaving

RIVALS = [house("blocker"), house("greedy"), house("random"), house("random 2", "random")]
CLEAR = [house("blocker"), house("random")]


class StoppedError(Exception):
    pass


class Stopper(Observer):
    """Ends the run with games in play, and with no chance to store anything more."""

    def __init__(self, games):
        self.games = games

    def progress(self, stage, done, *_):
        if done >= self.games:
            raise StoppedError


@pytest.fixture
def store(tmp_path):
    with Store.open(tmp_path / "croupier.db", create=True) as opened:
        yield opened


def plan(bots, **settings):
    settings = {"format": "adaptive", "seed": 5, "rounds": 1, "bots": bots} | settings
    return plan_from_settings(settings, Path(), lambda: None)


def play(store, bots, observer=None, workers=1, **settings):
    with LocalPool(workers) as pool:
        return run(plan(bots, **settings), store, pool, observer)


def games_of(store, tournament):
    return {row.name: row.games for row in standings(store, tournament).rows}


def matches(store, tournament):
    return [(m.names, m.played, m.tally.outcomes) for m in store.matches(tournament) if m.counts]


@pytest.mark.slow
@pytest.mark.parametrize(
    "scoring", [{}, {"luck": True, "rank_by": "adjusted"}], ids=["raw", "luck"]
)
def test_a_seed_gives_the_same_games_with_any_workers_and_after_a_stop(store, scoring):
    settings = {"games": 601} | scoring
    whole = play(store, RIVALS, name="whole", **settings)
    with pytest.raises(StoppedError):
        play(store, RIVALS, Stopper(350), workers=2, name="stopped", **settings)
    resumed = play(store, RIVALS, workers=2, name="stopped", **settings)
    assert matches(store, resumed) == matches(store, whole)
    assert verify_store(store, resumed).games == 600
    games = games_of(store, whole)
    assert min(games.values()) >= 150  # its even share of the field's half
    assert games["random"] > games["blocker"]  # the third place is the one in doubt


def test_it_stops_when_the_places_are_settled_and_a_rerun_plays_nothing(store):
    tournament = play(store, CLEAR, games=1_000_000)
    assert (played := store.stored_games(tournament)) < 1000
    assert standings(store, tournament).finished
    assert store.stored_games(play(store, CLEAR, games=1_000_000)) == played
    assert estimate(plan(CLEAR, games=1_000_000), store, None) == (played, 0, 0)


@pytest.mark.slow
def test_hours_end_on_time_across_a_stop(store):
    began, settings = time.monotonic(), {"hours": 12 / 3600, "field_share": 1}
    with pytest.raises(StoppedError):
        play(store, RIVALS, Stopper(100), **settings)
    tournament = play(store, RIVALS, **settings)
    (stage,) = store.stages(tournament)
    spent = sum(heat["seconds"] for heat in stage.heats)
    assert stage.finished
    assert spent <= time.monotonic() - began + 2.1
    assert spent < 13  # the clock is read once a second, later on a busy machine
    assert store.stored_games(play(store, RIVALS, **settings)) == store.stored_games(tournament)


def test_a_newcomer_catches_up_once_there_is_a_budget_for_it(store):
    play(store, RIVALS[1:], games=120)
    with pytest.raises(InputError, match=r'"blocker" has no game\. Raise games'):
        play(store, RIVALS, games=120)
    tournament = play(store, RIVALS, games=220)
    assert store.stored_games(tournament) == 220
    assert games_of(store, tournament)["blocker"] >= 44  # what each bot had of the even heat
    changed = play(store, [*RIVALS[:3], house("random 2", "greedy")], games=220)
    assert standings(store, changed).games == 220


def test_a_bot_that_is_put_out_costs_no_more_than_the_budget_and_spoils_no_seed(store):
    bots, settings = [*RIVALS[1:], misbehaving("exception")], {"limits": {"restarts": 1}}
    one, two = (play(store, bots, workers=n, name=str(n), games=300, **settings) for n in (1, 2))
    assert matches(store, one) == matches(store, two)
    assert store.stored_games(one) <= 300
    assert standings(store, one).rows[-1].out


def test_the_work_in_unfinished_games_is_reported(store):
    seen = []

    class Watcher(Observer):
        def progress(self, stage, done, total, under_way, seconds_left):
            seen.append(under_way)

    tournament = play(store, CLEAR, Watcher(), format="round-robin", deals=1500)
    assert 0 < max(seen) < store.stored_games(tournament)
    assert seen[-1] == 0


def test_stages_have_a_budget_each_and_the_first_settles_who_goes_on(store):
    settings = {"games": 200, "stages": [{"top": 2, "format": "adaptive", "games": 20}]}
    assert plan(RIVALS, **settings).stages[0].schedule.places == 2
    with LocalPool(1) as pool:
        assert estimate(plan(RIVALS, **settings), store, pool)[:2] == (220, 220)
    played = Counter()
    for match in store.matches(play(store, RIVALS, seed=None, **settings)):
        played[match.stage] += 2 * match.deals
    assert 100 <= played["main"] <= 200
    assert played["final"] == 20


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "games: is missing.*games or hours"),
        ({"games": 100, "hours": 1}, "hours: cannot be given with games"),
        ({"games": 7}, "games: must be 8 or more"),
        ({"hours": 0}, "hours: .*0.001"),
        ({"hours": "8h"}, "hours: .*a number"),
        ({"games": 100, "deals": 5}, "deals: are chosen"),
        ({"games": 100, "places": 0}, 'places: must be .* or "all", not 0'),
        ({"games": 100, "places": "top"}, 'places: must be .* or "all"'),
        ({"games": 100, "field_share": 50}, "field_share: .*1"),
        ({"format": "swiss", "field_share": 0}, 'field_share: is allowed only with .*"adaptive"'),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        plan(RIVALS, **settings)
