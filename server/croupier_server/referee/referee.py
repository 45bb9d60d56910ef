"""The referee: it owns the bots' lanes, and watches their clocks."""

import asyncio
import resource
import shutil
from contextlib import suppress
from dataclasses import replace
from time import thread_time
from typing import Self
from weakref import WeakValueDictionary

from croupier.clock import Clock
from croupier_server.games.engines import Engines
from croupier_server.games.lane import Lane
from croupier_server.games.meter import TICK, RefereeTime
from croupier_server.games.seams import Engine
from croupier_server.games.turnstile import Turnstile
from croupier_server.launchers.base import Launcher
from croupier_server.launchers.choice import launcher_for
from croupier_server.program import Program
from croupier_server.referee.guest_lane import GuestLane
from croupier_server.referee.launched_lane import LaunchedLane
from croupier_server.referee.remote_lane import Door, RemoteLane
from croupier_server.terms import Limits, Terms
from croupier_server.transport.listen import socket_folder


class Referee:
    """Use as `async with`. Open a lane for each bot and seat, and give them to a `Match`."""

    def __init__(self, debugging: bool = False) -> None:
        """With `debugging`, launched bots have the terminal, and may take as long as they like."""
        self.door, self._debugging = Door(), debugging
        self._time, self._turnstile = RefereeTime(), Turnstile()
        self._lanes: set[Lane] = set()
        self._launchers: dict[bool, Launcher] = {}
        self._engines: WeakValueDictionary[Terms, Engine] = WeakValueDictionary()

    async def __aenter__(self) -> Self:
        _allow_many_files()
        self.sockets = socket_folder()
        self._watchdog = asyncio.create_task(self._watch())
        return self

    async def __aexit__(self, error: object, *_: object) -> None:
        try:
            await self.close(*self._lanes, hurried=bool(error))
        finally:
            self._watchdog.cancel()
            shutil.rmtree(self.sockets, ignore_errors=True)

    def launched(
        self,
        program: Program,
        terms: Terms,
        games: Engine | None = None,
        kind: type[LaunchedLane] = LaunchedLane,
    ) -> LaunchedLane:
        """A lane for a launched bot, whose process starts when it is first needed."""
        if (boxed := program.image is not None) not in self._launchers:
            self._launchers[boxed] = launcher_for(program, attached=self._debugging)
        games, launcher = games or self._engine(terms), self._launchers[boxed]
        lane = kind(program, terms, games, launcher, self._time, self._turnstile, self.sockets)
        self._lanes.add(lane)
        return lane

    def remote(self, program: Program, terms: Terms, games: Engine | None = None) -> RemoteLane:
        """A lane for a remote bot, which `door` admits by the lane's token."""
        lane = RemoteLane(program, terms, games or self._engine(terms), self._time)
        self.door.add(lane)
        self._lanes.add(lane)
        return lane

    def guest(self, program: Program, terms: Terms, clock: Clock, must_stay: bool) -> GuestLane:
        """A lane for a guest, which meets the lanes that have `terms` but plays on `clock`."""
        own, games = replace(terms, clock=clock), self._engine(terms)
        self._lanes.add(lane := GuestLane(program, own, games, self._time, must_stay))
        return lane

    async def close(self, *lanes: Lane, hurried: bool = False) -> None:
        """A bot that is `hurried` gets no time to exit by itself."""
        for lane in lanes:
            lane.hurried |= hurried
        await asyncio.gather(*(lane.close() for lane in lanes))
        for lane in lanes:
            self._lanes.discard(lane)
            if isinstance(lane, RemoteLane):
                self.door.remove(lane)

    def _engine(self, terms: Terms) -> Engine:
        """The engine that all lanes with these terms share. It is freed with the last of them."""
        key = replace(terms, limits=Limits())
        engine = self._engines[key] = self._engines.get(key) or Engines(terms)
        return engine

    async def _watch(self) -> None:
        took = 0.0
        while not self._debugging:
            # Looks at hundreds of bots would otherwise take most of the referee's time.
            await asyncio.sleep(min(max(TICK, 9 * took), 3 * TICK))
            await self._time.measure_lag()
            began = thread_time()
            lanes = list(self._lanes)
            settlers = set({lane.games: lane for lane in lanes}.values())  # one for each engine
            for lane in lanes:
                try:
                    if lane in settlers:
                        lane.games.settle()  # so that no reply is held for longer than a tick
                    lane.tick()
                except Exception as error:
                    lane.abort(error)
            took = thread_time() - began


def _allow_many_files() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 10_240 if hard == resource.RLIM_INFINITY else min(hard, 10_240)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
