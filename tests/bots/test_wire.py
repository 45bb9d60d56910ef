"""The referee's packing and the SDK's unpacking, against protobuf's own."""

import pickle
from random import Random

import pytest

from croupier import Rules, Turn
from croupier.dice import Deal
from croupier.game import Game
from croupier.v1.play_pb2 import PlayRequest, PlayResponse
from croupier_bot.games import row_of
from croupier_bot.repeats import Repeats
from croupier_bot.replies import ReplyDraft
from croupier_bot.unpacking import read_response
from croupier_server.games import packing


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


def test_a_batch_may_mix_new_turns_with_those_whose_answers_were_lost():
    def answer(batch):
        asked.extend(turn.game for turn in batch.turns)
        yield ReplyDraft().take(
            b"".join(row_of(turn.game, (len(asked), 1)) for turn in batch.turns)
        )

    def rows(*games):
        sent = PlayResponse(batch={"turns": [{"game": game, "board": [0]} for game in games]})
        replies = repeats.answer(read_response(sent.SerializeToString()).batch)
        return b"".join(PlayRequest.FromString(reply).moves.rows for reply in replies)

    asked, repeats = [], Repeats(answer)
    first = rows(7)
    assert rows(7, 8) == first + row_of(8, (2, 1))
    assert asked == [7, 8]
