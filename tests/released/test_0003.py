"""What commit 573d2a5 wrote, in 0003/, still works. Never write those files again.

croupier.sqlite has the tournaments of the three files beside it, two submissions, a served match,
and the open competition of cup.toml with one upload accepted and one queued. standings.json and
exports.zip are what that commit made of it, and sdk.zip is its Python SDK with its schemas.
"""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

from authoring.reading import read
from croupier_tournaments import load_results, run_tournament
from helpers import house
from hosting import Host, Visitor

WRITTEN = Path(__file__).with_name("0003")
STANDINGS = json.loads((WRITTEN / "standings.json").read_text())
QUIET = {"workers": 1, "progress": False}


def copied(folder):
    shutil.copytree(WRITTEN, folder, dirs_exist_ok=True)
    (folder / "croupier.sqlite").rename(folder / "croupier.db")
    return folder


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    return [copied(tmp_path_factory.mktemp("released"))]


def exported(name):
    return zipfile.Path(WRITTEN / "exports.zip", f"{name}.jsonl").read_text()


def within(new, old):
    """The new value without the keys that have been added since."""
    if isinstance(old, dict):
        return {key: within(new[key], value) for key, value in old.items()}
    if isinstance(old, list) and len(new) == len(old):
        return list(map(within, new, old))
    return new


@pytest.mark.parametrize("name", STANDINGS)
def test_it_has_the_same_games_and_standings_and_verifies(opened, name):
    assert read(opened, "export", "--all", "--tournament", name).stdout == exported(name)
    now = load_results(opened[0] / "croupier.db", name).to_json()
    assert within(now, STANDINGS[name]) == STANDINGS[name]
    verified = read(opened, "verify", "--tournament", name).stdout
    assert verified.startswith(f"{len(exported(name).splitlines())} games verified")


def test_its_export_verifies(opened, tmp_path):
    games = "".join(map(exported, STANDINGS))
    (tmp_path / "all.jsonl").write_text(games)
    verified = read(opened, "verify", tmp_path / "all.jsonl").stdout
    assert verified.startswith(f"{len(games.splitlines())} games verified")


def test_its_submissions_and_logs_are_there(opened):
    assert {"mine", "broken"} <= set(read(opened, "bots").stdout.split())
    assert "giving up" in read(opened, "logs", "flaky", "--tournament", "standard").stdout


@pytest.mark.parametrize("name", ["standard", "single-throw", "classic"])
@pytest.mark.slow
def test_a_tournament_goes_on_where_it_stopped(tmp_path, name):
    file = copied(tmp_path) / f"{name}.toml"
    file.write_text(file.read_text().rpartition("deals = ")[0] + "deals = 4\n")
    results = run_tournament(file, db=tmp_path / "croupier.db", **QUIET)
    before, after = (
        list(map(json.loads, exported(name).splitlines())),
        list(results.games(all=True)),
    )
    added = [game for game in after if game not in before]
    assert {game["stage"] for game in added} == {"final"}
    assert len(after) == len(before) + len(added)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["standard", "classic"])
def test_a_seed_still_gives_the_same_games(tmp_path, name):
    file, db = copied(tmp_path) / f"{name}.toml", tmp_path / "croupier.db"
    results = run_tournament(file, db=db, fresh=True, **QUIET)
    assert list(results.games()) == list(map(json.loads, exported(name).splitlines()))


@pytest.mark.slow
def test_its_competition_goes_on(tmp_path):
    secrets = json.loads((WRITTEN / "secrets.json").read_text())
    with Host(copied(tmp_path), deadline="2999-01-01T00:00:00Z", clock={}) as host:
        assert STANDINGS["Cup final"]["commitment"] in Visitor(host).get("/api/competition").text
        for team, upload, status in (("Ada", 1, "accepted"), ("Bob", 2, "queued")):
            headers = {"Authorization": f"Bearer {secrets[team]}"}
            answer = Visitor(host).get(f"/api/uploads/{upload}", **headers).json()
            assert (answer["team"], answer["status"]) == (team, status)
        host.organiser_secret = secrets["organiser"]
        assert "Bob" in host.organiser().get("/organiser").text


def test_a_bot_on_its_sdk_plays_as_one_on_todays(tmp_path):
    (tmp_path / "bot.py").write_text(
        "import sys, croupier.v1.play_pb2 as schema, croupier_bot as sdk\n"
        "assert all(('sdk.zip' in m.__file__) == (sys.argv[1] == 'old') for m in (schema, sdk))\n"
        + (WRITTEN / "mine" / "bot.py").read_text()
    )
    script = ["python", str(tmp_path / "bot.py")]
    old = {"name": "old", "command": ["env", f"PYTHONPATH={WRITTEN}/sdk.zip", *script, "old"]}
    bots = [old, {"name": "new", "command": [*script, "new"]}, house("random")]
    results = run_tournament({"bots": bots, "deals": 20}, db=tmp_path / "t.db", **QUIET)
    assert [(row["games"], row["faults"]) for row in results.standings] == [(80, 0)] * 3
    assert results.to_json()["head_to_head"]["old"]["new"]["score"] == 0.5
