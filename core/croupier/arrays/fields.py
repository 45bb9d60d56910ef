"""Protobuf's wire format, from arrays."""

from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from croupier.arrays.slots import Ints
from croupier.wire_format import header, varint


def varints(numbers: Ints, width: int) -> NDArray[np.uint8]:
    """Encodes numbers as varints, each padded to `width` bytes, along a new last axis."""
    each = (numbers[..., None] >> np.arange(0, 7 * width, 7)).astype(np.uint8) | np.uint8(0x80)
    each[..., -1] &= 0x7F
    return each


def row_bytes(array: NDArray[Any]) -> list[bytes]:
    """The bytes of each row."""
    flat = np.ascontiguousarray(array).reshape(len(array), -1)
    rows: list[bytes] = flat.view(f"V{flat[0].nbytes}").ravel().tolist()
    return rows


def winners_field(number: int, won: bytes) -> bytes:
    """Serialises field `number` as the seats whose byte in `won` is not 0, or b"" if none is."""
    seats = bytes(compress(range(len(won)), won))
    return seats and header(number, len(seats)) + seats


class CardLists:
    """Packs lists of amounts in which 0 stands for no card."""

    def __init__(self, amounts: Ints) -> None:
        self._amounts = amounts
        self._varints = np.array([varint(amount) for amount in amounts.tolist()], np.bytes_)

    def packed(self, cards: Ints) -> list[bytes]:
        """Packs each row. The varint of a card has no zero byte, so every zero byte is padding."""
        padded = self._varints.take(self._amounts.searchsorted(cards))
        return [row.translate(None, b"\0") for row in row_bytes(padded)]
