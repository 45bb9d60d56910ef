"""Writes Batch messages straight in the wire format: the referee's hot path.

Protobuf messages can be concatenated, so a Turn is joined from pieces that change once a game, once
a round, or with the roll alone. Counts of dice are under 128, so their bytes are their varints.
"""

from collections.abc import Iterable
from functools import cache
from itertools import chain

from croupier.moves import LEGAL_MOVES
from croupier.state import State
from croupier.throws import Roll
from croupier.v1.play_pb2 import Batch, PlayResponse, Turn


@cache
def _header(field: int, length: int) -> bytes:
    """What comes before a message or a packed list of that many bytes."""
    encoded = bytearray()
    for number in (field << 3 | 2, length):
        while number > 0x7F:
            encoded.append(number & 0x7F | 0x80)
            number >>= 7
        encoded.append(number)
    return bytes(encoded)


@cache
def _roll_piece(rule_set: str, roll: Roll) -> bytes:
    faces, counts, stops = zip(*LEGAL_MOVES[rule_set][roll], strict=True)
    piece = Turn(roll=roll, legal_faces=faces, legal_counts=counts, legal_stops=stops)
    return piece.SerializeToString()


def seat_piece(game: int, seat: int, seed: int) -> bytes:
    return Turn(game=game, seat=seat, seed=seed).SerializeToString()


def round_piece(state: State) -> bytes:
    """Ends with the board's header."""
    piece = Turn(
        round=state.round,
        prizes=list(chain.from_iterable(state.prizes)),
        prize_counts=list(map(len, state.prizes)),
        money=state.money,
        cards_won=state.cards_won,
        unseen=state.unseen,
        returned=state.returned,
    )
    return piece.SerializeToString() + _header(Turn.BOARD_FIELD_NUMBER, len(state.cells))


def turn_entry(state: State, of_seat: bytes, of_round: bytes) -> bytes:
    """An element of Batch.turns."""
    rules = state.rules
    held = _header(Turn.HELD_FIELD_NUMBER, rules.seats)
    of_roll = _roll_piece(rules.name, state.roll)
    turn = b"".join((of_seat, of_round, state.cells, held, state.held, of_roll))
    if rules.neutral_dice:
        neutral = Turn(neutral_roll=state.neutral_roll, neutral_held=list(state.neutral_held))
        turn += neutral.SerializeToString()
    return _header(Batch.TURNS_FIELD_NUMBER, len(turn)) + turn


def result_entry(result: bytes) -> bytes:
    """An element of Batch.results."""
    return _header(Batch.RESULTS_FIELD_NUMBER, len(result)) + result


def batch_response(entries: Iterable[bytes]) -> bytes:
    batch = b"".join(entries)
    return _header.__wrapped__(PlayResponse.BATCH_FIELD_NUMBER, len(batch)) + batch
