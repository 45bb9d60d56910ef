"""The host's job queue and its runner."""

import threading
from contextlib import suppress

import pytest

from croupier.errors import CroupierError
from croupier_tournaments.competition.threads import builds
from croupier_tournaments.competition.threads.base import JobThread, StepAbandoned
from croupier_tournaments.competition.threads.supervisor import Supervisor
from croupier_tournaments.competition.uploads import Opponent
from croupier_tournaments.runner.pool import LocalPool
from croupier_tournaments.submissions.registry import Registry
from croupier_tournaments.submissions.submission import Submission
from croupier_tournaments.submissions.unpack.reading import Upload
from helpers import wait_until
from web.test_state import team_in


def test_a_job_outlasts_its_host_and_a_failing_one_lets_the_others_pass(opened):
    class Chores(JobThread):
        def run(self, job):
            tried.append(job.subject)
            if len(tried) < 3:
                raise (StepAbandoned, OSError)[len(tried) - 1]

    tried = []
    with opened() as cup:
        for subject in 7, 8, 7, 9:
            cup.jobs.add("chore", subject)
        with cup.jobs.take("chore") as one, cup.jobs.take("chore") as other:
            assert (one.subject, other.subject) == (7, 8)
    for _ in range(6):
        with opened() as cup, suppress(StepAbandoned, OSError):
            Chores("Chores", "chore", cup).step()
    assert tried == [7, 7, 8, 9, 7]


def test_an_upload_is_refused_after_failures_that_the_engine_does_not_explain(opened, monkeypatch):
    def submit(*_):
        engine.update(dict.fromkeys(engine, engine_survives))
        raise CroupierError("the build broke")

    monkeypatch.setattr(builds, "submit", submit)
    monkeypatch.setattr(builds, "sandbox_contents", lambda: engine["images"])
    with opened() as cup:
        upload = cup.uploads.add(team_in(cup, "a"), Upload("bot.zip", b"x"))
        builder = builds.BuildsThread("Builder", "build", cup)
        for engine_survives in [{}] * 2 + [{"python": {}}] * builds.MAX_FAILURES:  # noqa: B007
            engine = {"images": {"python": {}}}
            with pytest.raises(CroupierError):
                builder.step()
        assert [each.failures for each in cup.uploads.waiting()] == [builds.MAX_FAILURES]
        builder.step()
        assert cup.uploads.get(upload.id, None).submission.failed_step == "host"
        assert not cup.jobs.waiting("build")


@pytest.mark.slow
def test_a_milestone_holds_up_neither_a_build_nor_a_trial(course, monkeypatch):
    def pools(workers, background):
        users.add(threading.current_thread().name)
        if threading.current_thread().name == "Milestones":
            supervisor.games.stopping.wait()
        return LocalPool(workers, background=background)

    def submit(store, source, team, intake):
        return Registry(store).record(Submission(team, "b.zip"), None)

    monkeypatch.setattr(builds, "submit", submit)
    monkeypatch.setattr(builds, "sandbox_contents", lambda: {"python": {}})
    users, course.settings["trials"] = set(), {"deals": 2}
    course.settings["ladder"] = {"house_bots": []}
    with course.opened() as cup:
        cup.uploads.playing = dict  # The ladder cannot build these uploads, which have no files.
        with (supervisor := Supervisor(cup, 1, pools)):
            wait_until(lambda: "Milestones" in users)
            cup.uploads.add(course.teams[0], Upload("b.zip", b"x"), against=Opponent("gold"))
            wait_until(lambda: cup.bouts.get(3).score, 120)
            assert cup.bouts.get(3).score.games == 4 and not cup.bouts.get(1).score
    assert users == {"Games", "Trials", "Milestones"}
