"""Turns and moves as the protocol's arrays: `Batch.columns` and `Moves.rows`."""

import numpy as np

from croupier.arrays.rolls import Moves
from croupier.arrays.slots import Ints
from croupier.arrays.turns import ARRAYS, Turns, widened
from croupier.rules import CASINOS, Rules
from croupier.v1 import play_pb2
from croupier.wire_format import header

_TYPES = dict.fromkeys(ARRAYS, "u1") | {
    **dict.fromkeys(("game", "seed"), "<u4"),
    **dict.fromkeys(("prizes", "money", "returned"), "<i8"),
    "unseen_counts": "<u2",
    "time_left": "<f8",
}
_NUMBERS = {field.name: field.number for field in play_pb2.Columns.DESCRIPTOR.fields}
_AXES: dict[str, tuple[int, ...]] = {
    **dict.fromkeys(("game", "seed", "seat", "round", "time_left"), ()),
    **dict.fromkeys(("board", "prizes"), (CASINOS, -1)),
}


def pack_columns(turns: Turns) -> bytes:
    """Serialises a `Batch` in which only `columns` is set."""
    pieces: list[bytes] = []
    for name, kind in _TYPES.items():
        column = getattr(turns, name).astype(kind, copy=False).tobytes()
        pieces += header(_NUMBERS[name], len(column)), column
    return b"".join([header(play_pb2.Batch.COLUMNS_FIELD_NUMBER, sum(map(len, pieces))), *pieces])


def read_columns(rules: Rules, columns: play_pb2.Columns) -> Turns:
    count = len(columns.seat)
    arrays = [
        np.frombuffer(getattr(columns, name), kind).reshape(count, *_AXES.get(name, (-1,)))
        for name, kind in _TYPES.items()
    ]
    return widened(Turns(rules, *arrays))


def pack_rows(games: Ints, moves: Moves) -> bytes:
    return np.array((games, *moves), "<i4").T.tobytes()
