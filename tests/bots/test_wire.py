"""The referee's packing and the SDK's unpacking, against protobuf's own."""

import pickle
from random import Random

import grpc
import pytest

from croupier import Rules, Turn
from croupier.dice import Deal
from croupier.game import Game
from croupier.v1.play_pb2 import PlayResponse
from croupier_bot import streams
from croupier_bot.unpacking import read_response
from croupier_server.games import packing
from helpers import export, house, play


@pytest.mark.parametrize(
    "rules",
    [
        Rules(),
        Rules(seats=5, rounds=20, pass_leftovers=True),
        Rules(rounds=20, deck=(*range(1, 499), 2**32, 10**12)),
        Rules("single-throw", seats=3, deck=(37,) * 7),
        Rules("classic", seats=3, rounds=20, neutral_dice=True),
    ],
    ids=lambda rules: f"{rules.name}-{rules.seats}",
)
def test_a_turn_arrives_as_the_rules_show_it(rules):
    game, packer, rng = Game(rules, Deal(b"key")), packing.TurnWriter(rules), Random(1)
    while not (state := game.state).over:
        of_seat = packing.seat_piece(2**31 - 1, state.seat, 2**32 - 1)
        of_seat += packing.time_piece(0.25)
        sent = packing.batch_response(
            [packer.turn_entry(state, of_seat, packer.round_piece(state))]
        )
        [plain], [quick] = (
            read(sent).batch.turns for read in (PlayResponse.FromString, read_response)
        )
        for turn in (Turn(rules, plain), Turn(rules, quick)):
            assert turn.to_json() == state.turn(0.25).to_json()
            assert pickle.loads(pickle.dumps(turn)).to_json() == turn.to_json()
        assert tuple(
            zip(plain.legal_faces, plain.legal_counts, plain.legal_stops, strict=True)
        ) == (state.legal)
        assert (quick.game, quick.seed) == (2**31 - 1, 2**32 - 1)
        game.play(rng.choice(state.legal))


def test_this_grpcio_has_the_direct_stream_and_it_reports_a_failure(tmp_path):
    with streams.dial(f"unix:{tmp_path}/nobody") as stream:
        assert isinstance(stream, streams._Direct)
        stream.send(b"")
        with pytest.raises(streams.StreamError) as caught:
            stream.receive()
    assert caught.value.code == grpc.StatusCode.UNAVAILABLE


@pytest.mark.slow
def test_without_it_a_bot_plays_the_same_games(tmp_path):
    (tmp_path / "bot.py").write_text(
        "from croupier_bot import run, streams\n"
        "from croupier_bot.house.random import RandomBot\n"
        "streams._Direct = lambda channel: channel.no_such_layer\n"
        "run(RandomBot)\n"
    )
    for db, bot in (
        ("a.db", house("a", "random")),
        ("b.db", {"name": "a", "command": "python bot.py"}),
    ):
        play(tmp_path, [bot, house("greedy")], "--db", db, "--workers", 1)
    direct, threaded = (
        [game["rounds"] for game in export(tmp_path, "--db", db)] for db in ("a.db", "b.db")
    )
    assert direct == threaded
