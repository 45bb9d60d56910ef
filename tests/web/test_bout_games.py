"""The stored games of trials and milestones: that they go on, verify, and stay private."""

import io
import re
from types import SimpleNamespace

import pytest

from croupier.errors import InputError
from croupier.record import game_id
from croupier_tournaments.bots.resolve import program_at
from croupier_tournaments.competition.threads import bouts
from croupier_tournaments.competition.threads.base import StepAbandoned
from croupier_tournaments.competition.uploads import Opponent
from croupier_tournaments.results.export import read_export
from croupier_tournaments.results.summary import find_game
from croupier_tournaments.results.verify import verify_export, verify_store
from croupier_tournaments.runner.pool import LocalPool
from croupier_tournaments.store.recorder import Recorder
from croupier_tournaments.submissions.unpack.reading import Upload
from croupier_tournaments.tournament.reveal import reveal
from entries import python_bot, write_folder
from web.in_process import site_of
from web.test_bouts import column
from web.test_state import accept, team_in

pytestmark = pytest.mark.slow


def talker(word):
    """It notes and prints the word, and faults in its third game or so."""
    act = f"""
        self.note("{word}-note"); print("{word}-output", flush=True)
        if next(moves) == 12: raise ValueError("{word}-fault")
    """
    return {"setup": "import itertools; moves = itertools.count()", "act": act}


def teams_play(course, monkeypatch, **bot):
    program = program_at(write_folder(course.folder / "theirs", python_bot(**bot)))
    monkeypatch.setattr(bouts, "program_of", lambda *_: program)


def play_until_games_are_stored(course, monkeypatch):
    """Stops the first bout as a host that is stopping does, and returns its tournament."""
    with course.opened() as cup, monkeypatch.context() as patch:
        thread, add = bouts.BoutsThread("Milestones", "milestone", cup, LocalPool), Recorder.add
        patch.setattr(Recorder, "add", lambda *a, **k: add(*a, **k) and thread.stopping.set())
        thread.checkpoint()
        with pytest.raises(StepAbandoned):
            thread.step()
        return course.store.tournament_by_id(cup.bouts.get(1).tournament_id)


def test_a_bout_goes_on_from_its_stored_games_unless_its_baseline_was_edited(course, monkeypatch):
    store, course.milestone["deals"] = course.store, 300
    stale = play_until_games_are_stored(course, monkeypatch)
    course.edit(setup="# edited while the host was down")
    begun = play_until_games_are_stored(course, monkeypatch)
    assert begun.id != stale.id and 0 < store.stored_games(begun) < 600
    course.play()
    resumed, unbroken = (result.bouts[0] for result in course.outcomes)
    assert resumed.tournament_id == begun.id and resumed.score == unbroken.score
    assert verify_store(store, store.tournament("bout 1")).games == 600

    assert [each.name for each in store.tournaments()] == ["Cup final", "Cup ladder"]
    assert store.tournament().name == "Cup ladder"
    with pytest.raises(InputError, match="has no games that match"):
        find_game(store, game_id(next(store.find_games(begun)).record), None)
    with pytest.raises(InputError, match="is a trial, a milestone or a challenge"):
        reveal(store, begun, unfinished=True)


def test_a_bot_that_is_put_out_fails_with_the_reason(course, monkeypatch):
    teams_play(course, monkeypatch, act="raise ValueError('its own words')")
    sheet = course.play(steps=1)
    assert column(sheet, "One") == ["fail", "waiting"]
    reason = "It was put out: it faulted in more than 10 games in a row (exception)."
    assert sheet[0]["One note"] == reason


def test_only_its_team_sees_a_bout_and_only_once_its_dice_are_done_with(course, monkeypatch):
    teams_play(course, monkeypatch, **talker("team"))
    course.edit(act='self.note("gold-note"); print("gold-output", flush=True)')
    course.settings["trials"] = {"deals": 3}
    course.play(steps=1)
    with course.opened() as cup, site_of(cup) as visit:
        a, b, late = map(visit, [*course.teams, team_in(cup, "late")])
        organiser, stranger = visit(None), visit()

        def routes(id):
            tournament = cup.store.tournament_by_id(cup.bouts.get(id).tournament_id)
            game = game_id(next(cup.store.find_games(tournament)).record)
            paths = "replays", f"games/{game}", "games.jsonl", ""
            return SimpleNamespace(game=game, paths=[f"/bouts/{id}/{path}" for path in paths])

        def statuses(get, bout):
            return [get(path).status_code for path in bout.paths]

        def all_seen_by(get, bout):
            return "".join(get(path).text for path in [*bout.paths, "/team", "/uploads/1"])

        first = routes(1)
        assert statuses(a, first) == [200, 403, 403, 303]
        assert not re.search(f"team-[a-z]|gold-|{first.game[:16]}", all_seen_by(a, first))
        assert statuses(organiser, first) == [200, 200, 200, 303]
        assert "team-fault" in organiser("/uploads/1").text
        assert '"secret"' not in organiser(first.paths[2]).text

        accept(cup, cup.uploads.add(course.teams[0], Upload("b", b"x"), against=Opponent("gold")))
        assert "being played" in a("/bouts/3/replays").text
        bouts.BoutsThread("Trials", "trial", cup, LocalPool).step()
        trial = routes(3)
        assert statuses(a, trial) == [200, 200, 200, 303]
        assert a(f"/bouts/3/games/{first.game}").status_code == 404
        assert statuses(a, first)[1] == 403

        bouts.BoutsThread("Milestones", "milestone", cup, LocalPool).step()
        seen = all_seen_by(a, first)
        assert all(f"team-{what}" in seen for what in ("note", "output", "fault"))
        assert "gold-" not in seen + all_seen_by(a, trial)
        lines = read_export(io.BytesIO(a(first.paths[2]).content), "download")
        verdict = verify_export(lines, None, re.search(r"--commitment (\w+)", seen)[1])
        assert (verdict.games, *verdict.commitments.values()) == (40, True)
        assert a("/bouts/1/replays?result=nonsense").status_code == 400

        for bout in first, trial:
            assert statuses(b, bout) == statuses(late, bout) == [404] * 4
            assert {stranger(path).headers["Location"] for path in bout.paths} == {"/sign-in"}
            for path in "/ladder/games/{}", "/final/games/{}", "/ladder/games/{}.json":
                assert a(path.format(bout.game)).status_code == 404
        assert organiser("/ladder/games.jsonl").text == organiser("/final/games.jsonl").text == ""
        cup.remove(course.teams[0])
        assert statuses(organiser, first) == [404] * 4


def test_the_dice_stay_hidden_while_a_bout_without_a_verdict_may_be_played_again(course):
    course.edit(act="raise ValueError")
    assert column(course.play(), "One") == ["no verdict"] * 2
    with course.opened() as cup, site_of(cup) as visit:
        assert visit(course.teams[0])("/bouts/1/games.jsonl").status_code == 403
