"""Ways in which gRPC's defaults go wrong with ports and sockets."""

import socket
from contextlib import ExitStack

import psutil
import pytest

from croupier.v1 import match_service_pb2 as pb
from helpers import croupier, house
from serving import SdkBot, Server, dead_port, play_together

GREEDY = house("greedy")


def finished_cleanly(server, id):
    match = server.watch(id)[1]
    return match.state == pb.MATCH_STATE_FINISHED and not any(s.faults for s in match.scores)


def listening_paths(server):
    connections = psutil.Process(server.process.pid).net_connections("unix")
    return {connection.laddr for connection in connections if connection.laddr}


@pytest.mark.slow
def test_two_servers_do_not_share_a_port(server, tmp_path):
    second = croupier("serve", "--listen", server.address, cwd=tmp_path, status=1)
    assert f"cannot listen on {server.address}: it is in use" in second.stderr
    assert not second.stdout


@pytest.mark.slow
def test_no_live_unix_socket_is_taken_over(server, tmp_path):
    """By a second server, by another match with the same bots, or through --listen."""
    with Server(tmp_path) as other:
        playing = []
        for each in (server, server, other):
            id, tokens = each.create("a", GREEDY, seed=1)
            bot = each.dial(tokens["a"]).ready()
            while not any(turn.seat for turn in bot.seen):  # the house bot has moved
                bot.answer(bot.turns())
            playing.append((each, id, bot))
        mine, theirs = listening_paths(server), listening_paths(other)
        assert len(mine) >= 2 and theirs and mine.isdisjoint(theirs)
        path = min(theirs)
        assert "HOST:PORT" in croupier("serve", "--listen", f"unix:{path}", status=2).stderr
        for each, id, bot in playing:
            bot.play()
            assert finished_cleanly(each, id)


def test_a_long_tmpdir_does_not_break_house_bots_sockets(tmp_path):
    (long := tmp_path / ("long" * 30)).mkdir()
    with Server(tmp_path, env={"TMPDIR": str(long)}) as server:
        id, tokens = server.create("a", GREEDY)
        server.dial(tokens["a"]).ready().play()
        assert finished_cleanly(server, id)


def test_proxy_variables_do_not_capture_bots_or_clients(server):
    id, tokens = server.create("a", GREEDY)
    with dead_port() as port:
        names = "grpc_proxy", "https_proxy", "http_proxy", "HTTPS_PROXY", "HTTP_PROXY"
        env = dict.fromkeys(names, f"http://127.0.0.1:{port}")
        env |= dict.fromkeys(("no_proxy", "NO_PROXY", "no_grpc_proxy"), "")
        with SdkBot(server.address, tokens["a"], env=env) as bot:
            assert bot.wait() == 0
        assert id in croupier("match", "get", id, "--server", server.address, env=env).stdout
    assert finished_cleanly(server, id)


@pytest.mark.slow
def test_many_more_than_ten_streams_are_served_at_once(server):
    matches = [server.create(*"abcde", rules={"rounds": 1}) for _ in range(8)]
    bots = [server.dial(token).welcomed() for _, tokens in matches for token in tokens.values()]
    for bot in bots:
        bot.send(ready={})
    play_together(*bots)
    assert [len(bot.results) for bot in bots] == [5] * 40
    assert all(finished_cleanly(server, id) for id, _ in matches)


def test_connections_that_speak_no_grpc_hold_up_nobody(server):
    with ExitStack() as stack:
        for greeting in (b"", b"GET / HTTP/1.1\r\n\r\n") * 10:
            stray = stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            stray.sendall(greeting)
        id, tokens = server.create("a", "b")
        play_together(*(server.dial(token).ready() for token in tokens.values()))
        assert finished_cleanly(server, id)
