"""One match on the server, from its creation to its end."""

import asyncio
import logging
from contextlib import suppress

from croupier.errors import CroupierError
from croupier.v1 import match_service_pb2 as pb
from croupier.v1.match_pb2 import GameRecord, MatchSpec
from croupier_server.games.engines import Engines
from croupier_server.games.lane import Lane
from croupier_server.games.match import Match
from croupier_server.match_service.archive import STAGE, Clerks
from croupier_server.match_service.booking import Booking
from croupier_server.match_service.words import state_name
from croupier_server.referee.referee import Referee
from croupier_server.referee.remote_lane import all_present

OPEN_STATES = (pb.MATCH_STATE_WAITING, pb.MATCH_STATE_PLAYING)

_SECONDS_BETWEEN_WRITES = 0.25

_log = logging.getLogger(__name__)
_Ending = tuple[pb.MatchState.ValueType, str]


class ServedMatch:
    """A live match. `summary` counts only stored deals, so it reveals no deal still in play."""

    def __init__(
        self, summary: pb.Match, secret: bytes, booking: Booking, referee: Referee, clerks: Clerks
    ) -> None:
        self.summary = summary
        """Never mutated: each change replaces it with a new message."""
        self.changed = asyncio.Event()
        """Set when `summary` is replaced. A new event then takes this one's place."""
        self._secret, self._booking, self._referee, self._clerks = secret, booking, referee, clerks
        self._ending: asyncio.Future[_Ending] = asyncio.get_running_loop().create_future()
        self._unstored: dict[int, list[GameRecord]] = {}
        self._next_to_store = 0
        self._due = asyncio.Event()
        self._playing = False
        self._out: dict[str, str] = {}  # Why each bot was put out, by the bot's name.
        # Each match has its own engines, so that cancelling it discards its open games.
        games = Engines(booking.terms)
        self._remote = [
            referee.remote(p, booking.terms, games) for p in booking.programs if p.remote
        ]
        self._lanes: dict[str, list[Lane]] = {lane.name: [lane] for lane in self._remote}
        for program in booking.programs:
            if not program.remote:
                seats = range(booking.processes_each)
                self._lanes[program.name] = [
                    referee.launched(program, booking.terms, games) for _ in seats
                ]

    @property
    def tokens(self) -> dict[str, str]:
        return {lane.name: lane.token for lane in self._remote}

    @property
    def open(self) -> bool:
        return self.summary.state in OPEN_STATES

    def end(self, state: pb.MatchState.ValueType, error: str = "") -> None:
        """Ends the match. Only the first call has any effect."""
        if not self._ending.done():
            self._ending.set_result((state, error))
            self._due.set()

    async def ended(self) -> pb.Match:
        while self.open:
            await self.changed.wait()
        return self.summary

    async def run(self, fill_seconds: float) -> bool:
        """Plays the match and stops its bots. Returns whether the match's end was stored."""
        playing = asyncio.create_task(self._play(fill_seconds))
        self._ending.add_done_callback(lambda _: playing.cancel())
        try:
            await self._store_until_ended()
            state, error = self._ending.result()
        except Exception as failure:
            self.end(state := pb.MATCH_STATE_FAILED, error := _reason(failure))
        self._unstored.clear()
        saved = await self._conclude(state, error)
        # The streams end last, so that a bot whose stream has ended finds its match ended too.
        lanes = [lane for seats in self._lanes.values() for lane in seats]
        played_out = state == pb.MATCH_STATE_FINISHED or bool(self._out)
        await self._referee.close(*lanes, hurried=not played_out)
        return saved

    async def _play(self, fill_seconds: float) -> None:
        try:
            await self._fill_seats(fill_seconds)
            self._playing = True
            self._due.set()
            spec = MatchSpec(stage=STAGE, seed=self._booking.seed)
            spec.MergeFrom(self._booking.spec)
            seats = len(spec.seats)
            lanes = {name: own * (seats // len(own)) for name, own in self._lanes.items()}
            await (match := Match(spec, self._secret, lanes, self._on_deal)).play()
            self._out = {name: reason.message for name, reason in match.out.items()}
            why = " ".join(f'"{name}" is out: it {why}.' for name, why in self._out.items())
            self.end(pb.MATCH_STATE_FAILED if why else pb.MATCH_STATE_FINISHED, why)
        except Exception as failure:
            self.end(pb.MATCH_STATE_FAILED, _reason(failure))

    async def _fill_seats(self, seconds: float) -> None:
        try:
            async with asyncio.timeout(seconds):
                await all_present(self._remote)
        except TimeoutError:
            if absent := ", ".join(f'"{lane.name}"' for lane in self._remote if not lane.present):
                raise CroupierError(f"no bot was ready for {absent} within {seconds:g} s") from None

    def _on_deal(self, number: int, records: list[GameRecord]) -> None:
        if not self._ending.done():
            self._unstored[number] = records
            if number == self._next_to_store:
                self._due.set()

    async def _store_until_ended(self) -> None:
        """Stores deals in numerical order, so a watcher need only remember its next deal."""
        while not self._ending.done():
            await self._due.wait()
            self._due.clear()
            if self._playing and self.summary.state == pb.MATCH_STATE_WAITING:
                await self._begin()
            deals = {}
            while records := self._unstored.pop(self._next_to_store, None):
                deals[self._next_to_store] = records
                self._next_to_store += 1
            if deals:
                await self._store(deals)
                with suppress(TimeoutError):
                    await asyncio.wait_for(asyncio.shield(self._ending), _SECONDS_BETWEEN_WRITES)
        if self._unstored:
            await self._store(self._unstored)

    async def _begin(self) -> None:
        summary = self._with(pb.MATCH_STATE_PLAYING)
        await self._clerks.write(lambda archive: archive.save(summary, {}, {}))
        self._publish(summary)

    async def _store(self, deals: dict[int, list[GameRecord]]) -> None:
        id = self.summary.id
        self._publish(await self._clerks.write(lambda archive: archive.add(id, deals)))

    async def _conclude(self, state: pb.MatchState.ValueType, error: str) -> bool:
        summary, logs = self._with(state, error), {}
        for name, (first, *others) in self._lanes.items():
            logs[name] = first.log.take()
            for lane in others:
                logs[name] = logs[name].then(lane.log.take())
        saved = True
        try:
            await self._clerks.write(lambda archive: archive.save(summary, logs, self._out))
        except Exception as failure:
            _log.error("%s: its end was not stored: %s", summary.id, _reason(failure))
            saved = False
        self._publish(summary)
        outcome = f"{state_name(state)} after {summary.games_played:,} games"
        _log.info("%s: %s", summary.id, f"{outcome}: {error}" if error else outcome)
        return saved

    def _with(self, state: pb.MatchState.ValueType, error: str = "") -> pb.Match:
        summary = pb.Match()
        summary.CopyFrom(self.summary)
        summary.state, summary.error = state, error
        return summary

    def _publish(self, summary: pb.Match) -> None:
        changed, self.changed, self.summary = self.changed, asyncio.Event(), summary
        changed.set()


def _reason(failure: Exception) -> str:
    if isinstance(failure, CroupierError):
        return str(failure)
    _log.error("a match failed", exc_info=failure)
    return "the server failed: see its log"
