"""Trials and milestones with real bots and a real store, but without a host or a sandbox."""

import csv
import io
from contextlib import contextmanager
from dataclasses import replace

import pytest

from croupier_server.program import house_program
from croupier_tournaments.competition import milestones
from croupier_tournaments.competition.bouts import Bouts, Score
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.file import CompetitionFile
from croupier_tournaments.competition.grading.files import grades_csv
from croupier_tournaments.competition.threads import bouts
from croupier_tournaments.competition.uploads import Opponent
from croupier_tournaments.config.validation import validated
from croupier_tournaments.runner.pool import LocalPool
from croupier_tournaments.store import Store
from croupier_tournaments.submissions.unpack.reading import Upload
from entries import python_bot, write_folder
from helpers import wait_until
from hosting import Host, in_seconds
from web.test_state import accept, team_in, unplayed

BROKEN = "raise ValueError('the private baseline')"


class Course:
    """Two teams have uploaded different versions of a bot that plays as `greedy` does."""

    def __init__(self, folder, store):
        self.folder, self.store = folder, store
        self.settings = {"name": "Cup", "deadline": in_seconds(3600), "rounds": 1}
        self.settings["clock"] = {"startup": 60.0, "move": 1.0}
        with self.opened() as cup:
            self.teams = [team_in(cup, name) for name in "ab"]
            for team in self.teams:
                accept(cup, cup.uploads.add(team, Upload("bot.zip", b"x")))
        self.milestone = {"name": "One", "date": in_seconds(0), "baselines": ["gold"]}
        self.milestone |= {"pass_mark": 0.1, "deals": 20}
        self.settings["baselines"] = [{"name": "gold", "path": "gold", "ladder": False}]
        self.settings["milestones"] = [self.milestone]
        self.edit()

    def edit(self, **bot):
        write_folder(self.folder / "gold", python_bot("gold", **bot))

    @contextmanager
    def opened(self):
        file = validated(CompetitionFile, self.settings, "cup")
        with Competition.open(self.store, file, self.folder, pytest.fail) as cup:
            yield cup

    def play(self, steps=2):
        """Starts the competition, plays that many bouts, and returns the grade sheet."""
        with self.opened() as cup:
            thread = bouts.BoutsThread("Milestones", "milestone", cup, LocalPool)
            thread.checkpoint()
            for _ in range(steps):
                thread.step()
            self.outcomes = [milestones.results_of(cup, team)[0] for team in self.teams]
            self.version = cup.baselines["gold"].version
            return list(csv.DictReader(io.StringIO(grades_csv(cup))))


@pytest.fixture
def course(tmp_path, monkeypatch):
    def program_of(_, submission):
        return replace(house_program("bot", "greedy"), version=f"upload {submission.id}")

    monkeypatch.setattr(bouts, "program_of", program_of)
    with Store.open(tmp_path / "croupier.db", create=True) as store:
        yield Course(tmp_path, store)


def column(sheet, heading):
    return [row[heading] for row in sheet]


@pytest.mark.slow
def test_all_teams_meet_one_version_of_a_baseline_on_the_same_dice(course):
    assert column(course.play(steps=1), "One") == ["pass", "waiting"]
    course.edit(setup="# edited between the two teams' games")
    sheet = course.play()
    assert column(sheet, "One version of gold") == [course.version] * 2
    first, second = (outcome.bouts[0].score for outcome in course.outcomes)
    assert first == second and first.deals == 20 and first.variance > 0
    course.edit(setup="# edited after the milestone")
    assert course.play() == sheet


@pytest.mark.slow
def test_a_broken_baseline_gives_no_verdict_until_it_is_mended(course):
    course.edit(act=BROKEN)
    sheet = course.play()
    reason = (
        'the baseline "gold" was put out: it faulted in more than 10 games in a row (exception)'
    )
    assert [(row["One"], row["One against gold"], row["One note"]) for row in sheet] == [
        ("no verdict", "", reason)
    ] * 2
    course.edit(setup=BROKEN)
    assert course.play(steps=1)[0]["One"] == "no verdict"
    assert course.outcomes[0].reason == 'the baseline "gold" did not start'
    course.edit()
    assert column(course.play(), "One") == ["pass", "pass"]


@pytest.mark.slow
def test_the_pages_say_why_there_is_no_verdict(course):
    with course.opened() as cup:
        cup.pause(True)
        trial = cup.uploads.add(course.teams[0], Upload("b.zip", b"x"), against=Opponent("gold"))
        accept(cup, trial)
    with Host(course.folder, **course.settings) as host:
        stored = Bouts(course.store)
        wait_until(lambda: stored.get(3))
        failed = Score(opponent_failure="the baseline did not start", opponent_version="v7")
        short = replace(Score.of([1], 2), cut_short=True)
        for bout, score in zip(map(stored.get, (1, 2, 3)), (short, failed, short), strict=True):
            stored.settle(bout, score)
        organiser = host.organiser()
        team, grades = (organiser.get(f"/organiser/{page}").text for page in ("teams/1", "grades"))
    for page in team, grades:
        assert "No verdict" in page and "because the baseline did not start" in page
        assert "Cannot tell" in page and "time ran out" in page
    assert "(version v7)" in team


@pytest.mark.slow
def test_a_bout_that_runs_out_of_time_counts_its_first_deals(course, monkeypatch):
    monkeypatch.setattr(bouts, "MILESTONE_SECONDS", 0)
    course.milestone["deals"] = 10_000
    course.play(steps=1)
    score = course.outcomes[0].bouts[0].score
    assert score.cut_short and 0 < score.deals < 10_000


@pytest.mark.parametrize(
    ("shares", "status"),
    [([1], "cannot tell"), ([0], "cannot tell"), ([1] * 9, "pass"), ([0] * 9, "fail")],
)
def test_too_few_deals_cannot_tell(course, shares, status):
    course.milestone["pass_mark"] = 0.5
    score = replace(Score.of(shares, 2), cut_short=True)
    assert (score.verdict(0.5) == "cannot tell") == (status == "cannot tell")
    with course.opened() as cup:
        milestones.freeze(cup, cup.file.milestones[0])
        cup.bouts.settle(unplayed(cup)[0], score)
        [outcome] = milestones.results_of(cup, course.teams[0])
    assert outcome.status == status
    assert outcome.reason.startswith("time ran out after 1 ") or outcome.certainty > 0.975
