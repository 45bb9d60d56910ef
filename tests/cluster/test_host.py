"""`croupier host --cluster`, with uploads in their sandbox, on a cluster that comes and goes."""

import json
import re
import sqlite3
from contextlib import closing

import pytest

from croupier_tournaments.store import Store
from dask_cluster import DaskCluster
from helpers import croupier, wait_until
from hosting import Host, Visitor, in_seconds

pytestmark = [pytest.mark.docker, pytest.mark.slow, pytest.mark.usefixtures("python_image")]

DEALS = 60
WAITING = "Games are waiting for the cluster"
SANDBOXED = "import os, time\nassert os.getcwd() == '/bot' and os.getuid() == 65534"
SETTINGS = {
    "rounds": 1,
    "hold_final": True,
    "ladder": {"house_bots": ["random"], "games_per_bot": 4},
    "final": {"format": "round-robin", "deals": DEALS},
    "baselines": [{"name": "gold", "house": "greedy", "ladder": False, "final": False}],
}


def says_that_it_waits(host, reason):
    wait_until(lambda: reason in host.organiser().get("/organiser").text)
    wait_until(lambda: WAITING in Visitor(host).get("/ladder/").text)
    health = Visitor(host).get("/health")
    assert (health.status_code, health.json()["cluster_lost"]) == (503, True)


def pause(host, answer):
    assert host.organiser().submit("/organiser/pause", paused=answer).status_code == 303


def final_games(host):
    return croupier("export", "--tournament", "Cup final", cwd=host.folder).stdout.splitlines()


def test_a_competition_outlives_its_workers_and_gets_the_games_of_one_machine(tmp_path):
    for name in "dask", "host", "alone":
        (tmp_path / name).mkdir()
    with (
        DaskCluster(tmp_path / "dask") as dask,
        Host(tmp_path / "host", True, ["--cluster", dask.address], **SETTINGS) as host,
    ):
        says_that_it_waits(host, "no Dask scheduler answers")
        dask.start_scheduler()
        teams = [host.team(name) for name in ("Ada", "Bob")]
        for team, act in zip(teams, ("time.sleep(0.02)", "return turn.legal[0]"), strict=True):
            assert team.outcome(team.upload(setup=SANDBOXED, act=act))["status"] == "accepted"
        says_that_it_waits(host, "has no workers")

        dask.start_worker("bare", DOCKER_HOST=f"unix://{tmp_path}/no-engine")
        says_that_it_waits(host, f"{dask.addresses['bare']}: the sandbox needs a Docker engine")
        assert not any(host.games("ladder").values())

        dask.start_worker("one")
        wait_until(lambda: min(host.games("ladder").get(name, 0) for name in ("Ada", "Bob")) >= 4)
        wait_until(lambda: Visitor(host).get("/health").ok)
        assert WAITING not in Visitor(host).get("/ladder/").text
        assert (len(dask.shipped_to("one")), len(dask.shipped_to("bare"))) == (2, 0)

        pause(host, "yes")
        milestone = {"name": "One", "date": in_seconds(0), "baselines": ["gold"], "deals": 2}
        host.restart(milestones=[milestone | {"pass_mark": 0.01}], deadline=in_seconds(0))
        organiser = host.organiser()
        wait_until(lambda: "can play: 1 of 2" in organiser.get("/organiser").text)
        dask.kill("scheduler", "bare", "one")
        says_that_it_waits(host, "no Dask scheduler answers")
        pause(host, "no")
        wait_until(lambda: "Milestones: no Dask scheduler answers" in host.stderr)
        assert organiser.submit("/organiser/final").status_code == 303
        with (
            closing(sqlite3.connect(host.folder / "croupier.db")) as source,
            closing(sqlite3.connect(tmp_path / "alone" / "croupier.db")) as copy,
        ):
            source.backup(copy)
        pause(host, "yes")  # so that the final begins with both workers
        dask.with_only("one", "two")
        wait_until(lambda: "can play: 2 of 2" in organiser.get("/organiser").text)
        pause(host, "no")

        with Store.open(host.folder / "croupier.db") as store:
            final = store.find_tournament("Cup final")
            wait_until(lambda: store.stored_games(final))
            dask.kill(min("one", "two", key=dask.addresses.get))  # the one that is dealt to first
            assert store.stored_games(final) < 2 * DEALS
        host.wait_for("finished")
        assert "its games are played again" in host.stderr
        verdicts = re.compile(",(?:pass|fail|cannot tell),")
        wait_until(lambda: len(verdicts.findall(organiser.get("/organiser/grades.csv").text)) == 2)

    with Host(tmp_path / "alone", True, **host.settings) as alone:
        alone.wait_for("finished")
    assert len(games := final_games(host)) == 2 * DEALS
    assert games == final_games(alone)
    assert not any(json.loads(game)["faults"] for game in games)
