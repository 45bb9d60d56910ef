"""What commit 573d2a5 wrote, in 0003/, still works. Never write those files again.

croupier.sqlite has the tournaments of the three files beside it, two submissions, a served match,
and the open competition of cup.toml with one upload accepted and one queued. standings.json and
exports.zip are what that commit made of it, and sdk.zip is its Python SDK with its schemas.
"""

import pytest

from authoring.reading import read
from croupier_tournaments import run_tournament
from helpers import house
from hosting import Host, Visitor
from released.releases import QUIET, Release

RELEASE = Release("0003")


def test_its_submissions_and_logs_are_there(tmp_path):
    opened = [RELEASE.copied(tmp_path)]
    assert {"mine", "broken"} <= set(read(opened, "bots").stdout.split())
    assert "giving up" in read(opened, "logs", "flaky", "--tournament", "standard").stdout


@pytest.mark.parametrize("name", ["standard", "single-throw", "classic"])
@pytest.mark.slow
def test_a_tournament_goes_on_where_it_stopped(tmp_path, name):
    file = RELEASE.copied(tmp_path) / f"{name}.toml"
    file.write_text(file.read_text().rpartition("deals = ")[0] + "deals = 4\n")
    results = run_tournament(file, db=tmp_path / "croupier.db", **QUIET)
    before, after = RELEASE.games(name), list(results.games(all=True))
    added = [game for game in after if game not in before]
    assert {game["stage"] for game in added} == {"final"}
    assert len(after) == len(before) + len(added)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["standard", "classic"])
def test_a_seed_still_gives_the_same_games(tmp_path, name):
    file, db = RELEASE.copied(tmp_path) / f"{name}.toml", tmp_path / "croupier.db"
    results = run_tournament(file, db=db, fresh=True, **QUIET)
    assert list(results.games()) == RELEASE.games(name)


@pytest.mark.slow
def test_its_competition_goes_on(tmp_path):
    secrets = RELEASE.secrets
    with Host(RELEASE.copied(tmp_path), deadline="2999-01-01T00:00:00Z", clock={}) as host:
        assert (
            RELEASE.standings["Cup final"]["commitment"]
            in Visitor(host).get("/api/competition").text
        )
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
        + (RELEASE.folder / "mine" / "bot.py").read_text()
    )
    script = ["python", str(tmp_path / "bot.py")]
    old = {
        "name": "old",
        "command": ["env", f"PYTHONPATH={RELEASE.folder}/sdk.zip", *script, "old"],
    }
    bots = [old, {"name": "new", "command": [*script, "new"]}, house("random")]
    results = run_tournament({"bots": bots, "deals": 20}, db=tmp_path / "t.db", **QUIET)
    assert [(row["games"], row["faults"]) for row in results.standings] == [(80, 0)] * 3
    assert results.to_json()["head_to_head"]["old"]["new"]["score"] == 0.5
