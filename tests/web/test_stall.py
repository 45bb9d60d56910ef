"""What the site says of a bot that holds up its tables."""

from contextlib import contextmanager

import pytest

from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.file import CompetitionFile
from croupier_tournaments.competition.threads import base
from croupier_tournaments.competition.threads.supervisor import Supervisor
from croupier_tournaments.config.validation import validated
from croupier_tournaments.store import Store
from entries import python_bot, write_folder
from helpers import wait_until
from hosting import in_seconds
from web.in_process import site_of

pytestmark = pytest.mark.slow


@contextmanager
def organiser_of(folder, **keys):
    """In this process, so that a test need not wait a minute for a stall."""
    file = validated(CompetitionFile, {"name": "Cup", "deadline": in_seconds(3600)} | keys, "cup")
    with (
        Store.open(folder / "cup.db", create=True) as store,
        Competition.open(store, file, folder, print) as competition,
        Supervisor(competition, 1) as supervisor,
        site_of(competition, supervisor) as visit,
    ):
        yield visit(None)


def test_health_reports_a_stall_and_the_organisers_page_names_the_bot(tmp_path, monkeypatch):
    monkeypatch.setattr(base, "STALL_SECONDS", 2)
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no-engine")
    waits = f"while not os.path.exists({str(tmp_path / 'go')!r}): time.sleep(0.1)"
    write_folder(tmp_path / "dozer", python_bot(setup="import os, time", act=waits))
    keys = {
        "baselines": [{"name": "dozer", "path": "dozer"}],
        "ladder": {"house_bots": ["random"], "games_per_bot": 2},
        "clock": {"startup": 60.0, "move": 300.0},
    }
    with organiser_of(tmp_path, **keys) as get:
        named = 'waited for <bdi class="name">dozer (baseline)'
        wait_until(lambda: named in get("/organiser").text)
        health = get("/health")
        assert (health.status_code, health.json()["stalled"]) == (503, True)
        assert "dozer" not in health.text
        (tmp_path / "go").touch()
        wait_until(lambda: "stalled" not in get("/health").json())
