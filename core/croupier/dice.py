"""Keyed chance: every card and throw follows from a secret, as docs/fairness.md specifies."""

import hashlib
import hmac
import secrets
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations

from croupier.rules import DICE
from croupier.throws import Roll

SPARE = 9  # stands for the seat in the throw of the spare neutral dice

_FACE_OF_BYTE = bytes(byte % 6 + 1 for byte in range(256))
_BIASED_BYTES = bytes(range(252, 256))
_INNER_PAD = bytes(byte ^ 0x36 for byte in range(256))
_OUTER_PAD = bytes(byte ^ 0x5C for byte in range(256))


def new_secret(seed: int | None = None) -> bytes:
    if seed is None:
        return secrets.token_bytes(32)
    return hashlib.sha256(b"croupier seed %d" % seed).digest()


def commitment(secret: bytes) -> str:
    return hashlib.sha256(secret).hexdigest()


def keyed(secret: bytes, text: str) -> bytes:
    return hmac.digest(secret, text.encode(), "sha256")


def deal_label(stage: str, versions: Mapping[str, str], number: int, once: str = "") -> str:
    """Names a deal. `versions` is by bot name; `once` sets apart a deal that has one game only."""
    bots = (line for name in sorted(versions) for line in (name, versions[name]))
    return "\n".join(["deal", stage, str(number), once, *bots])


def seatings(secret: bytes, stage: str, names: Iterable[str]) -> list[tuple[str, ...]]:
    """A table's orders: deal n uses number n modulo their count, rotated once for each game."""
    first, *others = table = sorted(names)
    orders = [(first, *order) for order in permutations(others)]
    offset = int.from_bytes(keyed(secret, "\n".join(["order", stage, *table]))) % len(orders)
    return orders[offset:] + orders[:offset]


class Deal:
    """The deck order, throws and bots' seeds that follow from a deal's key."""

    __slots__ = ("_faces", "_inner", "_order", "_outer", "id", "key")

    def __init__(self, key: bytes) -> None:
        self.key = key
        self.id = hashlib.sha256(key).hexdigest()[:16]
        block = key.ljust(64, b"\0")
        self._inner = hashlib.sha256(block.translate(_INNER_PAD))
        self._outer = hashlib.sha256(block.translate(_OUTER_PAD))
        self._faces: dict[tuple[int, int, int], bytes] = {}  # shared by the deal's rotations
        self._order: list[int] = []

    def _hmac(self, message: bytes) -> bytes:
        """HMAC-SHA-256 with the key's blocks hashed once: 0.9 µs, where `hmac.digest` takes 2.4."""
        inner, outer = self._inner.copy(), self._outer.copy()
        inner.update(message)
        outer.update(inner.digest())
        return outer.digest()

    def shuffled(self, deck: Sequence[int]) -> list[int]:
        """The sorted deck in this deal's order, from the top down."""
        if len(self._order) != len(deck):
            blocks = [self._hmac(b"deck %d" % block) for block in range((len(deck) + 3) // 4)]
            lots = [block[at : at + 8] for block in blocks for at in (0, 8, 16, 24)]
            self._order = sorted(range(len(deck)), key=lots.__getitem__)
        return [deck[card] for card in self._order]

    def roll(self, round: int, seat: int, number: int, dice: int, neutral: bool = False) -> Roll:
        """A seat's throw `number` (from 0) of a round: its own dice, or its neutral ones."""
        faces = self._faces.get((round, seat, number))
        if faces is None:
            digest = self._hmac(b"throw %d %d %d" % (round, seat, number))
            faces = digest.translate(_FACE_OF_BYTE, _BIASED_BYTES)
            self._faces[round, seat, number] = faces
        count = (faces[DICE : DICE + dice] if neutral else faces[:dice]).count
        return count(1), count(2), count(3), count(4), count(5), count(6)

    def seed(self, seat: int) -> int:
        return int.from_bytes(self._hmac(b"seed %d" % seat)[:4])
