"""Derives every card and throw from a tournament's secret, as docs/fairness.md specifies."""

import secrets
import struct
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial
from hashlib import sha256
from itertools import permutations
from operator import itemgetter

from croupier.rules import DICE
from croupier.throws import FACES, Roll

SPARE = 9  # used as the seat number when deriving the throw of the spare neutral dice
UNBIASED = 252  # Only a byte below this makes a die, so that all faces are equally likely.

_FACE_OF_BYTE = bytes(byte % 6 + 1 for byte in range(256))
_BIASED_BYTES = bytes(range(UNBIASED, 256))
_INNER_PAD = bytes(byte ^ 0x36 for byte in range(256))
_OUTER_PAD = bytes(byte ^ 0x5C for byte in range(256))


def new_secret(seed: int | None = None) -> bytes:
    if seed is None:
        return secrets.token_bytes(32)
    return sha256(b"croupier seed %d" % seed).digest()


def commitment(secret: bytes) -> str:
    return sha256(secret).hexdigest()


def _pads(key: bytes) -> tuple[bytes, bytes]:
    block = key.ljust(64, b"\0") if len(key) <= 64 else sha256(key).digest() + bytes(32)
    return block.translate(_INNER_PAD), block.translate(_OUTER_PAD)


def padded_hmac(inner: bytes, outer: bytes, message: bytes) -> bytes:
    """HMAC-SHA-256 from a key's two padded blocks: nearly twice as fast as `hmac.digest`."""
    return sha256(outer + sha256(inner + message).digest()).digest()


@lru_cache(maxsize=16)
def mac(secret: bytes) -> Callable[[bytes], bytes]:
    """The keyed hash under a tournament's secret."""
    return partial(padded_hmac, *_pads(secret))


def keyed(secret: bytes, text: str) -> bytes:
    return mac(secret)(text.encode())


def deal_label(stage: str, versions: Mapping[str, str], number: int, once: str = "") -> str:
    """The text from which a deal's key is derived.

    `versions` maps bot names to versions. `once` distinguishes a deal that is played only once.
    """
    bots = (line for name in sorted(versions) for line in (name, versions[name]))
    return "\n".join(["deal", stage, str(number), once, *bots])


def seatings(secret: bytes, stage: str, names: Iterable[str]) -> list[tuple[str, ...]]:
    """A table's seating orders. Deal n uses order n modulo their count, rotated for each game."""
    first, *others = table = sorted(names)
    orders = [(first, *order) for order in permutations(others)]
    offset = int.from_bytes(keyed(secret, "\n".join(["order", stage, *table]))) % len(orders)
    return orders[offset:] + orders[:offset]


def throw_text(round: int, seat: int, number: int) -> bytes:
    return b"throw %d %d %d" % (round, seat, number)


def faces_of(digest: bytes) -> bytes:
    """The faces of a throw's dice, in order, from the throw's hash."""
    return digest.translate(_FACE_OF_BYTE, _BIASED_BYTES)


class Deal:
    """The deck order, throws and bots' seeds that follow from a deal's key.

    Results are cached, because the games of one deal need mostly the same throws.
    """

    __slots__ = ("_deck", "_faces", "_hmac", "_seeds", "_shuffled", "id", "key", "pads")

    def __init__(self, key: bytes) -> None:
        self.key = key
        self.id = sha256(key).hexdigest()[:16]
        self.pads = _pads(key)
        self._hmac = partial(padded_hmac, *self.pads)
        self._faces: dict[tuple[int, int, int], bytes] = {}
        self._seeds: dict[int, int] = {}
        self._deck: tuple[int, ...] = ()
        self._shuffled = self._deck

    def lots(self, cards: int) -> bytes:
        """An 8-byte big-endian sort key for each card of the sorted deck. The lowest is on top."""
        blocks = [self._hmac(b"deck %d" % block) for block in range((cards + 3) // 4)]
        return b"".join(blocks)[: 8 * cards]

    def shuffled(self, deck: tuple[int, ...]) -> tuple[int, ...]:
        """The sorted deck in this deal's order, from the top down."""
        if deck is not self._deck:
            lots = struct.unpack(f">{len(deck)}Q", self.lots(len(deck)))
            order = sorted(range(len(deck)), key=lots.__getitem__)
            self._deck, self._shuffled = deck, itemgetter(*order)(deck)
        return self._shuffled

    def roll(self, round: int, seat: int, number: int, dice: int, neutral: bool = False) -> Roll:
        """A seat's throw `number` (from 0) of a round: its own dice, or its neutral ones."""
        if (faces := self._faces.get(throw := (round, seat, number))) is None:
            faces = self._faces[throw] = faces_of(self._hmac(throw_text(*throw)))
        return tuple(map((faces[DICE : DICE + dice] if neutral else faces[:dice]).count, FACES))

    def seed(self, seat: int) -> int:
        if seat not in self._seeds:
            self._seeds[seat] = int.from_bytes(self._hmac(b"seed %d" % seat)[:4])
        return self._seeds[seat]
