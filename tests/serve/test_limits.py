"""Each stated limit holds, and lifts again."""

from contextlib import suppress

import grpc
import psutil
import pytest

from croupier.v1 import match_service_pb2 as pb
from croupier.v1.game_pb2 import FAULT_KIND_CRASH
from croupier.wire import MAX_MESSAGE
from helpers import by_name, house, standings, wait_until
from serving import Server, channel_to, play_together, refused

GREEDY = house("greedy")
SHORT = {"name": "single-throw", "rounds": 1}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    flags = "--max-matches", 3, "--max-deals", 10, "--max-processes", 3, "--restarts", 2
    with Server(tmp_path_factory.mktemp("small"), *flags) as server:
        yield server


@pytest.fixture(scope="module")
def impatient(tmp_path_factory):
    flags = "--hello-seconds", 0.2, "--fill-seconds", 0.2
    with Server(tmp_path_factory.mktemp("impatient"), *flags) as server:
        yield server


def test_message_size(server):
    with refused("INVALID_ARGUMENT", "a name has 1 to 64"):
        server.create("a" * (MAX_MESSAGE - 1000), "b")
    with refused("RESOURCE_EXHAUSTED"):
        server.create("a" * MAX_MESSAGE, "b")
    with refused("RESOURCE_EXHAUSTED"):
        server.dial("a" * MAX_MESSAGE).welcomed()


def test_streams(tmp_path):
    def answered():
        with suppress(grpc.RpcError):
            return server.get(id)

    with Server(tmp_path, "--max-streams", 3) as server:
        id, _ = server.create("a", "b")

        def watching():
            with suppress(grpc.RpcError):
                next(watcher := server.call("WatchMatch", id=id))
                return watcher

        for _ in range(2):
            watchers = [wait_until(watching) for _ in range(3)]
            for _ in range(5):
                with refused("RESOURCE_EXHAUSTED"):
                    server.get(id)
                with refused("RESOURCE_EXHAUSTED"):
                    server.dial("token").welcomed()
            for watcher in watchers:
                watcher.cancel()
            assert wait_until(answered).id == id


def test_open_matches(small):
    ids = [small.create("a", "b")[0] for _ in range(3)]
    with refused("RESOURCE_EXHAUSTED", "limit of 3 open matches"):
        small.create("a", "b")
    small.cancel(ids.pop())
    for id in (*ids, small.create("a", "b")[0]):
        assert small.cancel(id).state == pb.MATCH_STATE_CANCELLED


def test_deals(small):
    with refused("INVALID_ARGUMENT", "deals: must be 1 to 10 here, not 11"):
        small.create("a", "b", deals=11)
    assert small.cancel(small.create("a", "b", deals=10)[0]).spec.deals == 10


def test_house_bots_processes(small):
    with refused("INVALID_ARGUMENT", "need 4 processes, and this server runs 3"):
        small.create(GREEDY, house("random"))
    seats = "a", GREEDY, house("random")
    id, _ = small.create(*seats)
    with refused("RESOURCE_EXHAUSTED", "need 2 processes, and open matches leave 1 of 3"):
        small.create(*seats)
    small.cancel(id)
    small.cancel(small.create(*seats)[0])


@pytest.mark.parametrize("cuts", [10, 11])
def test_lost_connections(small, cuts):
    id, tokens = small.create("a", GREEDY, rules=SHORT)
    bot = small.dial(tokens["a"], max_batch=1).ready()
    for _ in range(cuts):
        assert bot.turns()
        bot.hang_up()
        bot = small.dial(tokens["a"], resume=bot.welcome.resume, max_batch=1).ready()
    bot.play()
    kinds = [fault.kind for game in small.watch(id)[0] for fault in game.faults]
    assert kinds == [FAULT_KIND_CRASH] * (cuts - 10)


def test_a_bot_that_faults_in_too_many_games_in_a_row_is_out(small):
    id, tokens = small.create("a", GREEDY, deals=10, rules=SHORT)
    bot = small.dial(tokens["a"]).ready()
    bot.answer = lambda turns: bot.send(moves={"failures": [{"game": t.game} for t in turns]})
    bot.play()
    match = small.watch(id)[1]
    assert match.state == pb.MATCH_STATE_FAILED
    assert match.error == '"a" is out: it faulted in more than 2 games in a row (exception).'
    rows = by_name(standings(small.folder, "--tournament", id))
    assert (rows["greedy"]["games"], bool(rows["a"]["out"])) == (0, True)


def test_grace(tmp_path):
    with Server(tmp_path, "--grace", 0.2) as server:
        id, tokens = server.create("a", "b", deals=3, rules=SHORT)
        leaving, staying = (server.dial(tokens[name]).ready() for name in "ab")
        assert leaving.welcome.grace == 0.2 and leaving.turns()
        leaving.hang_up()
        play_together(staying)
        match = server.get(id)
    assert match.state == pb.MATCH_STATE_FAILED
    assert match.error == '"a" is out: it was not back within 0.2 s (crash).'
    assert [score.faults for score in match.scores] == [match.games_played, 0]


def test_time_to_say_hello(impatient):
    with refused("DEADLINE_EXCEEDED", "no Hello came within 0.2 s"):
        impatient.dial(None).welcomed()


def test_time_to_be_ready(server):
    id, tokens = server.create("a", "b", clock={"startup": 0.1})
    with refused("ABORTED", "did not send Ready within 0.1 s"):
        server.dial(tokens["a"]).turns()
    assert server.cancel(id).games_played == 0


def test_time_for_seats_to_fill(impatient):
    id, _ = impatient.create("a", GREEDY, "b")
    games, match = impatient.watch(id)
    assert (games, match.state) == ([], pb.MATCH_STATE_FAILED)
    assert match.error == 'no bot was ready for "a", "b" within 0.2 s'
    assert not psutil.Process(impatient.process.pid).children()


def test_another_protocol_version_does_not_spend_the_token(server):
    id, tokens = server.create("a", "b")
    with refused("FAILED_PRECONDITION", "this server speaks 1"):
        server.dial(tokens["a"], protocol=2).welcomed()
    assert server.dial(tokens["a"]).welcomed().welcome.rules.seats == 2
    server.cancel(id)


@pytest.mark.slow
def test_watchers_that_do_not_read_cost_little_and_miss_nothing(tmp_path):
    rules = SHORT | {
        "deck": range(10**11, 10**11 + 500)
    }  # for large records that are quick to play
    with Server(tmp_path) as server:
        process = psutil.Process(server.process.pid)
        id, tokens = server.create("a", GREEDY, deals=750, rules=rules)
        channels = [channel_to(server.address) for _ in range(40)]
        watchers = [server.call("WatchMatch", channel=channel, id=id) for channel in channels]
        for watcher in watchers:
            next(watcher)
        before = process.memory_info().rss
        server.dial(tokens["a"]).ready().play()
        games, match = server.watch(id)
        grown = process.memory_info().rss - before
        owed = len(watchers) * sum(game.ByteSize() for game in games)
        assert match.games_played == 1500 and grown < owed / 2
        assert [event.game for event in watchers[0] if event.HasField("game")] == games
        for channel in channels:
            channel.close()
