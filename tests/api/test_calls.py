import asyncio
import json

import pytest

import croupier_tournaments
from authoring.reading import read
from authoring.sample_bots import write_bot
from croupier_tournaments import (
    BotStartError,
    InputError,
    compare_bots,
    load_results,
    run_tournament,
)
from helpers import house, write_tournament

BOTS = [house("new", "greedy"), house("old", "random")]
QUIET = {"workers": 1, "progress": False}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("api")
    file = write_tournament(folder, BOTS, name="Compare", deals=3)

    async def in_a_running_loop():
        return run_tournament(file, db=folder / "croupier.db", **QUIET)

    return folder, asyncio.run(in_a_running_loop())


def test_results_are_what_the_commands_print(results):
    printed = json.loads(read(results, "standings", "--format", "JSON").stdout)
    assert results[1].to_json() == printed
    assert results[1].standings == printed["standings"]
    exported = list(map(json.loads, read(results, "export").stdout.splitlines()))
    assert list(results[1].games()) == exported
    assert len(exported) == 6


def test_a_kept_comparison_leaves_a_tournament_of_that_name_alone(results, tmp_path, capfd):
    db = tmp_path / "copy.db"
    db.write_bytes((results[0] / "croupier.db").read_bytes())
    for edition in (1, 2):
        kept = compare_bots("random", "random", max_deals=1, keep=True, db=db, **QUIET)
        assert kept.tournaments == [f"compare-2@{edition}"]
    assert load_results(db, "compare").standings == results[1].standings
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("call", "problem"),
    [
        (lambda: run_tournament("gone.toml"), "gone.toml: No such file"),
        (lambda: run_tournament({"bots": BOTS, "dealz": 1}), 'Did you mean "deals"'),
        (lambda: run_tournament({"bots": BOTS}, workers=0), "^`workers` must be 1 to"),
        (lambda: run_tournament({"bots": BOTS}, listen="0.0.0.0:0"), "`tls_cert`"),
        (lambda: load_results("."), "`db` names a file"),
        (lambda: compare_bots("greedy", "random", max_deals=0), "^`max_deals`"),
        (lambda: compare_bots("greedy", "random", sandbox="doker"), 'Did you mean "docker"'),
        (lambda: compare_bots("greedy", "random", params={"a": object()}), "params"),
    ],
)
def test_a_mistake_is_an_input_error_that_names_no_flag(call, problem, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=problem) as raised:
        call()
    assert "--" not in str(raised.value)
    assert not list(tmp_path.iterdir())


def test_a_bot_that_does_not_start_has_an_error_of_its_own():
    with pytest.raises(BotStartError, match="the old bot"):
        compare_bots("greedy", "python -c 'import absent'", **QUIET)


def test_every_public_name_is_there():
    for name in dir(croupier_tournaments):
        assert getattr(croupier_tournaments, name).__name__ == name


def test_the_games_of_a_bot_that_is_out_are_found_by_its_name_or_their_faults(tmp_path):
    bots = [house("random"), {"name": "bad", "command": write_bot(tmp_path, "bad", "1 / 0")}]
    results = run_tournament({"bots": bots, "deals": 2}, db=tmp_path / "t.db", **QUIET)
    assert results.standings[-1]["out"]
    found = [list(results.games(**only)) for only in ({}, {"bot": "bad"}, {"fault": "Exception"})]
    assert list(map(len, found)) == [0, 4, 4]
