"""Every figure of a tournament with stages is shown under the name of its own stage."""

import re

import pytest

from croupier_app.terminal.standings import show_faults, show_standings
from croupier_app.web.links import slug
from croupier_app.web.report import write_report
from croupier_tournaments import load_results, run_tournament
from croupier_tournaments.results.public import PublicResults
from croupier_tournaments.results.standings import standings
from croupier_tournaments.store import Store
from helpers import house, misbehaving


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """The main stage is ranked by rating, and the final by win share. One bot is put out."""
    db = tmp_path_factory.mktemp("stages") / "cup.db"
    cup = {
        "name": "cup",
        "rules": "classic",
        "rounds": 1,
        "seed": 1,
        "format": "balanced",
        "games_per_bot": 36,
        "deals": 6,
        "stages": [{"name": "final", "top": 2, "deals": 5}],
        "bots": [*map(house, ["greedy", "blocker", "random"]), misbehaving("exception")],
    }
    run_tournament(cup, db=db, workers=1, progress=False)
    with Store.open(db) as store:
        yield store


@pytest.fixture(scope="module")
def site(store, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    return write_report(PublicResults(store, store.tournament()), folder, 8).parent


@pytest.fixture(scope="module")
def alone(store):
    return {name: standings(store, store.tournament(), name) for name in ("final", "main")}


def by_stage(file):
    """The HTML under each stage's heading."""
    parts = file.read_text("utf-8").split("<h2>")
    found = (re.match(r'Stage <bdi class="name">(\w+)|(Out)', part) for part in parts)
    return {each[1] or each[2]: each.string for each in found if each}


def names(html):
    return re.findall(r'<a href="[./]*bots/\w+.html"><bdi class="name">(\w+)', html)


def test_the_standings_have_a_section_and_a_scale_for_each_stage(site, alone):
    sections = by_stage(site / "index.html")
    assert {stage: names(html) for stage, html in sections.items()} == {
        "final": [row.name for row in alone["final"].rows],
        "main": ["random"],
        "Out": ["exception"],
    }
    assert "10 games, ranked by share of games won" in sections["final"]
    assert f"{alone['main'].games} games, ranked by rating" in sections["main"]
    last = next(row for row in alone["main"].rows if row.name == "random")
    assert f'class="n key">{last.rating:.0f}<' in sections["main"]
    ticks = map(int, re.findall(r">(-?\d+)</text>", sections["main"]))
    assert all(last.rating_low <= tick <= last.rating_high for tick in ticks)


def test_a_finalists_page_keeps_its_stages_apart(site, alone):
    name = alone["final"].rows[0].name
    sections = by_stage(site / "bots" / f"{slug(name)}.html")
    assert list(sections) == ["final", "main"]
    for stage, html in sections.items():
        row = next(row for row in alone[stage].rows if row.name == name)
        assert f"{row.win_share:.1%}<small>of {row.games} games" in html
        assert sum(map(int, re.findall(r'</a></th><td class="n">(\d+)<', html))) == row.games
        seats = re.findall(r'(?:starts|</span>)</th><td class="n">([\d.]+)%', html)
        assert sum(map(float, seats)) / 2 == pytest.approx(100 * row.win_share, abs=0.1)


def test_head_to_head_and_replays_name_their_stage(site, alone):
    for stage, found in alone.items():
        first, second = (row.name for row in found.rows[:2])
        games, score = found.head_to_head[first][second]
        cell = f'title="{games} games with {second}">{100 * score:.0f}<'
        assert cell in by_stage(site / "head-to-head.html")[stage]
    label = r'stage <bdi class="name">(\w+)'
    listed = re.findall(label, (site / "replays.html").read_text("utf-8"))
    opened = [re.findall(label, game.read_text("utf-8"))[0] for game in site.glob("games/*")]
    assert set(listed) == {"final", "main"} and sorted(listed) == sorted(opened)


def test_the_terminal_names_each_stage(store, alone, capsys):
    show_standings(store, overall := standings(store, store.tournament()))
    show_faults(store, overall, db_flag="")
    shown, notes = capsys.readouterr()
    assert re.search(
        r"Stage final: 10 games, ranked by win share\n.*Stage main: \d+ games, ranked by rating\n"
        r".*random.*Out, with their figures from all stages\n.*exception"
        r".*Head to head in stage final.*Head to head in stage main",
        shown,
        re.S,
    )
    assert 'Faults of "exception" in all stages' in notes
    show_standings(store, alone["main"])
    assert "stage main alone" in capsys.readouterr().out


def test_the_results_of_a_stage_have_only_its_games(store):
    final = load_results(store.address, stage="Final")
    assert [game["stage"] for game in final.games()] == ["final"] * final.to_json()["games"]
    assert {game["stage"] for game in load_results(store.address).games()} == {"main", "final"}
