"""Bots that dial in by themselves, and may dial again."""

import asyncio
import hashlib
import secrets
from collections.abc import Collection

from croupier.v1.play_pb2 import Hello, Welcome
from croupier.wire import fault_name
from croupier_server.games.blame import Blame
from croupier_server.games.lane import Lane
from croupier_server.games.link import Link
from croupier_server.games.meter import RefereeTime
from croupier_server.games.offence import Offence
from croupier_server.games.seams import Dealer, Engine
from croupier_server.program import Program
from croupier_server.referee.launched_lane import EXIT_SECONDS
from croupier_server.terms import Terms
from croupier_server.transport.play_service import HUNG_UP, RefusalError, same_token


class RemoteLane(Lane):
    """A remote bot plays every seat on one connection, so each game needs a deal of its own."""

    link: Link | None

    def __init__(self, program: Program, terms: Terms, games: Engine, time: RefereeTime) -> None:
        # Its clock stops while it is away, so hanging up buys it time, and is seldom excused.
        super().__init__(program, terms, games, Blame(most_excuses=10, games_an_excuse=1000))
        self.token = secrets.token_hex(24)
        self._time = time
        self._resume = ""
        self._present = asyncio.Event()
        self._seated = False
        self._away: tuple[float, Offence] | None = None  # since when, and why

    @property
    def present(self) -> bool:
        """Whether the bot is ready or has begun to play. Once it plays, an absence is limited by
        the grace period."""
        return self._present.is_set()

    async def started(self) -> None:
        await self._present.wait()

    async def close(self) -> None:
        self.closing = True
        self.woken.set()
        if link := self.link:
            if link.ready and not (link.open or self.hurried):
                await asyncio.wait([link.failure], timeout=EXIT_SECONDS)
            link.fail(HUNG_UP)

    def join(self, dealer: Dealer) -> None:
        super().join(dealer)
        self._seated = True
        self._present.set()

    def admit(self, hello: Hello) -> tuple[Link, Welcome]:
        resumes = bool(self._resume) and same_token(hello.resume, self._resume)
        if self.link:
            if not resumes:
                raise RefusalError("the token is in use by another connection")
            self.link.fail(HUNG_UP)
        if not resumes:
            self._resume = self._new_resume()
            self.forget_process()
        self.link = link = Link(self, self._time)
        link.on_failure = lambda offence: self._lost(link, offence)
        return link, Welcome(resume=self._resume, grace=self.terms.limits.grace)

    def on_ready(self, seconds: float) -> None:
        self._away = None
        self._present.set()

    def tick(self) -> None:
        super().tick()
        if self._away:
            (since, offence), grace = self._away, self.terms.limits.grace
            if self._time.now() > since + grace:
                why = f"was not back within {grace:g} s ({fault_name(offence.kind)})"
                self._give_up(Offence(offence.kind, why))

    def _new_resume(self) -> str:
        return secrets.token_hex(24)

    def _give_up(self, reason: Offence) -> None:
        """Called when the grace period is over."""
        self.put_out(reason)

    def _lost(self, link: Link, offence: Offence) -> None:
        self.link = None
        if self.closing:
            return
        if not link.ready:
            self.log.note(f"the bot {offence.message}")
            return
        self._away = self._time.now(), offence
        if not self._seated:
            self._present.clear()
        unanswered, seconds = link.end()
        if offence is HUNG_UP:  # the network may be at fault, so no turn is a suspect or is charged
            self.offer(unanswered)
            self.recover([], offence, mid_turn=False)
        else:
            self.blame.owed += seconds
            self.recover(unanswered, offence, bool(link.open))


async def all_present(lanes: Collection[RemoteLane]) -> None:
    """Waits until all the bots are present at once. One that leaves early is waited for again."""
    while absent := next((lane for lane in lanes if not lane.present), None):
        await absent.started()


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
    """Lanes are looked up by this, so that the time of a lookup tells nothing about the token."""
    return hashlib.sha256(token.encode()).digest()
