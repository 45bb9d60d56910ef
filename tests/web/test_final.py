"""How a hosted final is played and ranked, and what the site says of that before and during it."""

import re
from dataclasses import replace

import numpy as np
import pytest

from croupier import Rules
from croupier.clock import Clock
from croupier_tournaments import run_tournament
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.file import CompetitionFile
from croupier_tournaments.competition.forecast import forecast
from croupier_tournaments.competition.threads.games import GamesThread
from croupier_tournaments.config.tournament import Schedule
from croupier_tournaments.config.validation import validated
from croupier_tournaments.results.standings import standings
from croupier_tournaments.runner.pool import LocalPool
from croupier_tournaments.store import Stage, Store, Tournament
from helpers import ROOT, house, wait_until
from hosting import Host, Visitor, in_seconds

DEADLINE = in_seconds(3600)


def terms(folder, begin=False, **keys):
    """The final's format, size and ranking, as a host that starts with these keys has them."""
    file = validated(CompetitionFile, {"name": "Cup", "deadline": DEADLINE} | keys, "cup")
    with (
        Store.open(folder / "cup.db", create=True) as store,
        Competition.open(store, file, folder, pytest.fail) as cup,
    ):
        schedule = cup.final_schedule
        if begin:
            store.save_stage(cup.final, Stage("final", 0, schedule.format))
        size = schedule.hours or schedule.games or schedule.deals_a_table(2)
        return schedule.format, size, cup.final.luck and cup.final.rank_by


def test_a_final_is_adaptive_and_adjusted_unless_its_file_says_otherwise(tmp_path):
    """One database goes through all the files, as when an organiser edits before the deadline."""
    for keys, expected in [
        ({}, ("adaptive", 8, "adjusted")),
        ({"final": {"deals": 7}}, ("round-robin", 7, False)),
        ({"final": {"places": "all"}}, ("adaptive", 8, "adjusted")),
        ({"final": {"format": "round-robin"}}, ("round-robin", 100, False)),
        ({"final": {"format": "Adaptive"}}, ("adaptive", 8, "adjusted")),
        ({"final": {"hours": 2}, "luck": False}, ("adaptive", 2, False)),
        ({"final": {"games": 900}, "rank_by": "real"}, ("adaptive", 900, False)),
        ({"luck": True, "rank_by": "real"}, ("adaptive", 8, "real")),
        ({"final": {"format": "swiss"}, "luck": True}, ("swiss", 100, "adjusted")),
    ]:
        assert terms(tmp_path, **keys) == expected, keys


@pytest.mark.parametrize("keys", [{}, {"final": {"format": "round-robin"}}])
def test_a_final_that_has_begun_goes_on_as_it_began(tmp_path, keys):
    """A release whose default was a round-robin stored the same as the second case does."""
    assert terms(tmp_path, begin=True, **keys) == terms(tmp_path)


def test_the_host_knows_how_much_of_the_finals_time_is_left(tmp_path):
    baselines = [house(name) | {"final": True} for name in ("greedy", "random")]
    keys = {"deadline": in_seconds(-1), "rounds": 1, "baselines": baselines, "luck": False}
    file = validated(CompetitionFile, {"name": "Cup", "final": {"hours": 2}} | keys, "cup")
    with (
        Store.open(tmp_path / "cup.db", create=True) as store,
        Competition.open(store, file, tmp_path, print) as cup,
    ):
        assert cup.freeze()
        (games := GamesThread(cup, LocalPool, 1)).step()
    assert 3600 < games.final_progress[2] < 7200


@pytest.fixture(scope="module")
def ladder(tmp_path_factory):
    """Real standings, but every bot thinks for a second a game."""
    db = tmp_path_factory.mktemp("forecast") / "ladder.db"
    twins = [house("greedy") | {"name": name} for name in "abc"]
    settings = {
        "rounds": 1,
        "seed": 1,
        "deals": 30,
        "bots": [*twins, house("blocker"), house("random")],
    }
    run_tournament(settings, db=db, workers=1, progress=False)
    with Store.open(db) as store:
        table = standings(store, store.tournament())
    return replace(table, rows=[replace(row, seconds=row.games, decisions=0) for row in table.rows])


def test_a_forecast_turns_hours_into_games_and_games_into_hours(ladder):
    def of(cores=2, **schedule):
        return forecast(ladder, set(ladder.rated), Schedule(**schedule), False, cores)

    night = of(format="adaptive", hours=8)
    assert night[:4] == pytest.approx((5, 8 * 3600, 8 * 3600 / 5, 8))
    assert of(8, format="adaptive", hours=8).games == pytest.approx(4 * night.games)
    assert of(format="adaptive", games=3600)[1:4] == pytest.approx((3600, 720, 1))
    assert of(deals=180)[1:4] == pytest.approx((3600, 1440, 1))
    assert of(format="adaptive", hours=0.1).podium < night.podium - 0.2
    assert night.podium <= night.first


@pytest.mark.parametrize(
    ("seats", "size"),
    [
        (2, {"format": "adaptive", "games": 6000}),
        (4, {"format": "adaptive", "games": 3000}),
        (2, {"deals": 45}),
    ],
)
@pytest.mark.slow
def test_the_forecast_chances_come_true_on_the_real_schedule(monkeypatch, seats, size):
    """With `-s`, it prints the figures of docs/ratings.md."""
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    drawn, rng, said, seen = __import__("drawn_stage"), np.random.default_rng(1), [], []
    terms = Rules(seats=seats), Clock(), None, b"", "", False, 1, 0.0, True, "adjusted"
    for _ in range(60):
        truth = -rng.gamma(2, 40, 12)
        ladder, final = (drawn.DrawnStage(12, seats, drawn.by_rating(truth, rng)) for _ in "lf")
        ladder.play(Schedule(format="balanced", games_per_bot=2000, deals=40))
        table = standings(ladder, Tournament(0, "ladder", 1, *terms))
        said.append(forecast(table, set(table.rated), Schedule(**size), False, 2).podium)
        seen.append(drawn.podium_is_right(final.play(Schedule(**size)), truth))
    print(f" {np.mean(said):.0%}:{np.mean(seen):.0%}", end="")
    assert np.mean(said) == pytest.approx(np.mean(seen), abs=0.15)  # 2.5 standard errors


def test_a_forecast_needs_a_table_of_bots_with_enough_games(ladder):
    new = replace(
        ladder, rows=[replace(row, games=4) if row.name == "a" else row for row in ladder.rows]
    )
    assert forecast(new, {"a", "b", "late"}, Schedule(), False, 2) is None
    assert forecast(new, {"a", "b", "c"}, Schedule(), False, 2).bots == 2


@pytest.mark.slow
def test_the_site_forecasts_the_final_and_shows_nothing_of_it_while_it_is_held(tmp_path):
    def text(visitor, path):
        return " ".join(re.sub("<.*?>", " ", visitor.get(path).text).split())

    baselines = [house(name) | {"final": True} for name in ("greedy", "random")]
    settings = {"rounds": 1, "baselines": baselines, "final": {}, "hold_results": True}
    with Host(tmp_path, **settings, ladder={"house_bots": [], "games_per_bot": 60}) as host:
        organiser, anyone = host.organiser(), Visitor(host)
        wait_until(lambda: "Right podium" in text(organiser, "/organiser"))
        assert "Time, at most 8.0 h" in text(organiser, "/organiser")
        for page in text(anyone, "/rules"), text(organiser, "/organiser/grades"):
            assert re.search("adaptive.* 8 hours.* by rating. The luck of each throw", page)
        host.restart(deadline=in_seconds(1))
        wait_until(lambda: "Publish the results" in text(organiser, "/organiser"))
        assert "forecast" not in text(organiser, "/organiser")
        table = organiser.get("/final/standings.json").json()
        assert table["ranked_by"] == "adjusted_rating"
        assert table["standings"][0]["chance_first"] > 0.95
        for path in "/", "/final/", "/final/podium", "/final/standings.json", "/api/competition":
            assert not re.search("chance|sure|greedy", anyone.get(path).text), path
