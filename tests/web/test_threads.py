"""A host's background threads report a failure, and then that they have recovered."""

from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.file import CompetitionFile
from croupier_tournaments.competition.threads.supervisor import Supervisor
from croupier_tournaments.config.validation import validated
from croupier_tournaments.store import Store
from helpers import wait_until
from hosting import in_seconds


def fail_once(thread):
    def hold():
        del thread.hold
        raise OSError("the disk is full")

    thread.hold = hold


def test_each_loop_is_well_again_after_one_failure(tmp_path, monkeypatch):
    """Games are paused, so no thread has new work whose success could clear its problem."""
    images = "croupier_tournaments.competition.threads.builds.sandbox_contents"
    monkeypatch.setattr(images, lambda: {"python": {}})
    keys = {"name": "Cup", "deadline": in_seconds(3600), "reviews": True}
    with (
        Store.open(tmp_path / "cup.db", create=True) as store,
        Competition.open(store, validated(CompetitionFile, keys, "cup"), tmp_path, print) as cup,
    ):
        cup.pause(True)
        supervisor = Supervisor(cup, 1)
        for thread in supervisor.threads:
            fail_once(thread)
        with supervisor:
            wait_until(lambda: not supervisor.healthy)
            wait_until(lambda: not any("hold" in vars(thread) for thread in supervisor.threads))
            wait_until(lambda: supervisor.healthy, 20)
