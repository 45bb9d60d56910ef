"""A bot that fails for good is put out, and leaves no mark on the others."""

import csv
import io
import json
from importlib import import_module
from pathlib import Path

import pytest
from alembic.migration import MigrationContext
from alembic.operations import Operations

from croupier_tournaments import load_results, run_tournament
from croupier_tournaments.store import Store
from helpers import house, misbehaving, write_tournament
from tournament.commands import croupier

FIELD = [house("greedy"), house("blocker"), house("random"), house("random 2", "random")]
FIGURES = "rank name games win_share mean_money rating rating_low rating_high stage"


def mortal(folder, how, games):
    script = Path(__file__).with_name("mortal.py")
    return {
        "name": "mortal",
        "command": ["python", str(script), how, str(games), str(folder / "n")],
    }


def play(folder, bots, db="croupier.db", workers=1, **settings):
    settings = {"seed": 3, "deals": 6, "rounds": 1, "limits": {"restarts": 1}} | settings
    return run_tournament(
        settings | {"bots": bots}, db=folder / db, workers=workers, progress=False
    ).standings


def figures(rows):
    return [{key: row[key] for key in FIGURES.split()} for row in rows]


def assert_like_never_entered(folder, others, bot, **settings):
    *rows, last = play(folder, [*others, bot], **settings)
    assert figures(rows) == figures(play(folder, others, "without.db", **settings))
    assert (last["name"], last["rank"]) == ("mortal", len(others) + 1)
    assert last["faults"] > 0
    assert not any(row["out"] or row["faults"] for row in rows)
    return last["out"]


@pytest.mark.parametrize(
    ("how", "games", "kind"),
    [
        ("raises", 23, "exception"),  # in the last of its games
        pytest.param("crashes", 22, "crash", marks=pytest.mark.slow),
        pytest.param("stops starting", 9, "no_start", marks=pytest.mark.slow),
        pytest.param("hangs", 22, "timeout", marks=pytest.mark.slow),
        pytest.param("fills its memory", 22, "resource_limit", marks=pytest.mark.slow),
    ],
)
def test_every_way_to_die_leaves_the_others_as_if_it_had_not_entered(tmp_path, how, games, kind):
    settings = {"limits": {"restarts": 1, "memory_mb": 150}, "batch": 1}
    settings |= {"clock": {"bank": 0.2}} if how == "hangs" else {}
    reason = assert_like_never_entered(
        tmp_path, FIELD[:2], mortal(tmp_path, how, games), **settings
    )
    assert reason == f"faulted in more than 1 games in a row ({kind})"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("games", "settings"),
    [
        (50, {"seats": 4}),
        (30, {"format": "balanced", "games_per_bot": 36, "workers": 2}),
        (14, {"format": "swiss", "swiss_rounds": 3}),
        (50, {"stages": [{"top": 5, "deals": 1, "name": "semi"}, {"top": 2, "deals": 2}]}),
    ],
)
def test_so_it_is_at_four_seats_and_in_every_format(tmp_path, games, settings):
    assert_like_never_entered(tmp_path, FIELD, mortal(tmp_path, "raises", games), **settings)
    croupier("verify", cwd=tmp_path)
    every = croupier("export", "--all", cwd=tmp_path).stdout
    (tmp_path / "all.jsonl").write_text(every)
    croupier("verify", "all.jsonl", cwd=tmp_path)
    old_draw = [
        g
        for g in map(json.loads, every.splitlines())
        if "mortal" not in g["seats"] and g.get("counted") is False
    ]
    assert old_draw or settings.get("format") != "swiss"


@pytest.mark.slow
def test_the_last_bot_left_is_first_and_a_new_version_comes_back(tmp_path):
    bots = [FIELD[0], mortal(tmp_path, "raises", 40)]
    first, last = rows = play(tmp_path, bots, deals=100_000)
    assert (first["name"], first["rank"], first["games"], last["rank"]) == ("greedy", 1, 0, 2)
    assert 8 <= last["faults"] <= last["games"] < 50_000
    assert play(tmp_path, bots, deals=100_000) == rows

    shown = croupier("standings", cwd=tmp_path).stdout
    assert 'Out: "mortal" faulted in more than 1 games in a row (exception)' in shown
    text = croupier("standings", "--format", "csv", cwd=tmp_path).stdout
    assert [row["out"] for row in csv.DictReader(io.StringIO(text))] == ["", last["out"]]

    mended = play(tmp_path, [FIELD[0], mortal(tmp_path, "raises", 10**9)], deals=2)
    assert [(row["games"], "out" in row) for row in mended] == [(4, False)] * 2


@pytest.mark.slow
def test_a_run_says_what_went_wrong_with_each_bot(tmp_path):
    (tmp_path / "typo.py").write_text("import nmupy")
    bots = [FIELD[0], mortal(tmp_path, "raises", 0), {"name": "typo", "command": "python typo.py"}]
    file = write_tournament(tmp_path, bots, deals=1, rounds=1)
    done = croupier("run", file, "--workers", 1, cwd=tmp_path)
    assert "left out (no_start): ModuleNotFoundError: No module named 'nmupy'" in done.stderr
    assert "2 exception. See: croupier logs mortal\n  ValueError: a secret" in done.stderr
    assert "a secret" not in done.stdout


@pytest.mark.slow
def test_a_run_that_ended_before_its_verdict_gives_it_when_resumed(tmp_path):
    bots = [FIELD[0], mortal(tmp_path, "raises", 3)]
    rows = play(tmp_path, bots, deals=2)
    with Store.open(tmp_path / "croupier.db") as store, store.writing() as connection:
        connection.exec_driver_sql("""UPDATE entries SET "out" = '' """)
        connection.exec_driver_sql("UPDATE stages SET finished = 0")
    assert "out" not in load_results(tmp_path / "croupier.db").standings[0]
    assert figures(play(tmp_path, bots, deals=2)) == figures(rows)
    assert rows[1]["out"]


@pytest.mark.slow
def test_a_rare_crash_costs_one_game_however_often_it_comes(tmp_path):
    bots = [FIELD[0], misbehaving("crash", 60)]
    rows = play(tmp_path, bots, deals=200, limits={"restarts": 0})
    assert [(row["games"], "out" in row) for row in rows] == [(400, False)] * 2
    assert 3 <= rows[1]["faults"] <= 15


@pytest.mark.slow
def test_a_database_of_the_first_release_is_corrected(tmp_path):
    bots = [*FIELD[:2], mortal(tmp_path, "raises", 0)]
    rows = play(tmp_path, bots, deals=6, limits={"restarts": 10})
    with Store.open(tmp_path / "croupier.db") as store, store.writing() as connection:
        connection.exec_driver_sql('ALTER TABLE entries DROP COLUMN "out"')
        with Operations.context(MigrationContext.configure(connection)):
            import_module("croupier_tournaments.store.migrations.versions.0006_out").upgrade()
    corrected = load_results(tmp_path / "croupier.db").standings
    assert figures(corrected) == figures(rows)
    assert [row["out"] for row in corrected] == ["", "", "faulted in more than 10 games in a row"]


@pytest.mark.slow
def test_copies_share_a_rank_though_their_money_differs(tmp_path):
    rows = play(tmp_path, [house(name, "greedy") for name in "abc"], deals=3, rounds=4, seed=1)
    assert len({row["mean_money"] for row in rows}) > 1
    assert [row["rank"] for row in rows] == [1, 1, 1]
