"""A server that is stopped or killed, and the next one on its database."""

import signal

import psutil
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from croupier.v1 import match_service_pb2 as pb
from helpers import croupier, house, wait_until
from serving import Server, play_together, refused

SHORT = {"name": "single-throw", "rounds": 1}


def half_played(server):
    """A match with one of its two deals stored, whose bot is still to move."""
    id, tokens = server.create("a", house("greedy"), deals=2, rules=SHORT)
    bot = server.dial(tokens["a"], max_batch=1).ready()
    for _ in range(3):
        bot.answer(bot.turns())
    wait_until(lambda: server.get(id).games_played)
    return id, bot


def gone(processes):
    def alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return not any(map(alive, processes))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.slow
def test_a_signal_stops_it_cleanly(tmp_path, how):
    with Server(tmp_path) as server:
        id, bot = half_played(server)
        watcher = server.call("WatchMatch", id=id)
        health = health_pb2_grpc.HealthStub(server.channel).Watch(health_pb2.HealthCheckRequest())
        assert next(watcher).HasField("game") and next(health).status == 1
        silent = server.dial(None)
        children = psutil.Process(server.process.pid).children(recursive=True)
        server.process.send_signal(how)
        assert next(health).status == health_pb2.HealthCheckResponse.NOT_SERVING
        match = list(watcher)[-1].match
        assert server.process.wait(120) == 0
        assert (match.state, match.games_played) == (pb.MATCH_STATE_FAILED, 2)
        assert match.error.startswith("interrupted")
        assert bot.turns() and bot.turns() is None
        assert children and gone(children)
        assert server.stderr.endswith("Stopped.\n")
        silent.hang_up()
    assert not list(tmp_path.glob("*.lock"))


@pytest.mark.slow
def test_matches_outlive_a_killed_server(tmp_path):
    with Server(tmp_path) as server:
        finished, tokens = server.create("a", "b", deals=3)
        play_together(*(server.dial(token).ready() for token in tokens.values()))
        cancelled = server.cancel(server.create("a", "b")[0])
        waiting, tokens = server.create("a", "b")
        playing, _ = half_played(server)
        games, match = server.watch(finished)
        children = psutil.Process(server.process.pid).children(recursive=True)
        server.stop(signal.SIGKILL)
        wait_until(lambda: gone(children))
    with Server(tmp_path) as server:
        assert server.watch(finished) == (games, match)
        assert server.get(cancelled.id) == cancelled
        listed = server.call("ListMatches").matches
        assert [each.id for each in listed] == [playing, waiting, cancelled.id, finished]
        for each, played in zip(listed[:2], (2, 0), strict=True):
            assert (each.state, each.games_played) == (pb.MATCH_STATE_FAILED, played)
            assert each.error.startswith("interrupted")
            assert server.cancel(each.id) == each
        assert len(server.watch(playing)[0]) == 2
        with refused("UNAUTHENTICATED"):
            server.dial(tokens["a"]).welcomed()
    assert "2 games verified" in croupier("verify", cwd=tmp_path).stdout


def test_a_database_has_one_server(server):
    id, _ = server.create("a", "b")
    second = croupier("serve", "--listen", "127.0.0.1:0", cwd=server.folder, status=1)
    assert "another `croupier serve` is using" in second.stderr
    assert server.cancel(id).state == pb.MATCH_STATE_CANCELLED


def test_a_match_whose_secret_is_revealed_stores_no_more(server):
    id, bot = half_played(server)
    croupier("reveal", "--tournament", id, "--unfinished", cwd=server.folder)
    bot.play()
    games, match = server.watch(id)
    assert (match.state, len(games)) == (pb.MATCH_STATE_FAILED, 2)
    assert "its secret was revealed" in match.error
