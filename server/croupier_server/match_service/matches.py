"""All of a server's matches: the open ones in memory, and the ended ones in the archive."""

import asyncio
import logging
import re
import secrets
from collections.abc import AsyncIterator
from typing import TypeVar

from croupier.errors import CroupierError, InputError
from croupier.v1 import match_service_pb2 as pb
from croupier.v1.match_pb2 import GameRecord, MatchSpec
from croupier_server.match_service.archive import Clerks, Deals
from croupier_server.match_service.booking import Booking, booking_of
from croupier_server.match_service.quotas import FullError, Quotas
from croupier_server.match_service.served_match import OPEN_STATES, ServedMatch
from croupier_server.referee.referee import Referee

MAX_PAGE = 100
INTERRUPTED = "interrupted: the server stopped before the match was over"

_ID = re.compile(r"match-[0-9a-f]{12}")
_DEALS_FOR_A_WATCHER = 32  # The most deals that are held in memory for one watcher.

_log = logging.getLogger(__name__)
T = TypeVar("T")


class UnknownMatchError(InputError):
    def __init__(self, id: str) -> None:
        super().__init__(f'there is no match "{id[:100]}"')


class Matches:
    def __init__(self, referee: Referee, clerks: Clerks, quotas: Quotas) -> None:
        self._referee, self._clerks, self._quotas = referee, clerks, quotas
        # The bookings of the matches that count against the quotas, by id.
        self._bookings: dict[str, Booking] = {}
        self._served: dict[str, ServedMatch] = {}
        self._tasks: set[asyncio.Task[object]] = set()
        self._stopping = False

    async def create(self, spec: MatchSpec) -> pb.CreateMatchResponse:
        booking = booking_of(spec, self._quotas)
        self._check_room(booking)
        id = f"match-{secrets.token_hex(6)}"
        self._bookings[id] = booking
        # A caller that hangs up must not leave a match in the archive that nothing will end.
        served = await asyncio.shield(self._kept(asyncio.create_task(self._open(id, booking))))
        return pb.CreateMatchResponse(match=served.summary, tokens=served.tokens)

    async def get(self, id: str) -> pb.Match:
        if served := self._served.get(id):
            return served.summary
        if _ID.fullmatch(id) and (match := await self._clerks.read(lambda a: a.find(id))):
            return match
        raise UnknownMatchError(id)

    async def page(self, size: int, token: str) -> pb.ListMatchesResponse:
        size = min(size or MAX_PAGE, MAX_PAGE)
        if token:
            try:
                await self.get(token)
            except UnknownMatchError:
                raise InputError("page_token: it is not one that this server gave") from None
        found = await self._clerks.read(lambda archive: archive.newest(size + 1, token or None))
        matches = [self._served[m.id].summary if m.id in self._served else m for m in found[:size]]
        more = matches[-1].id if found[size:] else ""
        return pb.ListMatchesResponse(matches=matches, next_page_token=more)

    async def watch(self, id: str) -> AsyncIterator[pb.WatchMatchResponse]:
        """Reads games from the archive at the watcher's pace, so a slow watcher builds no queue."""
        served, first, games = self._served.get(id), 0, 0
        while True:
            changed = served and served.changed
            match = served.summary if served else await self.get(id)
            while games < match.games_played:
                left = (match.games_played - games) // len(match.spec.seats)
                for number, records in (await self._deals(id, first, left)).items():
                    first, games = number + 1, games + len(records)
                    for record in records:
                        yield pb.WatchMatchResponse(game=_public(record))
            yield pb.WatchMatchResponse(match=match)
            if not changed or match.state not in OPEN_STATES:
                return
            await changed.wait()

    async def cancel(self, id: str) -> pb.Match:
        if served := self._served.get(id):
            served.end(pb.MATCH_STATE_CANCELLED)
            return await served.ended()
        return await self.get(id)

    async def stop(self) -> None:
        """Interrupts all open matches. Returns when their ends are stored and their bots gone."""
        self._stopping = True
        while self._tasks:
            for served in self._served.values():
                served.end(pb.MATCH_STATE_FAILED, INTERRUPTED)
            await asyncio.wait(self._tasks, return_when=asyncio.FIRST_COMPLETED)

    def _check_room(self, booking: Booking) -> None:
        if self._stopping:
            raise CroupierError("the server is stopping")
        quotas, served = self._quotas, self._served
        held = [each for id, each in self._bookings.items() if id not in served or served[id].open]
        if len(held) >= quotas.max_matches:
            raise FullError(f"the limit of {quotas.max_matches:,} open matches is reached")
        if (
            free := quotas.max_processes - sum(each.processes for each in held)
        ) < booking.processes:
            raise FullError(
                f"the house bots need {booking.processes} processes, and open matches leave "
                f"{free} of {quotas.max_processes}"
            )

    async def _open(self, id: str, booking: Booking) -> ServedMatch:
        try:
            summary, secret = await self._clerks.write(lambda archive: archive.create(id, booking))
        except BaseException:
            del self._bookings[id]
            raise
        self._served[id] = served = ServedMatch(
            summary, secret, booking, self._referee, self._clerks
        )
        _log.info("%s: created for %s", id, ", ".join(f'"{p.name}"' for p in booking.programs))
        self._kept(asyncio.create_task(self._run(id, served)))
        return served

    async def _run(self, id: str, served: ServedMatch) -> None:
        try:
            if await served.run(self._quotas.fill_seconds):
                del self._served[id]
        finally:
            del self._bookings[id]

    def _kept(self, task: asyncio.Task[T]) -> asyncio.Task[T]:
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _deals(self, id: str, first: int, left: int) -> Deals:
        most = max(1, min(left, _DEALS_FOR_A_WATCHER))
        if deals := await self._clerks.read(lambda archive: archive.deals(id, first, most)):
            return deals
        raise CroupierError(f"games of {id} are missing from the store")


def _public(record: GameRecord) -> GameRecord:
    """Clears what an export also leaves out: times, and what only a bot's author may read."""
    record.ClearField("seconds")
    record.ClearField("notes")
    for fault in record.faults:
        fault.message = fault.log_tail = ""
    return record
