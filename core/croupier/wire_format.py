"""Pieces of protobuf's wire format, for hot paths that join messages from bytes.

Messages can be concatenated, and a packed list of numbers under 128 is a string of those bytes.
"""

from functools import cache, lru_cache, partial

from croupier.memo import Memo
from croupier.moves import LEGAL_MOVES
from croupier.throws import Roll
from croupier.v1.play_pb2 import Turn

VARINT, DOUBLE, SIZED = 0, 1, 2


@lru_cache(maxsize=1 << 12)
def varint(number: int) -> bytes:
    low, rest = number & 0x7F, number >> 7
    return bytes([low | 0x80]) + varint(rest) if rest else bytes([low])


def tag(field: int, kind: int) -> bytes:
    return varint(field << 3 | kind)


def header(field: int, length: int) -> bytes:
    """What comes before a message or a packed list of that many bytes."""
    return tag(field, SIZED) + varint(length)


@cache
def headers(field: int) -> Memo[int, bytes]:
    """Cached results of `header`, keyed by length. Use only for a field with few lengths."""
    return Memo(partial(header, field))


def roll_piece(rule_set: str, roll: Roll) -> bytes:
    """Serialises the fields of a Turn that depend only on its roll: the roll and legal moves."""
    faces, counts, stops = zip(*LEGAL_MOVES[rule_set][roll], strict=True)
    piece = Turn(roll=roll, legal_faces=faces, legal_counts=counts, legal_stops=stops)
    return piece.SerializeToString()
