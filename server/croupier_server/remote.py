"""Bots that dial in by themselves, and may dial again."""

import asyncio
import hashlib
import secrets

from croupier.v1.game_pb2 import FAULT_KIND_CRASH
from croupier.v1.play_pb2 import Hello, Welcome
from croupier_server.lane import Lane
from croupier_server.link import Link
from croupier_server.live_game import Offence
from croupier_server.meter import RefereeTime
from croupier_server.play_service import HUNG_UP, RefusalError, same_token
from croupier_server.program import Terms

_GOODBYE_SECONDS = 2.0


class RemoteLane(Lane):
    """One connection plays every seat, so each of its games needs a deal of its own."""

    remote = True

    def __init__(self, name: str, terms: Terms, time: RefereeTime) -> None:
        super().__init__(name, terms)
        self.token = secrets.token_hex(24)
        self._time = time
        self._resume = ""
        self._arrived = asyncio.Event()
        self._away_since: float | None = None

    async def started(self) -> None:
        await self._arrived.wait()

    async def close(self) -> None:
        self.closing = True
        self.wake()
        if link := self.link:
            if link.ready and not (link.open or self.hurried):
                await asyncio.wait([link.failure], timeout=_GOODBYE_SECONDS)
            link.fail(HUNG_UP)

    def admit(self, hello: Hello) -> tuple[Link, Welcome]:
        if self.link:
            if not same_token(hello.resume, self._resume):
                raise RefusalError("the token is in use by another connection")
            self.link.fail(HUNG_UP)
        if not (self._resume and same_token(hello.resume, self._resume)):
            self._resume = secrets.token_hex(24)
        self.link = link = Link(self, self._time)
        link.on_failure = lambda offence: self._lost(link, offence)
        return link, Welcome(resume=self._resume, grace=self.terms.limits.grace)

    def on_ready(self) -> None:
        self._away_since = None
        self._arrived.set()

    def tick(self) -> None:
        super().tick()
        grace = self.terms.limits.grace
        if self._away_since is not None and self._time.now() > self._away_since + grace:
            self.give_up(
                Offence(FAULT_KIND_CRASH, "lost its connection"),
                f"it was not back within {grace:g} s",
            )

    def _lost(self, link: Link, offence: Offence) -> None:
        self.link = None
        if link.ready and not self.closing:
            self._away_since = self._time.now()
            self.recover(link, offence)


class Door:
    """Admits remote bots by their tokens."""

    def __init__(self) -> None:
        self._lanes: dict[bytes, RemoteLane] = {}

    def add(self, lane: RemoteLane) -> None:
        self._lanes[_digest(lane.token)] = lane

    def remove(self, lane: RemoteLane) -> None:
        self._lanes.pop(_digest(lane.token), None)

    def admit(self, hello: Hello) -> tuple[Link, Welcome]:
        if not hello.token:
            raise RefusalError("Hello has no token")
        lane = self._lanes.get(_digest(hello.token))
        if lane is None or lane.closing:
            raise RefusalError("the token is wrong, or its games are over")
        return lane.admit(hello)


def _digest(token: str) -> bytes:
    """Looked up in place of the token, so that the time taken tells nothing about it."""
    return hashlib.sha256(token.encode()).digest()
