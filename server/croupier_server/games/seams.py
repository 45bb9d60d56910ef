"""What lanes, games and matches need of each other. A game goes by its id on the wire."""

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
    """Goes on from a random id, so that this process's games are told from another's."""
    global _ids
    _ids = count(next(_ids) + secrets.randbits(30))


class Player(Protocol):
    """A lane, as its games see it."""

    name: str

    @property
    def usual_batch(self) -> int:
        """About how many turns it will get at once."""

    def seat(self, ids: Sequence[int]) -> None:
        """It has a seat in these new games."""

    def offer(self, ids: Sequence[int]) -> None:
        """It is to move in these games."""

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
    """By seat, if some seat's clock may differ from the engine's."""


class SentMoves(NamedTuple):
    """Move i is for `ids[i]`. They are as the bot sent them, so they may be illegal."""

    ids: Sequence[int]
    faces: Sequence[int]
    counts: Sequence[int]
    stops: Sequence[int]
    """Any but 0 is a stop."""


class Games(Protocol):
    """Games in play, as a lane sees them. Every call is about the seat that is to move."""

    def packed(self, ids: Sequence[int], columns: bool) -> bytes:
        """The turns, as fields of a Batch. `columns` says whether the bot can read those."""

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
        """It is to deal no more."""

    def on_room(self) -> None:
        """A lane that it waited for can take another game."""

    def on_out(self, name: str, reason: Offence) -> None: ...

    def abort(self, error: BaseException) -> None:
        """The referee or its machine has failed, so there is no result."""
