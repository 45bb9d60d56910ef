"""The protocols through which lanes, engines and matches use each other.

They refer to a game by the id that it has on the wire.
"""

import secrets
from collections.abc import Callable, Sequence
from itertools import count, islice
from typing import NamedTuple, Protocol

from croupier.clock import Clock
from croupier.dice import Deal
from croupier.moves import Move
from croupier.turn import Turn
from croupier.v1.match_pb2 import GameRecord
from croupier_server.games.offence import Offence

_ids = count(1)


def new_ids(games: int) -> list[int]:
    return [id & 0x7FFF_FFFF for id in islice(_ids, games)]


def scatter_ids() -> None:
    """Jumps to a random game id, so that ids differ from those of an earlier process."""
    global _ids
    _ids = count(next(_ids) + secrets.randbits(30))


class Player(Protocol):
    """A lane, as its games see it."""

    name: str

    @property
    def usual_batch(self) -> int:
        """About how many turns the bot will get in a batch."""

    def seat(self, ids: Sequence[int]) -> None:
        """Tells the lane that its bot has a seat in these new games."""

    def offer(self, ids: Sequence[int]) -> None:
        """Tells the lane that its bot is to move in these games."""

    def finish(self, ids: Sequence[int], results: Sequence[bytes]) -> None:
        """These games are over. Each result is an element of Batch.results."""

    def log_tail(self) -> str: ...


class Fixture(NamedTuple):
    """A game to be played."""

    deal: Deal
    secret: bytes
    label: str
    rotation: int
    players: Sequence[Player]
    on_record: Callable[[GameRecord], None]
    clocks: Sequence[Clock] = ()
    """Each seat's clock. Empty if all seats have the engine's clock."""


class SentMoves(NamedTuple):
    """Moves as the bot sent them, so they may be illegal. Move i is for game `ids[i]`."""

    ids: Sequence[int]
    faces: Sequence[int]
    counts: Sequence[int]
    stops: Sequence[int]
    """Any value but 0 means that the move stops."""


class Games(Protocol):
    """Games in play, as a lane sees them. Every call is about the seat that is to move."""

    def packed(self, ids: Sequence[int], columns: bool) -> bytes:
        """The turns, as fields of a Batch. `columns` says that the bot reads turns as columns."""

    def turns(self, ids: Sequence[int]) -> list[tuple[Turn, int]]:
        """The turns as objects, each with its seat's seed."""

    def time_left(self, id: int) -> float: ...

    def history(self, id: int) -> tuple[Fixture, list[Move]]:
        """The game as it was dealt, and every seat's moves so far."""

    def note(self, id: int, text: str) -> None: ...

    def play(self, moves: SentMoves, seconds: float) -> None:
        """Judges moves that each took `seconds`, and offers the turns that follow. It may put this
        off until `settle` is called."""

    def settle(self) -> None: ...

    def forfeit(self, ids: Sequence[int], offence: Offence, seconds: float = 0.0) -> None: ...


class Engine(Games, Protocol):
    """Plays games under one set of terms, for any number of matches."""

    def start(self, fixtures: Sequence[Fixture]) -> None: ...


class Life(Protocol):
    """A link, as the code that all lanes share sees it."""

    @property
    def open(self) -> set[int]:
        """The turns that the bot was sent, and has not answered."""

    def tick(self) -> None: ...


class Dealer(Protocol):
    """A match, as a lane sees it."""

    def stop(self) -> None:
        """Tells the match to deal no more games."""

    def on_room(self) -> None:
        """Called when a lane that the match waited for can take another game."""

    def on_out(self, name: str, reason: Offence) -> None: ...

    def abort(self, error: BaseException) -> None:
        """The referee or its machine has failed, so there is no result."""
