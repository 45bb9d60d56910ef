"""Challenges, with real bots and a real store, but without a sandbox."""

import json
import sys
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from croupier_server.program import Program, house_program
from croupier_tournaments.competition import challenges
from croupier_tournaments.competition.next_season import NextSeason, start_season
from croupier_tournaments.competition.threads import bouts
from croupier_tournaments.competition.threads import challenges as thread
from croupier_tournaments.results.verify import verify_export
from croupier_tournaments.runner.pool import LocalPool
from croupier_tournaments.submissions.unpack.reading import Upload
from helpers import wait_until
from web.in_process import competition_in, site_of
from web.test_state import accept, team_in

SETTINGS = {"rounds": 1, "clock": {"startup": 60, "move": 5}}
TALKER = """
from croupier_bot import Bot, run

class Talker(Bot):
    def act(self, turn):
        print("private output", flush=True)
        self.note("private note")
        if self.seed % 2:
            raise ValueError("private traceback")
        return turn.legal[0]

run(Talker)
"""
SOURCES = {"Talkers": TALKER, "Quitters": "raise SystemExit('private reason')"}


@pytest.fixture(autouse=True)
def no_sandbox(monkeypatch, tmp_path):
    def program_of(_, submission):
        if source := SOURCES.get(submission.name):
            return Program("bot", submission.name, (sys.executable, "-c", source), tmp_path)
        return replace(house_program("bot", "greedy"), version=f"upload {submission.id}")

    monkeypatch.setattr(bouts, "program_of", program_of)


def entered(cup, name):
    """The team, the address of its challenges, and its upload's id."""
    upload = accept(cup, cup.uploads.add(team := team_in(cup, name), Upload("bot.zip", b"x")))
    return team, f"/teams/{team.id}/challenges", upload.id


def play(cup):
    thread.ChallengesThread(cup, LocalPool, 1, lambda: False).step()


def test_a_challenge_survives_a_restart_and_gives_an_interval_and_games(tmp_path):
    settings = SETTINGS | {"seats": 3, "challenges": {"deals": 4}}
    with competition_in(tmp_path, **settings) as cup, site_of(cup) as visit:
        (owls, page, upload), (foxes, *_) = entered(cup, "Owls"), entered(cup, "Foxes")
        client = visit(owls)
        form = {"upload": upload, "rival-1": "Foxes", "rival-2": "random (house)"}
        form["token"] = client.token()
        for _ in range(2):
            assert client.ask("POST", page, data=form).status_code == 303
        assert "Number 1 in the queue" in (text := client(page).text) and "9 left" in text
        assert 'role="alert"' not in text
    with competition_in(tmp_path, **settings) as cup, site_of(cup) as visit:
        play(cup)
        [bout], client = cup.bouts.challenges_of(owls), visit(owls)
        low, high = bout.score.interval
        assert f"of 12 games (95%: {low:.1%} to {high:.1%})" in client(page).text
        assert "Foxes</bdi> “opponent 1”" in client(f"/bouts/{bout.id}/replays").text
        lines = client(f"/bouts/{bout.id}/games.jsonl").text.splitlines()
        verdict = verify_export(enumerate(map(json.loads, lines)))
        assert verdict.games == 12 and all(verdict.commitments.values())
        assert not cup.store.has_games(cup.ladder) and "Trial" not in client("/team").text
        for path in page, f"/bouts/{bout.id}/replays":
            assert visit(foxes)(path).status_code == 404
        assert visit(foxes).submit(page, **form | {"token": "x"}).status_code == 403


@pytest.mark.parametrize("rival", SOURCES)
def test_nothing_that_a_rival_wrote_is_shown(tmp_path, rival):
    settings = SETTINGS | {"challenges": {"deals": 6}, "limits": {"restarts": 100}}
    with competition_in(tmp_path, **settings) as cup, site_of(cup) as visit:
        (owls, page, upload), (*_, theirs) = entered(cup, "Owls"), entered(cup, rival)
        (client := visit(owls)).submit(page, upload=upload, **{"rival-1": rival})
        play(cup)
        [bout] = cup.bouts.challenges_of(owls)
        assert bout.score.opponent_failure
        games = (lines := client(f"/bouts/{bout.id}/games.jsonl").text).splitlines()
        assert len(games) == (12 if rival == "Talkers" else 0)
        paths = [page, "/team", f"/uploads/{upload}", f"/bouts/{bout.id}/replays"]
        paths += [f"/bouts/{bout.id}/games/{json.loads(game)['game']}" for game in games]
        shown = lines + "".join(client(path).raise_for_status().text for path in paths)
        assert "private" not in shown and f"/uploads/{theirs}" not in shown


def test_what_may_be_asked_for_and_how_often(tmp_path):
    with competition_in(tmp_path, challenges={"per_day": 2}) as cup, site_of(cup) as visit:
        (owls, page, upload), (foxes, _, theirs) = entered(cup, "Owls"), entered(cup, "Foxes")
        queued, client = cup.uploads.add(owls, Upload("bot.zip", b"x")), visit(owls)

        def answer(rival="Foxes", upload=upload):
            client.submit(page, upload=upload, **{"rival-1": rival})
            return client(page).text

        def settle():
            cup.bouts.settle(cup.bouts.challenges_of(owls)[-1], bouts.Score(problem="It failed."))

        for wrong in theirs, queued.id, "x", "9" * 30:
            assert 'role="alert"' in answer(upload=wrong)
        cup.disqualify(foxes, True)
        for wrong in "Foxes", "Owls", "expert (house)", "":
            assert "cannot be challenged" in answer(wrong)
        cup.disqualify(foxes, False)
        assert not cup.bouts.challenges_of(owls)
        assert "1 left" in answer() and "one challenge at a time" in answer()
        settle()
        assert "0 left" in answer()
        settle()
        assert "The limit is 2 challenges in 24 hours" in answer()
        assert visit(foxes).submit(page, upload=theirs, **{"rival-1": "Owls"}).status_code == 404


def test_challenges_close_with_the_final_and_open_with_the_next_season(tmp_path):
    keys = SETTINGS | {"hold_results": True, "challenges": {"deals": 2}}
    with competition_in(tmp_path, **keys) as cup, site_of(cup) as visit:
        owls, page, upload = entered(cup, "Owls")
        form, client = {"upload": upload, "rival-1": "greedy (house)"}, visit(owls)
        client.submit(page, **form)
        cup.deadline.move(datetime.now(UTC) + timedelta(seconds=0.1))
        wait_until(cup.freeze)
        assert thread.ChallengesThread(cup, LocalPool, 1, bool).hold()
        cup.end_final(cup.field_changes)
        cup.publish()
        play(cup)
        client.submit(page, **form)
        assert len(cup.bouts.challenges_of(owls)) == 1
        start_season(cup, NextSeason(2, {"seats": 3}, carry_versions=False))
        client.submit(page, **form, **{"rival-2": "random (house)"})
        text = client(page).text
        assert "Choose one of your team" in text and "of 4 games" in text
        assert "Season 1" in text.partition('id="challenges"')[2]


@pytest.mark.parametrize(
    ("busy", "workers", "share"), [(True, 1, 0.1), (True, 3, 0.3), (False, 1, 1)]
)
def test_challenges_keep_to_their_share_while_the_ladder_plays(
    tmp_path, monkeypatch, busy, workers, share
):
    """The queue is never empty for an hour, on a clock on which each challenge takes 20 s."""
    now = playing = 0

    def run(*_):
        nonlocal now, playing
        now, playing = now + 20, playing + 20

    monkeypatch.setattr(thread, "monotonic", lambda: now)
    monkeypatch.setattr(bouts.BoutsThread, "run", run)
    with competition_in(tmp_path) as cup:
        loop = thread.ChallengesThread(cup, LocalPool, workers, lambda: busy)
        while now < 3600:
            cup.jobs.add(challenges.KIND, 1)
            loop.step()
            now += 0.5 if not busy else 4
    assert playing / now == pytest.approx(share, abs=0.025)
