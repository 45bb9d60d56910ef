"""The commands, files and formats that outside scripts rely on."""

import csv
import io
import json
import subprocess
import sys

import pytest

import helpers
from helpers import house
from tournament.commands import croupier, export, play, standings

BOT = """\
from croupier_bot import Bot, run

class Mine(Bot):
    def act(self, turn):
        return max(turn.legal, key=lambda move: move.count)   # a Move(face, count, stop)

run(Mine)
"""
FILE = """\
name = "friday"
rules = "standard"        # or "single-throw", "classic"
seats = 2
deals = 100               # per table; each is played once per seat rotation
seed = 7                  # optional: repeatable, and guessable, so not for competitions

[clock]                   # seconds
startup = 10.0
move = 0.1                # allowance for each decision
bank = 1.0                # reserve for overruns; unused allowance refills it, up to this

[[bots]]
name = "greedy"
house = "greedy"

[[bots]]
name = "mine"
command = ["python", "bot.py"]   # or one string; runs in the file's folder; `python` has the SDK
"""


@pytest.fixture(scope="module")
def friday(tmp_path_factory):
    folder = tmp_path_factory.mktemp("contract")
    (folder / "my files").mkdir()
    (folder / "my files" / "bot.py").write_text(BOT)
    (folder / "my files" / "friday.toml").write_text(FILE)
    return folder, helpers.croupier("run", "my files/friday.toml", cwd=folder)


def test_results_go_to_stdout_and_progress_to_stderr(friday):
    _, done = friday
    assert "200 games" in done.stdout
    assert "Head to head" in done.stdout
    assert done.stderr.index("commitment") < done.stderr.index("0 of 200 games")
    assert "commitment" not in done.stdout


def test_standings_agree_with_the_export(friday):
    folder, _ = friday
    table, games = standings(folder), export(folder)
    assert table["games"] == len(games) == 200
    assert table["decisions"] == sum(len(r["moves"]) for game in games for r in game["rounds"])
    assert [(row["rank"], row["name"]) for row in table["standings"]] == [
        (1, "greedy"),
        (2, "mine"),
    ]
    for row in table["standings"]:
        seats = [(game, game["seats"].index(row["name"])) for game in games]
        wins = sum(1 / len(game["winners"]) for game, seat in seats if seat in game["winners"])
        assert row["games"] == 200
        assert row["win_share"] == pytest.approx(wins / 200)
        assert row["mean_money"] == pytest.approx(sum(g["money"][s] for g, s in seats) / 200)
        assert row["rating_low"] < row["rating"] < row["rating_high"]
        assert row["faults"] == 0
        assert row["seconds"] > 0
    met = table["head_to_head"]["greedy"]["mine"]
    assert met == {"games": 200, "score": pytest.approx(table["standings"][0]["win_share"])}


def test_an_export_line(friday):
    games = export(friday[0])
    first, second = games[:2]
    assert (first["rules"], first["options"]["rounds"], len(first["rounds"])) == ("standard", 4, 4)
    assert first["deal"] == second["deal"]
    assert first["seats"] == second["seats"][::-1]
    assert len({game["deal"] for game in games}) == 100
    assert [len(cards) for cards in first["rounds"][0]["prizes"]] == [1] * 6
    move = first["rounds"][0]["moves"][0]
    assert list(move) == ["seat", "roll", "face", "count", "stop"]
    assert (move["seat"], sum(move["roll"])) == (0, 8)


def test_csv_has_the_rows_of_the_json(friday):
    text = croupier("standings", "--format", "CSV", cwd=friday[0]).stdout
    rows = [
        {key: str(cell) for key, cell in row.items()} for row in standings(friday[0])["standings"]
    ]
    assert list(csv.DictReader(io.StringIO(text))) == rows


@pytest.mark.slow
def test_init_writes_a_tournament_that_plays_and_overwrites_nothing(tmp_path):
    croupier("init", cwd=tmp_path)
    croupier("run", "tournament.toml", cwd=tmp_path)
    assert {row["name"] for row in standings(tmp_path)["standings"]} == {"mine", "random", "greedy"}
    (tmp_path / "bot.py").write_text("mine")
    assert "already exists" in croupier("init", cwd=tmp_path, status=2).stderr
    assert (tmp_path / "bot.py").read_text() == "mine"


@pytest.mark.slow
def test_one_database_holds_many_tournaments(tmp_path):
    bots = [house("a", "random"), house("b", "random")]
    play(tmp_path, bots, name="Monday", deals=1)
    play(tmp_path, bots, name="Tuesday", deals=2, rules="classic")
    assert standings(tmp_path)["games"] == 4
    assert standings(tmp_path, "--tournament", "monday")["games"] == 2
    error = croupier("export", "--tournament", "Mondy", cwd=tmp_path, status=2).stderr
    assert 'Did you mean "Monday"?' in error
    listed = croupier("tournaments", cwd=tmp_path).stdout
    assert listed.index("Monday@1") < listed.index("Tuesday@1")


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["run", "missing.toml"], "missing.toml: No such file"),
        (["run", "."], "Is a directory"),
        (["run", "--workers", "0"], "--workers"),
        (["standings"], "there is no database"),
        (["standings", "--db", "notes.txt"], "not a Croupier database"),
        (["standings", "--db", "mysql://x/y"], "postgresql://"),
        (["verify", "notes.txt"], "line 1 is not a JSON object"),
    ],
)
def test_a_mistake_exits_2_with_its_cause_and_leaves_nothing(tmp_path, args, cause):
    (tmp_path / "notes.txt").write_text("Just some notes, and long enough for a header. " * 9)
    assert cause in croupier(*args, cwd=tmp_path, status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


NAMES = ["=1+1", "[bold red]x[/]", 'a, "b" <i>', "کازینو", "骰子 :smile:"]


@pytest.mark.slow
def test_names_stay_text(tmp_path):
    (tmp_path / "a, b [x] $HOME.py").write_text(BOT + "print('[red]bye')")
    bots = [house(name, "random") for name in NAMES[1:]]
    bots.append({"name": NAMES[0], "command": "python 'a, b [x] $HOME.py'"})
    shown = play(tmp_path, bots, "--workers", 1, deals=1, name="[/]").stdout
    assert all(shown.count(name) == 2 for name in NAMES)
    assert {row["name"] for row in standings(tmp_path)["standings"]} == set(NAMES)
    text = croupier("standings", "--format", "csv", cwd=tmp_path).stdout
    assert {row["name"] for row in csv.DictReader(io.StringIO(text))} == {"'=1+1", *NAMES[1:]}
    assert "[red]bye" in croupier("logs", "=1+1", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("croupier_bot", "sqlalchemy scipy numpy starlette typer"),
        ("croupier_tournaments.runner.worker_main", "sqlalchemy scipy numpy starlette pydantic"),
        ("croupier_app.cli", "sqlalchemy numpy grpc pydantic rich google"),
    ],
)
def test_what_is_loaded(module, unwanted):
    code = f"import json, sys, {module}; print(json.dumps(list(sys.modules)))"
    loaded = {
        name.split(".")[0]
        for name in json.loads(subprocess.check_output([sys.executable, "-c", code]))
    }
    assert not loaded.intersection(unwanted.split())
