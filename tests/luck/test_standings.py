"""Adjusted results, from the tournament file to the standings."""

import json
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from croupier.errors import InputError
from croupier_solver.evaluator.luck import game_luck
from croupier_tournaments import load_results, run_tournament
from croupier_tournaments.results.adjusted import Adjusted
from croupier_tournaments.results.csv import standings_csv
from croupier_tournaments.results.standings import standings
from croupier_tournaments.results.verify import VerificationError, verify_store
from croupier_tournaments.runner.pool import LocalPool
from croupier_tournaments.store import Store
from croupier_tournaments.sums.luck import ONE_WIN, Luck
from croupier_tournaments.tournament.luck import add_luck
from dask_cluster import dask  # noqa: F401
from deal_results import DealResults, rate
from helpers import ROOT, by_name, croupier, house

KEYS = ["adjusted_win_share", "adjusted_low", "adjusted_high"]
BOTS = [house("blocker"), house("greedy")]
SETTINGS = {"name": "cup", "rules": "classic", "deals": 10, "seed": 3, "bots": BOTS}


def run(db, **settings):
    return run_tournament(SETTINGS | settings, db=db, workers=1, progress=False).to_json()


def shares(table):
    return [row[key] for _, row in sorted(by_name(table).items()) for key in KEYS]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    db = tmp_path_factory.mktemp("luck") / "played.db"
    run(db, luck=True, rank_by="real")
    return db


@pytest.fixture
def db(played, tmp_path):
    return shutil.copy(played, tmp_path / "croupier.db")


def change_sums(db, change):
    with closing(sqlite3.connect(db)) as connection, connection:
        sums = json.loads(connection.execute("SELECT scores FROM matches").fetchone()[0])
        change(sums)
        connection.execute("UPDATE matches SET scores = ?", [json.dumps(sums)])


def verify(db):
    with Store.open(db) as store:
        return verify_store(store, store.tournament())


def test_the_adjusted_share_is_the_real_one_less_the_mean_luck(db):
    with Store.open(db) as store:
        records = [game.record for game in store.find_games(store.tournament())]
        table = standings(store, store.tournament())
    luck = game_luck(records)
    for row in table.rows:
        own = [each[r.seats[:].index(row.name)] for each, r in zip(luck, records, strict=True)]
        assert row.adjusted_win_share == pytest.approx(row.win_share - np.mean(own), abs=1e-4)
        assert row.adjusted_low < row.adjusted_win_share < row.adjusted_high
    assert table.ranked_by == "win_share"
    assert standings_csv(table).partition("\n")[0].endswith(",".join([*KEYS, "chance_first"]))
    assert verify(db).games == 20


@pytest.mark.slow
def test_luck_that_is_added_later_is_the_same_and_changes_nothing_else(played, tmp_path):
    db, expected = tmp_path / "croupier.db", load_results(played).to_json()
    plain = run(db, deals=6)
    assert "adjusted" not in json.dumps(plain)
    assert "Adjusted" in croupier("luck", "--workers", 1, cwd=tmp_path).stdout
    for before, after in zip(plain["standings"], load_results(db).standings, strict=True):
        assert before.items() < after.items()
    assert shares(run(db)) == pytest.approx(shares(expected), abs=1e-4)
    assert "adjusted" not in json.dumps(run(db, deals=12, luck=False))
    assert None not in shares(run(db, deals=12, luck=True))
    assert verify(db).games == 24


@pytest.mark.parametrize("key", ["wins", "products"])
def test_verify_allows_rounding_and_no_more(db, key):
    def shift(wins):
        def change(sums):
            sums["luck"][key][0] += int(wins * ONE_WIN ** (1 if key == "wins" else 2))

        change_sums(db, change)

    shift(0.01)
    assert verify(db).games == 20
    shift(0.5)
    with pytest.raises(VerificationError, match="blocker, greedy: the adjusted totals differ"):
        verify(db)


def test_sums_of_another_evaluator_are_not_used_until_they_are_made_again(db):
    expected = shares(load_results(db).to_json())
    change_sums(db, lambda sums: sums["luck"].update(evaluator=0, wins=[0, 0]))
    assert set(shares(load_results(db).to_json())) == {None}
    assert shares(run(db)) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("format", "ranked_by"), [("round-robin", "win_share"), ("swiss", "rating")]
)
def test_rank_by_adjusted_ranks_and_rates_by_the_adjusted_wins(db, format, ranked_by):
    reversed_wins = [[ONE_WIN // 2 + n * 1000, 3 * ONE_WIN // 2 - n * 1000] for n in range(10)]
    change_sums(db, lambda sums: sums.update(luck=Luck.of(reversed_wins)._asdict()))
    with closing(sqlite3.connect(db)) as connection, connection:
        connection.execute("UPDATE stages SET format = ?", [format])
    with Store.open(db) as store:
        real = standings(store, store.tournament())
        adjusted = standings(store, store.set_scoring(store.tournament(), None, "adjusted"))
    assert [row.name for row in real.rows] == ["blocker", "greedy"]
    assert [(row.name, row.worst_rank) for row in adjusted.rows] == [("greedy", 1), ("blocker", 2)]
    assert adjusted.rows[0].rating - adjusted.rows[1].rating == pytest.approx(190, abs=10)
    assert adjusted.rows[1].win_share == real.rows[0].win_share
    assert adjusted.ranked_by == f"adjusted_{ranked_by}"


@pytest.mark.parametrize(
    ("luck", "rank_by", "new", "stored"),
    [
        (True, None, "adjusted", "real"),
        (True, "real", "real", "real"),
        (None, "adjusted", "adjusted", "adjusted"),
        (None, None, "real", "real"),
    ],
)
def test_luck_ranks_a_new_tournament_and_a_stored_one_keeps_its_ranking(
    db, luck, rank_by, new, stored
):
    with Store.open(db) as store:
        old = store.tournament()
        fresh = store.create_tournament("new", old.rules, old.clock)
        assert store.set_scoring(fresh, luck, rank_by).rank_by == new
        assert store.set_scoring(old, luck, rank_by).rank_by == stored
        assert store.set_scoring(old, True, None).rank_by == stored
        assert store.set_scoring(old, False, None).rank_by == "real"


def test_ranks_by_adjusted_need_the_luck(tmp_path):
    with pytest.raises(InputError, match='rank_by: cannot be "adjusted" with luck = false'):
        run(tmp_path / "none.db", luck=False, rank_by="Adjusted")


def test_sums_of_real_wins_give_the_real_ratings():
    rng, tables = np.random.default_rng(1), np.array([[0, 1, 2], [1, 2, 3], [0, 2, 3]])
    winners = rng.choice(3, (3, 40, 3), p=[0.5, 0.3, 0.2])
    results = [
        DealResults(tuple(table), tuple(1 << deal), 1)
        for table, deals in zip(tables, winners, strict=True)
        for deal in deals
    ]
    wins = (winners[..., None] == range(3)).sum(axis=2) * ONE_WIN
    adjusted = Adjusted(4, tables, list(map(Luck.of, wins.tolist())))
    assert np.array(adjusted.fit().intervals()) == pytest.approx(np.array(rate(4, results)))


def test_a_bot_with_fewer_than_no_wins_keeps_a_sane_share_and_rating():
    sums = Luck.of([[-ONE_WIN // 10, 21 * ONE_WIN // 10], [0, 2 * ONE_WIN]] * 50)
    adjusted = Adjusted(3, np.array([[0, 1]]), [sums])
    loser, winner, idle = adjusted.shares()
    assert (loser[:2], winner[::2], idle) == ((0, 0), (1, 1), (0, 0, 1))
    assert 0.03 < loser.adjusted_high < 0.25
    assert 800 < adjusted.fit().intervals()[0].rating < 1100


@pytest.mark.slow
def test_luck_is_added_to_a_released_database(tmp_path):
    shutil.copy(ROOT / "tests" / "released" / "0003" / "croupier.sqlite", tmp_path / "croupier.db")
    with Store.open(tmp_path / "croupier.db") as store, LocalPool(1) as pool:
        for tournament in filter(store.has_games, store.tournaments()):
            before = standings(store, tournament).records()
            assert list(add_luck(store, tournament, pool))
            after = standings(store, store.set_scoring(tournament, True, "real"))
            assert after.adjusted
            assert all(a.items() < b.items() for a, b in zip(before, after.records(), strict=True))
            verify_store(store, tournament)


@pytest.mark.slow
def test_a_cluster_works_out_the_same_luck(played, dask, tmp_path):  # noqa: F811
    settings = SETTINGS | {"luck": True}
    address = dask.with_only("one").address
    there = run_tournament(settings, db=tmp_path / "c.db", cluster=address, progress=False)
    assert shares(there.to_json()) == pytest.approx(
        shares(load_results(played).to_json()), abs=1e-4
    )


@pytest.mark.slow
def test_luck_is_retried_when_a_worker_dies(tmp_path):
    bots = [house("greedy"), house("random")]
    run_tournament({"bots": bots, "deals": 5}, db=tmp_path / "c.db", workers=1, progress=False)
    with Store.open(tmp_path / "c.db") as store, LocalPool(1) as pool:
        pool.warm_up()
        pool.at_work["0"].hang_up()  # the loop finds out only after it has sent the deals
        *_, (done, _) = add_luck(store, store.tournament(), pool)
        [match] = store.matches(store.tournament())
    assert (pool.failures, done) == (1, 10) and match.tally.luck_of(5)
