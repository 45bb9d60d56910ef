"""What the server needs from a place that keeps matches."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol, TypeVar

from croupier.v1.match_pb2 import GameRecord
from croupier.v1.match_service_pb2 import Match
from croupier_server.log import Output
from croupier_server.match_service.booking import Booking

STAGE = "main"
"""The same name as a tournament's first stage, so a seed gives the dice of `croupier run`."""

Deals = Mapping[int, Sequence[GameRecord]]
"""Each deal's games, by its number."""

T = TypeVar("T")


class Archive(Protocol):
    """Stores matches. Its methods block, run in several threads, and fail with CroupierError."""

    def create(self, id: str, booking: Booking) -> tuple[Match, bytes]:
        """Stores a new match, and returns it with the secret of its dice."""

    def add(self, id: str, deals: Deals) -> Match:
        """Stores the deals, and returns the match with its new scores."""

    def save(self, match: Match, logs: Mapping[str, Output], out: Mapping[str, str]) -> None:
        """Keeps the match's state and error, its bots' output, and why any of them is out."""

    def find(self, id: str) -> Match | None: ...

    def newest(self, most: int, before: str | None) -> list[Match]:
        """Lists matches, newest first. `before`, if given, is the id of a stored match."""

    def deals(self, id: str, first: int, most: int) -> Deals:
        """Up to `most` deals, in order, from the number `first` on."""


class Clerks:
    """Runs archive calls in threads. Writes get their own thread, so reads cannot delay them."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._writer = ThreadPoolExecutor(1, "croupier-writer")
        self._readers = ThreadPoolExecutor(2, "croupier-reader")

    async def read(self, call: Callable[[Archive], T]) -> T:
        return await asyncio.wrap_future(self._readers.submit(call, self._archive))

    async def write(self, call: Callable[[Archive], T]) -> T:
        return await asyncio.wrap_future(self._writer.submit(call, self._archive))

    def close(self) -> None:
        self._readers.shutdown(cancel_futures=True)
        self._writer.shutdown()
