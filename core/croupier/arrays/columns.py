"""Turns and moves as the protocol's arrays: `Batch.columns` and `Moves.rows`."""

import numpy as np

from croupier.arrays.rolls import Moves
from croupier.arrays.slots import Ints
from croupier.arrays.turns import ARRAYS, Turns
from croupier.rules import CASINOS, Rules
from croupier.v1 import play_pb2
from croupier.wire_format import header

ROW = np.dtype(("<i4", 4))
"""One move of `Moves.rows`."""

_TYPES = dict.fromkeys(ARRAYS, "u1") | {
    **dict.fromkeys(("game", "seed"), "<u4"),
    **dict.fromkeys(("prizes", "money", "returned"), "<i8"),
    "unseen_counts": "<u2",
    "time_left": "<f8",
}
_NUMBERS = {field.name: field.number for field in play_pb2.Columns.DESCRIPTOR.fields}
_ONE_FOR_A_TURN = ("game", "seed", "seat", "round", "time_left")


def pack_columns(turns: Turns) -> bytes:
    """A `Batch` that has only `columns`."""
    pieces: list[bytes] = []
    for name, kind in _TYPES.items():
        column = getattr(turns, name).astype(kind, copy=False).tobytes()
        pieces += header(_NUMBERS[name], len(column)), column
    return b"".join([header(play_pb2.Batch.COLUMNS_FIELD_NUMBER, sum(map(len, pieces))), *pieces])


def read_columns(rules: Rules, columns: play_pb2.Columns) -> Turns:
    """Widens every integer to 64 bits, so that a bot's arithmetic cannot wrap round."""
    count = len(columns.seat)
    shapes = dict.fromkeys(ARRAYS, (count, -1)) | dict.fromkeys(_ONE_FOR_A_TURN, (count,))
    shapes |= dict.fromkeys(("board", "prizes"), (count, CASINOS, -1))  # type: ignore[arg-type]
    arrays = {
        name: np.frombuffer(getattr(columns, name), kind)
        .astype(np.float64 if name == "time_left" else np.int64)
        .reshape(shapes[name])
        for name, kind in _TYPES.items()
    }
    return Turns(rules, **arrays)  # type: ignore[arg-type]


def read_moves(message: play_pb2.Moves) -> tuple[Ints, Moves]:
    """The games and their moves, from the lists and `rows`. Ragged ones are a ValueError."""
    rows = message.rows
    if len(rows) % ROW.itemsize:
        raise ValueError(f"sent Moves whose rows are not a multiple of {ROW.itemsize} bytes")
    table = np.frombuffer(rows, ROW).T.astype(np.int64, order="C")
    lists = message.games[:], message.faces[:], message.counts[:], message.stops[:]
    if any(lists):
        if len(set(map(len, lists))) > 1:
            raise ValueError("sent Moves whose games, faces, counts and stops differ in length")
        table = np.hstack([np.array(lists, np.int64), table])
    games, faces, counts, stops = table
    return games, Moves(faces, counts, stops != 0)
