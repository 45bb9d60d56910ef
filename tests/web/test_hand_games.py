"""Games by hand: the routes with real bots, and whole games in Chromium against a real host."""

import json
import os
import re
import time
from contextlib import contextmanager

import psutil
import pytest

from by_hand import next_stop, play_by_hand
from croupier.dice import Deal, keyed
from croupier.game import Game
from croupier.moves import Move
from croupier.rules import Rules
from croupier_app.web.frames import frames_of, replay_of
from croupier_server.program import Program
from croupier_tournaments.competition import hand_games
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.file import CompetitionFile
from croupier_tournaments.competition.threads import hand_games as bots_thread
from croupier_tournaments.competition.threads.supervisor import Supervisor
from croupier_tournaments.config.validation import validated
from croupier_tournaments.interactive.play import CasualGame, Reply
from croupier_tournaments.store import Store
from croupier_tournaments.submissions.unpack.reading import Upload
from entries import python_bot, write_folder
from helpers import wait_until
from hosting import MARKUP, Host, in_seconds
from web.in_process import site_of
from web.test_state import accept, team_in

COUNTS_ITS_TURNS = """
self.turns = getattr(self, "turns", 0) + 1
self.note(f"turn {self.turns}")
"""


class Later:
    """Stands for the module `time`, once every game has become idle."""

    @staticmethod
    def time():
        return time.time() + 60 * hand_games.IDLE_MINUTES + 1


@pytest.fixture
def cup(tmp_path, request):
    """Opens the competition, as a host that starts does. It has `visit`, and its bots' `loop`.
    A test that also asks for `db` runs on each kind of database."""

    @contextmanager
    def opened(**keys):
        usual = {"name": "Cup", "deadline": deadline, "rounds": 1}
        usual["clock"] = {"startup": 60.0, "move": 1.0}
        file = validated(CompetitionFile, usual | keys, "cup")
        with Competition.open(store, file, tmp_path, print) as competition:
            supervisor = Supervisor(competition, 1)
            with site_of(competition, supervisor) as competition.visit:
                competition.loop = supervisor.hand_games
                try:
                    yield competition
                finally:
                    competition.loop.close()

    deadline = in_seconds(3600)
    db = request.getfixturevalue("db") if "db" in request.fixturenames else tmp_path / "cup.db"
    with Store.open(db, create=True) as store:
        yield opened


@pytest.fixture
def version_of(tmp_path, monkeypatch):
    """Gives a team an accepted version, which runs as a plain process."""

    def add(competition, team, **bot):
        folder = write_folder(tmp_path / "bot", python_bot(**bot))
        program = Program("bot", "", ("python", "bot.py"), folder)
        monkeypatch.setattr(bots_thread, "program_of", lambda *_: program)
        return accept(competition, competition.uploads.add(team, Upload("bot.zip", b"x")))

    return add


def start(client, *rivals, seat=0, **more):
    fields = {f"rival{number}": rival for number, rival in enumerate(rivals, 1)}
    answer = client.submit("/play", seat=seat, **fields, **more)
    assert answer.status_code == 303, answer.text
    return answer.headers["Location"]


def wait(client, game):
    """Returns the game once the bots have moved."""
    while not ((view := client.submit(f"{game}/wait.json").json())["turn"] or view["ending"]):
        pass
    return view


def move(client, game, turn, chosen=None):
    face, count, stop = chosen or max(turn["legal"], key=lambda move: (not move[2], move[1]))
    fields = {"number": turn["number"], "face": face, "count": count, "stop": json.dumps(stop)}
    return client.submit(f"{game}/move.json", **fields)


def finish(client, game):
    while (view := wait(client, game))["turn"]:
        assert move(client, game, view["turn"]).status_code == 200
    return view


def bots_running():
    processes = (each.info for each in psutil.process_iter(["ppid", "cmdline"]))
    return any(
        each["ppid"] == os.getpid() and "keeper" in str(each["cmdline"]) for each in processes
    )


@pytest.mark.parametrize(
    "rules",
    [
        *(
            Rules(name, seats)
            for name in ("standard", "single-throw", "classic")
            for seats in (2, 5)
        ),
        Rules(seats=3, pass_leftovers=True),
        Rules(rounds=20, deck=(1, 2, 3, 4, 5, 6, 7)),
        *(Rules("classic", seats, neutral_dice=True) for seats in (2, 3, 4)),
    ],
)
def test_a_game_in_progress_shows_the_first_frames_of_its_replay(rules):
    game, seen = CasualGame(rules, "You", "abcd"[: rules.seats - 1], 1, b"secret"), []
    while not game.state.over:
        seen.append(frames_of(game.steps, game.state.turn()) if len(seen) % 5 == 0 else [])
        game.play(Reply(game.state.legal[-1]))
    whole = replay_of(game.record())["frames"]
    assert all(frames == whole[: len(frames)] for frames in seen)


def test_the_server_throws_and_checks_and_a_move_sent_twice_counts_once(cup):
    with cup(rules="classic") as competition:
        visitor = competition.visit()
        game = start(visitor, "greedy", token="0" * 32)
        assert start(visitor, "greedy", token="0" * 32) == game
        turn = wait(visitor, game)["turn"]
        face, count, _ = legal = turn["legal"][0]
        for wrong, why in [
            ((face, count + 1, False), "is illegal"),
            ((face, count, True), "stop is always false"),
            ((7, 1, False), "face is 1 to 6"),
            (("x", 1, False), "whole number"),
        ]:
            refused = move(visitor, game, turn, wrong)
            assert refused.status_code == 400 and why in refused.json()["error"]
        assert move(visitor, game, turn | {"number": 5}).json()["error"] == "It is not your turn."
        first = move(visitor, game, turn, legal).json()
        assert move(visitor, game, turn, turn["legal"][-1]).json() == first
        assert [frame["id"] for frame in first["frames"]] == ["round-1", "move-1"]
        assert move(visitor, game, turn | {"number": 2}).json()["error"] == "It is not your turn."

        deal = competition.hand_games.get(game[-32:]).game.deal
        assert deal.key.hex() not in visitor(game).text + json.dumps(first)
        for tournament in competition.ladder, competition.final:
            assert deal.key != keyed(tournament.secret, "friendly")
        assert visitor(f"{game}/replay").headers["Location"] == game

        frames, again = (
            finish(visitor, game)["frames"],
            Game(Rules("classic", 2, 1), Deal(deal.key)),
        )
        for frame in (frame for frame in frames if "roll" in frame):
            assert tuple(frame["roll"]) == again.state.roll
            again.play(Move(frame["face"], frame["count"], frame["stop"]))
        assert frames[-1]["money"] == list(again.outcome().money)
        replay = visitor(f"{game}/replay").text
        assert "costliest" not in replay and '"better"' not in replay
        assert f'href="{game}/replay"' in visitor("/play").text
        assert game not in competition.visit()("/play").text
        assert bots_running()
        competition.loop.step()
        assert not bots_running()


def test_a_game_outlives_its_host_with_its_rules_and_its_bots_memory(cup, db, version_of):
    with cup(rules="classic", rounds=2) as competition:
        owls = team_in(competition, "Owls")
        version = version_of(competition, owls, act=COUNTS_ITS_TURNS)
        game = start(member := competition.visit(owls), version.id, seat=1)
        for _ in range(3):
            move(member, game, wait(member, game)["turn"])
        before = wait(member, game)
    assert not bots_running()
    with cup(rules="standard", seats=3) as competition:
        member = competition.visit(owls)
        assert wait(member, game) == before
        view = finish(member, game)
        notes = [frame["note"] for frame in view["frames"] if frame.get("seat") == 0]
        assert len(notes) > 4 and notes == [f"turn {n + 1}" for n in range(len(notes))]
        assert (view["seats"], view["classic"], view["rounds"]) == (["v1", "You"], True, 2)


def test_a_teams_version_is_for_that_team_alone(cup, version_of):
    with cup() as competition:
        owls, bats = team_in(competition, "Owls"), team_in(competition, "Bats")
        version = version_of(competition, owls)
        game = start(competition.visit(owls), version.id)
        for other in competition.visit(), competition.visit(bats), competition.visit(None):
            assert ">v1<" not in other("/play").text
            assert other.submit("/play", rival1=version.id).status_code == 400
            for path in game, f"{game}/replay":
                assert other(path).status_code == (403 if other.session else 303)
            for action in "move.json", "wait.json", "leave":
                assert other.submit(f"{game}/{action}").status_code == 403
        assert competition.visit(owls)(game).status_code == 200


SPENDS_ITS_BANK = """
self.note(turn.time_left)
while self.elapsed() < 0.25: pass
"""


@pytest.mark.parametrize(
    ("bot", "fault", "cause"),
    [
        ({"act": SPENDS_ITS_BANK}, "timeout", "left in the bank"),
        ({"act": f"raise ValueError({MARKUP!r})"}, "exception", MARKUP),
        ({"setup": "raise SystemExit('no model')"}, "no start", "no model"),
    ],
)
def test_a_bot_that_fails_forfeits_and_its_team_is_told_why(cup, version_of, bot, fault, cause):
    clock = {"startup": 60.0, "move": 0.01, "bank": 0.4}
    with cup(rules="classic", rounds=2, clock=clock) as competition:
        member = competition.visit(owls := team_in(competition, "Owls"))
        view = finish(member, game := start(member, version_of(competition, owls, **bot).id))
        [failed] = [frame for frame in view["frames"] if "fault" in frame]
        assert failed["fault"] == fault and cause in failed["cause"]
        assert (view["ending"], view["winners"]) == ("over", [0])
        page = member(f"{game}/replay").text
        assert f"{fault.capitalize()} at move" in page and MARKUP not in page
        if fault == "timeout":
            first, second = (float(frame["note"]) for frame in view["frames"] if "note" in frame)
            assert first == pytest.approx(0.41) and second < 0.2


def test_a_bot_cannot_keep_a_core_busy_while_the_person_thinks(cup, version_of):
    bot = {"setup": "import threading\ndef spin():\n    while True: pass"}
    bot["act"] = "threading.Thread(target=spin).start()"
    with cup(rules="classic", clock={"startup": 60.0, "move": 0.2, "bank": 0.1}) as competition:
        member = competition.visit(owls := team_in(competition, "Owls"))
        version = version_of(competition, owls, **bot)
        wait(member, game := start(member, version.id, seat=1))
        wait_until(lambda: not bots_running())
        assert [each["seat"] for each in finish(member, game)["forfeits"]] == [0]


def test_games_at_once_are_limited_and_idle_ones_end(cup, monkeypatch):
    with cup(by_hand={"games_at_once": 3, "per_address": 2}) as competition:
        visitor, member = competition.visit(), competition.visit(team_in(competition, "Owls"))
        left, idle = start(visitor, "random"), start(visitor, "random")
        refused = visitor.submit("/play", rival1="random")
        assert refused.status_code == 429 and "the limit of 2 games" in refused.text
        start(member, "random")
        assert "All 3 tables are taken" in member.submit("/play", rival1="random").text
        visitor.submit(f"{left}/leave")
        assert wait(visitor, left)["ending"] == "left"
        busy, turn = start(visitor, "random"), wait(visitor, idle)["turn"]

        monkeypatch.setattr(hand_games, "time", Later)
        move(visitor, busy, wait(visitor, busy)["turn"])
        competition.loop.step()
        after = move(visitor, idle, turn).json()
        assert (after["ending"], len(after["frames"])) == ("idle", 1)
        assert competition.hand_games.end_idle() == {busy[-32:]}
    with cup(by_hand={"games_at_once": 0}) as competition:
        assert "Play a game by hand" not in competition.visit()("/rules").text
        assert competition.visit().submit("/play", rival1="random").status_code == 403


def test_time_for_which_the_host_was_down_is_not_idle(cup, monkeypatch):
    with cup() as competition:
        game = start(competition.visit(), "random")
    monkeypatch.setattr(hand_games, "time", Later)
    with cup() as competition:
        assert competition.hand_games.end_idle() == {game[-32:]}


def test_new_games_are_limited_and_only_the_latest_are_kept(cup, db, monkeypatch):
    monkeypatch.setattr(hand_games, "KEPT_GAMES", 3)
    with cup() as competition:
        visitor, games = competition.visit(), []
        for _ in range(hand_games.GAMES_AN_HOUR):
            games.append(start(visitor, "random", seat=""))
            visitor.submit(f"{games[-1]}/leave")
        assert "30 new games an hour" in visitor.submit("/play", rival1="random").text
        assert [visitor(game).status_code for game in games[-6:]] == [404] * 2 + [200] * 4


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"rival1": "nobody"},
        {"rival1": "random", "rival2": "random"},
        {"rival1": "random", "seat": "2"},
        {"rival1": "random", "seat": "-1"},
        {"rival1": "random", "token": ""},
    ],
)
def test_a_wrong_form_starts_no_game(cup, fields):
    with cup() as competition:
        refused = competition.visit().submit("/play", **fields)
        assert refused.status_code == 400 and 'role="alert"' in refused.text
        assert not competition.hand_games.end_idle()


@pytest.mark.browser
@pytest.mark.docker
@pytest.mark.usefixtures("python_image")
def test_whole_games_by_keyboard_and_by_touch(tmp_path, new_page):
    settings = {"rounds": 2, "max_teams": 4, "reviews": True, "ladder": {"house_bots": []}}
    with Host(tmp_path, docker=True, **settings) as host:
        (page := new_page()).goto(f"{host.url}/play")
        page.get_by_label("Your seat").select_option("0")
        page.get_by_role("button", name="Start").click()
        # Eight dice have six faces, so some face comes up at least twice.
        several = page.locator(".faces button", has_text=re.compile("[2-8]")).first
        face, count = several.get_attribute("id")[-1], int(several.inner_text()[-1]) - 1
        for key in face, "ArrowRight", "ArrowLeft", "s":
            page.keyboard.press(key)
        page.locator("#caption", has_text=f"You place {count} di").wait_for()
        assert page.inner_text("#caption").endswith(f"on casino {face} and stop.")
        page.once("dialog", lambda question: question.accept())
        page.get_by_role("button", name="Leave the game").click()
        page.locator("#your-games", has_text="Left").wait_for()

        def interrupt(moves):
            """After the first move the page is reloaded, and the host is killed after the third."""
            if moves in (1, 3):
                while next_stop(page) == "paid":
                    page.keyboard.press("Enter")
                before = page.inner_text("#viewer")
                if moves == 3:
                    host.kill()
                    host.start(rules="classic", seats=3, neutral_dice=True, rounds=1)
                page.reload()
                assert next_stop(page) == "choosing" and page.inner_text("#viewer") == before

        assert play_by_hand(page, host.url, after_move=interrupt) > 3
        page.keyboard.press("End")
        assert re.match(r"You win|greedy wins|.* share the win", page.inner_text("#caption"))
        assert page.inner_text("#place") == "Round 2 · result"
        assert page.inner_text("#costliest h2") == "Your costliest moves"

        team = host.team("Owls")
        assert team.outcome(team.upload(act=COUNTS_ITS_TURNS))["status"] == "accepted"
        phone = new_page(viewport={"width": 375, "height": 667}, has_touch=True, is_mobile=True)
        cookie = {"name": "croupier", "value": team.session.cookies["croupier"], "url": host.url}
        phone.context.add_cookies([cookie])

        def reload(moves):
            assert phone.evaluate("document.documentElement.scrollWidth") == 375
            if moves == 2:
                phone.reload()

        play_by_hand(phone, host.url, ["v1", "blocker"], touch=True, after_move=reload)
        assert sorted(phone.locator(".player .name").all_text_contents()) == [
            "You",
            "blocker",
            "v1",
        ]
        assert '"note":"turn 2"' in phone.content()
