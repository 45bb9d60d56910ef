"""`remote = true` in a tournament file."""

import signal
import time

import psutil
import pytest

from croupier.v1.game_pb2 import FAULT_KIND_TIMEOUT
from helpers import by_name, croupier, house, write_tournament
from serving import (
    PATIENT,
    Command,
    Player,
    Proxy,
    SdkBot,
    certificate,
    play_together,
    refused,
    tls_flags,
)
from tournament.commands import export, standings

GREEDY = house("greedy")


def remote(name):
    return {"name": name, "remote": True}


class Run(Command):
    def __init__(self, folder, bots, *flags, **settings):
        file = write_tournament(folder, bots, **{"clock": PATIENT} | settings)
        super().__init__(folder, "run", file, "--workers", 1, *flags)

    def invitation(self, name):
        """The address and the token."""
        pattern = rf'Waiting for "{name}": CROUPIER_ADDRESS=(\S+) CROUPIER_TOKEN=(\S+)\n'
        return self.says(pattern).groups()

    def dial(self, name, **hello):
        return Player(*self.invitation(name), **hello)

    def games(self):
        assert self.process.wait(120) == 0, self.stderr
        return export(self.folder)


def faults(games):
    return [(game["seats"][f["seat"]], f["kind"]) for game in games for f in game["faults"]]


@pytest.mark.slow
def test_remote_entrants_meet_everyone_with_a_fresh_deal_each_game(tmp_path):
    bots = [remote("a"), remote("b"), GREEDY, house("random")]
    with Run(tmp_path, bots, deals=3, stages=[{"top": 4, "deals": 1}]) as run:
        address, token = run.invitation("a")
        assert address.startswith("127.0.0.1:")
        with refused("UNAUTHENTICATED", "wrong"):
            Player(address, token[::-1]).welcomed()
        a = run.dial("a").ready()
        with refused("UNAUTHENTICATED", "in use"):
            run.dial("a").welcomed()
        play_together(a, run.dial("b").ready())
        games = run.games()
    assert (len(games), len(a.results), faults(games)) == (48, 24, [])
    theirs = [game["deal"] for game in games if {"a", "b"} & set(game["seats"])]
    assert len(set(theirs)) == len(theirs) == 40
    assert len({game["deal"] for game in games}) == 44  # the house bots still swap seats
    assert "48 games verified" in croupier("verify", cwd=tmp_path).stdout
    assert run.stderr.count(token) == 1 and token not in run.stdout
    assert token.encode() not in run.stored() and token[::-1] not in run.stderr


@pytest.mark.slow
def test_a_resumed_run_has_a_new_token_and_new_deals(tmp_path):
    with Run(tmp_path, [remote("a"), GREEDY]) as run:
        _, old_token = run.invitation("a")
        before = run.dial("a").ready()
        while len({turn.game for turn in before.seen}) < 10:
            before.answer(before.turns())
        children = psutil.Process(run.process.pid).children(recursive=True)
        assert run.stop(signal.SIGINT) == 130
        assert not any(child.is_running() for child in children)
        while before.turns():  # until the stream has ended well
            pass
    with Run(tmp_path, [remote("a"), GREEDY]) as run:
        with refused("UNAUTHENTICATED"):
            Player(run.invitation("a")[0], old_token).welcomed()
        after = run.dial("a").ready().play()
        assert len(run.games()) == 10
    assert {turn.seed for turn in before.seen}.isdisjoint(turn.seed for turn in after.seen)
    again = croupier("run", "t.toml", "--workers", 1, cwd=tmp_path)
    assert "nothing left to play" in again.stderr and "Waiting" not in again.stderr


def test_a_run_that_waits_for_a_bot_can_be_stopped(tmp_path):
    with Run(tmp_path, [remote("a"), GREEDY]) as run:
        run.invitation("a")
        assert run.stop() == 130
    assert "To go on: croupier run" in run.stderr


@pytest.mark.slow
def test_over_tls_a_bot_that_is_cut_off_loses_no_game(tmp_path):
    tls = certificate(tmp_path)
    with Run(tmp_path, [remote("a"), GREEDY], "--listen", "0.0.0.0:0", *tls_flags(tls)) as run:
        address, token = run.invitation("a")
        assert address.startswith("tls://")
        with (
            Proxy(int(address.rpartition(":")[2])) as proxy,
            SdkBot(f"tls://127.0.0.1:{proxy.port}", token, 30, 60, ca=tls[0]) as bot,
        ):
            for cut in (proxy.cut, proxy.strand):
                with bot.paused():
                    cut()
            assert (bot.wait(), len(proxy.connections)) == (0, 3)
        games = run.games()
    assert (len(games), faults(games)) == (10, [])
    assert croupier("logs", "a", cwd=tmp_path).stdout.count("lost its connection") == 2


@pytest.mark.slow
def test_turns_that_were_cut_off_come_again_whole(tmp_path):
    """However often it is the same turns, and even for a new process that has only the token."""
    with Run(tmp_path, [remote("a"), GREEDY]) as run:
        bot = run.dial("a").ready()
        first = bot.turns()
        for _ in range(3):
            bot.hang_up()
            bot = run.dial("a", resume=bot.welcome.resume).ready()
            assert bot.turns()[: len(first)] == first
        bot.send(ready={})
        with refused("INVALID_ARGUMENT", "sent Ready where Moves was due"):
            bot.turns()
        run.dial("a").ready().play()
        assert faults(run.games()) == []


@pytest.mark.slow
def test_wall_time_is_charged(tmp_path):
    """The bot only sleeps, and for less than a launched bot may sleep for nothing."""
    with Run(tmp_path, [remote("a"), GREEDY], deals=1, rules="single-throw", rounds=2) as run:
        bot, naps = run.dial("a").ready(), 0
        while turns := bot.turns():
            time.sleep(0.1)
            naps += 1
            bot.answer(turns)
        assert faults(run.games()) == []
    assert by_name(standings(tmp_path))["a"]["seconds"] > 0.09 * naps > 0


@pytest.mark.slow
def test_time_away_is_not_charged_and_silence_is(tmp_path):
    """Away for longer than the clock allows, it keeps its games; silent twice, it loses one."""
    clock = {"startup": 120, "move": 0.5, "bank": 1.5}
    with Run(tmp_path, [remote("a"), GREEDY], deals=2, rounds=1, clock=clock) as run:
        bot = run.dial("a").ready()
        assert bot.turns()
        bot.hang_up()
        time.sleep(2.5)
        for _ in range(2):
            bot = run.dial("a", resume=bot.welcome.resume).ready()
            turns = bot.turns()
            with refused("ABORTED", "was silent for more than move + bank"):
                bot.turns()
        assert len(turns) == 1
        bot = run.dial("a", resume=bot.welcome.resume).ready().play()
        assert faults(run.games()) == [("a", "timeout")]
    assert [r.game for r in bot.results if r.fault == FAULT_KIND_TIMEOUT] == [turns[0].game]


@pytest.mark.slow
def test_a_bot_that_stays_away_is_put_out_and_the_run_ends(tmp_path):
    bots = [remote("a"), GREEDY, house("random")]
    with Run(tmp_path, bots, deals=20, limits={"grace": 0.3}) as run:
        bot = run.dial("a").ready()
        assert bot.turns()
        bot.hang_up()
        games = run.games()
    assert (len(games), faults(games)) == (40, [])
    last = standings(tmp_path)["standings"][-1]
    assert (last["name"], last["faults"] > 0, last["out"][-7:]) == ("a", True, "(crash)")


@pytest.mark.slow
def test_listening_beyond_loopback_needs_tls_or_a_flag(tmp_path):
    file = write_tournament(tmp_path, [remote("a"), GREEDY])
    done = croupier("run", file, "--listen", "0.0.0.0:0", cwd=tmp_path, status=2)
    assert "Give --tls-cert and --tls-key, or --insecure" in done.stderr
    with Run(tmp_path, [remote("a"), GREEDY], "--listen", "0.0.0.0:0", "--insecure") as run:
        address, token = run.invitation("a")
        local = f"127.0.0.1:{address.rpartition(':')[2]}"
        second = croupier("run", file, "--db", "b.db", "--listen", local, cwd=tmp_path, status=1)
        assert "it is in use" in second.stderr
        assert len(Player(local, token).ready().play().results) == 10
