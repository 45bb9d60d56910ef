"""Teams' remote bots, on real gRPC and against real house bots. test_deployment.py adds nginx."""

import time
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta

import pytest

from croupier.errors import InputError
from croupier_server.referee.guest_lane import games_at_once
from croupier_tournaments.competition.competition import Phase
from croupier_tournaments.competition.grading.files import grades_csv
from croupier_tournaments.competition.remote_bots import RemoteBots
from croupier_tournaments.competition.threads.supervisor import Supervisor
from croupier_tournaments.results.standings import standings
from croupier_tournaments.results.verify import verify_store
from croupier_tournaments.runner.backlog import Backlog
from croupier_tournaments.runner.credit import Credit
from helpers import wait_until
from hosting import shown_secret
from serving import PATIENT, Player, SdkBot, refused
from web.in_process import competition_in, site_of
from web.test_seasons import FORM
from web.test_state import team_in

SETTINGS = {
    "rounds": 1,
    "clock": {"startup": 60, "move": 0.2, "bank": 0.3},
    "limits": {"grace": 0.5},
    "ladder": {"house_bots": ["greedy"]},
    "final": {"deals": 3},
}


class Club:
    """A site with no builder, so it needs no Docker engine."""

    def __init__(self, cup, supervisor, visit):
        self.cup, self.lobby, self.visit = cup, supervisor.lobby, visit

    def team(self, name):
        """Its page's address, a visitor who is signed in for it, and its remote bot's token."""
        client = self.visit(team := team_in(self.cup, name))
        page = f"/teams/{team.id}/remote"
        return page, client, shown_secret(client.submit(f"{page}/token"))

    def dial(self, token, **hello):
        return Player(self.lobby.address, token, **hello)

    def row(self, name, part="ladder"):
        rows = standings(self.cup.store, getattr(self.cup, part)).rows
        return next((row for row in rows if row.name == name), None)

    def close_uploads(self):
        self.cup.deadline.move(datetime.now(UTC) + timedelta(seconds=0.2))
        wait_until(lambda: self.cup.phase is not Phase.OPEN)


@contextmanager
def club_in(folder, remote=(), **keys):
    remote = {"allowed": True, "clock": PATIENT} | dict(remote)
    with competition_in(folder, **SETTINGS | keys, remote=remote) as cup:
        supervisor = Supervisor(cup, 1)
        supervisor.threads = [each for each in supervisor.threads if not hasattr(each, "kind")]
        with supervisor, site_of(cup, supervisor) as visit:
            yield Club(cup, supervisor, visit)
            assert [each.problem for each in supervisor.threads if each.problem] == []


def play_games(bot, games):
    """Returns in mid-game, with turns that it has not answered."""
    wanted = len(bot.results) + games
    while (turns := bot.turns()) and len(bot.results) < wanted:
        bot.answer(turns)
    return turns


def test_a_bot_leaves_between_games_for_nothing_and_forfeits_the_games_that_it_leaves(tmp_path):
    with club_in(tmp_path) as club:
        page, owls, token = club.team("Owls")
        first = club.dial(token).ready()
        turns = play_games(first, 30)
        assert turns[0].time_left == PATIENT["move"] + PATIENT["bank"]
        time.sleep(1)  # This is longer than an upload may take.
        first.answer(turns)
        wait_until(lambda: "● Remote, online" in club.visit()("/ladder/").text)
        assert "● Online" in owls(page).text
        assert f'{page}">Its remote bot' in club.visit(None)("/organiser").text

        owls.submit(f"{page}/stop")
        first.play()  # It would raise unless the stream ended well.
        wait_until(lambda: club.row("Owls").games == len(first.results))
        wait_until(lambda: "○ Remote, offline" in club.visit()("/ladder/").text)
        assert club.row("Owls").faults == 0

        second = club.dial(token).ready()
        play_games(second, 30)
        second.hang_up()
        seen = {turn.game for turn in first.seen + second.seen}
        wait_until(lambda: club.row("Owls").games >= len(seen))
        row = club.row("Owls")
        assert 0 < row.faults <= games_at_once(club.cup.file.terms()) and not row.out
        assert "was not back within 0.5 s" in owls(page).text

        third = club.dial(token).ready()
        third.answer(play_games(third, 10))
        turns = first.seen + second.seen + third.seen
        assert len({turn.seed for turn in turns}) == len({turn.game for turn in turns})
        listed = club.visit()("/ladder/standings.json").json()["standings"]
        assert {row["name"]: row["remote"] for row in listed} == {
            "Owls": True,
            "greedy (house)": False,
        }

        # By now, even the forfeits of games that the second process never saw are stored.
        faults = club.row("Owls").faults
        club.cup.rename(club.cup.teams.all()[0], "Hawks")
        with refused("ABORTED", "may dial again"):
            third.play()
        play_games(club.dial(token, resume=third.welcome.resume).ready(), 1)
        assert club.row("Hawks").games > row.games and club.row("Hawks").faults == faults
    with competition_in(tmp_path, **SETTINGS) as cup:
        assert verify_store(cup.store, cup.ladder).games >= len(seen)


def test_a_token_gives_one_seat_until_it_is_replaced_or_revoked(tmp_path):
    with club_in(tmp_path, ladder={"house_bots": []}) as club:
        page, owls, token = club.team("Owls")
        foxes = club.visit(team_in(club.cup, "Foxes"))
        assert foxes(page).status_code == 404
        for action in "token", "version", "stop", "revoke":
            assert foxes.submit(f"{page}/{action}", version=2).status_code == 404
        bearer = {"Authorization": f"Bearer {token}"}
        assert club.visit().ask("GET", "/api/uploads", headers=bearer).status_code == 403
        with refused("UNAUTHENTICATED", "wrong"):
            club.dial(club.cup.teams.sign_up("Bats", None)).welcomed()

        stale = club.dial(token).ready()
        bot = club.dial(token).ready()  # A new process replaces one that may be dead.
        with refused("ABORTED"):
            stale.turns()
        with refused("UNAUTHENTICATED", "in use"):
            club.dial(token, resume=stale.welcome.resume).welcomed()
        wait_until(lambda: club.row("Owls"))

        for _ in range(2):
            owls.submit(f"{page}/version", version=2)
        with refused("ABORTED", "may dial again"):
            bot.turns()
        bot = club.dial(token, resume=bot.welcome.resume).ready()
        wait_until(lambda: club.row("Owls").version == "remote-2")

        form = {"token": owls.token()}
        [new] = {shown_secret(owls.ask("POST", f"{page}/token", data=form)) for _ in range(2)}
        with refused("ABORTED"):
            bot.turns()
        with refused("UNAUTHENTICATED", "revoked or replaced"):
            club.dial(token).welcomed()

        bot = club.dial(new).ready()
        club.visit(None).submit(f"{page}/revoke")
        with refused("ABORTED"):
            bot.turns()
        assert owls.ask("POST", f"{page}/token", data=form).status_code == 303
        with refused("UNAUTHENTICATED", "revoked or replaced"):
            club.dial(new).welcomed()
        wait_until(lambda: not club.row("Owls"))

        bot = club.dial(shown_secret(owls.submit(f"{page}/token"))).ready()
        wait_until(lambda: club.row("Owls"))
        club.cup.teams.reset_secret(team := club.cup.teams.all()[-1], "form")
        with refused("ABORTED"):
            bot.turns()
        owls = club.visit(team)
        assert "still has the team's seat" in owls(page).text
        owls.submit(f"{page}/revoke")
        wait_until(lambda: not club.row("Owls"))
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("cup.db*"))
    assert token.encode() not in stored and new.encode() not in stored


def test_the_final_plays_those_that_come_and_puts_out_those_that_do_not(tmp_path):
    remote = {"final": True, "wait_seconds": 2}
    keys = {"ladder": {"house_bots": [], "games_per_bot": 2}, "hold_results": True}
    with club_in(tmp_path, remote, limits={"grace": 3}, **keys) as club, ExitStack() as bots:
        teams = {name: club.team(name) for name in ("Owls", "Foxes", "Bats")}
        tokens = teams["Owls"][2], teams["Foxes"][2]
        present = [bots.enter_context(SdkBot(club.lobby.address, token)) for token in tokens]
        page, bats, token = teams["Bats"]
        absent = club.dial(token).ready()
        wait_until(lambda: all(map(club.row, teams)))
        absent.hang_up()
        club.close_uploads()
        bats.submit(f"{page}/version", version=2)
        bats.submit(f"{page}/revoke")
        wait_until(lambda: club.cup.final_played)
        assert [club.row(name, "final").games for name in ("Owls", "Foxes")] == [6, 6]
        assert (row := club.row("Bats", "final")).version == "remote-1"
        assert "was not back within 3 s" in row.out
        assert "In the final" not in bats(page).text
        assert "In the final" in club.visit(None)(page).text
        club.cup.publish()
        assert club.visit()("/final/podium").text.count("Remote</span>") == 2
        assert grades_csv(club.cup).count("a remote bot") == 3

        # Tokens last into the next season, but a bot that was set up for other rules must restart.
        organiser = club.visit(None)
        organiser.submit("/organiser/seasons/2/start", **FORM | {"champions": 1})
        assert "Season 1 has no champion among the baselines" in organiser("/organiser").text
        assert [bot.wait() for bot in present] == [1, 1]
        assert club.visit()("/seasons/").text.count("Remote</span>") == 2
        assert not RemoteBots(club.cup).seated("ladder")
        for name in "Owls", "Foxes":
            bots.enter_context(SdkBot(club.lobby.address, teams[name][2]))
        wait_until(lambda: (row := club.row("Owls")) and row.games)
        assert verify_store(club.cup.store, club.cup.past_seasons[0].final).games >= 6


@pytest.mark.parametrize(("version", "tables"), [("remote-1", 20), ("launched", 8)])
def test_remote_bots_do_not_fill_a_worker(version, tables):
    backlog = Backlog(Credit(seats=2))
    backlog.add((((f"a{n}", version), (f"b{n}", version)), range(1)) for n in range(20))
    assert len(backlog.deal("remote", 0, resident=100)) == tables


@pytest.mark.parametrize("remote", [{}, {"allowed": True}])
def test_a_remote_bot_plays_only_where_the_organiser_allows_it(tmp_path, remote):
    with competition_in(tmp_path, remote={"allowed": True, "final": True}) as cup:
        RemoteBots(cup).make_token(team := team_in(cup, "Owls"), "form")
        RemoteBots(cup).seat(team)
    with competition_in(tmp_path, remote=remote) as cup, site_of(cup) as visit:
        assert not RemoteBots(cup).seated("final")
        assert bool(RemoteBots(cup).seated("ladder")) == bool(remote)
        assert ("Remote bot<" in visit(team)("/team").text) == bool(remote)
        assert visit(team)(f"/teams/{team.id}/remote").status_code == (200 if remote else 404)
        cup.remove(team)
        with pytest.raises(InputError, match='Another team has played as "Owls"'):
            team_in(cup, "Owls")
