"""The lane of a bot that the referee starts, and starts again when it fails."""

import asyncio
import secrets
import shutil
import tempfile
from contextlib import AsyncExitStack
from math import inf
from pathlib import Path
from typing import Any

from croupier.v1.game_pb2 import (
    FAULT_KIND_CRASH,
    FAULT_KIND_NO_START,
    FAULT_KIND_PROTOCOL_ERROR,
    FAULT_KIND_RESOURCE_LIMIT,
)
from croupier.v1.play_pb2 import Hello, Welcome
from croupier_server.games.blame import Blame
from croupier_server.games.lane import Lane
from croupier_server.games.link import Link
from croupier_server.games.meter import RefereeTime, meter_for
from croupier_server.games.offence import Offence
from croupier_server.games.seams import Dealer, Games
from croupier_server.games.turnstile import Turnstile
from croupier_server.launchers.base import (
    CannotStartError,
    Exit,
    Launch,
    Launcher,
    MachineError,
    Process,
)
from croupier_server.log import Log
from croupier_server.program import Program
from croupier_server.terms import Terms
from croupier_server.transport.listen import private_server
from croupier_server.transport.play_service import HUNG_UP, RefusalError, play_service, same_token
from croupier_server.transport.stdio import Bridge

EXIT_SECONDS = 2.0
"""How long a bot has to exit by itself once its stream has ended."""


class LaunchedLane(Lane):
    link: Link | None

    def __init__(
        self,
        program: Program,
        terms: Terms,
        games: Games,
        launcher: Launcher,
        time: RefereeTime,
        turnstile: Turnstile,
        sockets: Path,
    ) -> None:
        super().__init__(program, terms, games, Blame(most_excuses=3, games_an_excuse=1))
        self.log = Log(program.with_authors_paths)
        self.reached = False
        """Whether any process has dialled in. A stdio bot counts unless it only exited."""
        self.exit: Exit | None = None
        """After `close`: how the process ended, if it did so by itself."""
        self._program, self._launcher, self._time, self._sockets = program, launcher, time, sockets
        self._turnstile, self._token = turnstile, ""
        self._first_start: asyncio.Future[Offence | None] = asyncio.Future()
        self._usual_set_up, self._free_set_up = 0.0, inf  # seconds
        self._closed: asyncio.Future[None] = asyncio.Future()
        self._supervisor: asyncio.Task[None] | None = None
        self._error: Exception | None = None

    async def started(self) -> Offence | None:
        self._supervisor = self._supervisor or asyncio.create_task(self._supervise())
        events: list[asyncio.Future[Any]] = [self._first_start, self._supervisor]
        await asyncio.wait(events, return_when="FIRST_COMPLETED")
        if self._error:
            raise self._error
        return self._first_start.result() if self._first_start.done() else self.out

    async def close(self) -> None:
        self.closing = True
        if not self._closed.done():
            self._closed.set_result(None)
        self.woken.set()
        if self._supervisor:
            await asyncio.shield(self._supervisor)

    def join(self, dealer: Dealer) -> None:
        super().join(dealer)
        self._supervisor = self._supervisor or asyncio.create_task(self._supervise())
        if self._error:
            dealer.abort(self._error)

    def on_ready(self, seconds: float) -> None:
        self.reached, self._usual_set_up = True, self._usual_set_up or seconds
        self.blame.owed += max(0.0, seconds - self._free_set_up)
        if not self._first_start.done():
            self._first_start.set_result(None)

    def admit(self, hello: Hello) -> tuple[Link, Welcome]:
        self.reached = True
        if not (self.link and self._token and same_token(hello.token, self._token)):
            self.log.note("refused a Hello whose token was not CROUPIER_TOKEN, or was used before")
            raise RefusalError("the token is wrong or already used: send CROUPIER_TOKEN, once")
        self._token = ""
        return self.link, Welcome()

    async def _supervise(self) -> None:
        try:
            while not (self.closing or self.out):
                self.link = link = Link(self, self._time, self._turnstile)
                try:
                    offence = await self._live(link)
                except CannotStartError as error:
                    offence = Offence(FAULT_KIND_NO_START, f"could not be run: {error}")
                self.link = None
                if offence:
                    self._after(link, offence)
                while not (self.has_turns or self.closing):  # no restart until one is needed
                    self.woken.clear()
                    await self.woken.wait()
        except Exception as error:
            self._error = MachineError(str(error)) if isinstance(error, OSError) else error
            self.link = None
            self.abort(self._error)

    def _after(self, link: Link, offence: Offence) -> None:
        """Settles what a failure costs, and how much of the next start is free.

        Outside the sandbox, a bot can write a position to a file, quit, and think while it starts
        again. So there the next start is charged, unless the bot has paid with a game.
        """
        if not link.ready and offence.kind == FAULT_KIND_CRASH:
            offence = Offence(FAULT_KIND_NO_START, f"{offence.message} before it was ready")
        unanswered, seconds = link.end()
        self.forget_process()
        if offence.kind == FAULT_KIND_RESOURCE_LIMIT and link.several_games and not self.out:
            self.log.note(f"the bot {offence.message}, so it gets fewer games at once")
            self.start_smaller(unanswered)
            free = self._usual_set_up
        else:
            self.blame.owed += seconds if link.ready else max(0.0, seconds - self._free_set_up)
            free = inf if self.recover(unanswered, offence, bool(link.open)) else 0.0
        self._free_set_up = free if self.recall.forgotten and not self._program.image else inf
        if not self._first_start.done():
            self._first_start.set_result(offence)

    async def _live(self, link: Link) -> Offence | None:
        """Runs one process to its end, and returns its offence, or None if the lane was closed."""
        async with AsyncExitStack() as stack:
            folder = Path(tempfile.mkdtemp(dir=self._sockets))
            stack.callback(shutil.rmtree, folder, ignore_errors=True)
            folder.chmod(0o755)
            socket, self._token = folder / "play", secrets.token_urlsafe(24)
            bridge = Bridge(link) if self.stdio else None
            if not bridge:
                await stack.enter_async_context(private_server(socket, play_service(self.admit)))
            stdout = bridge.hear if bridge else self.log.write
            launch = Launch(
                self._program, self.terms.limits, socket, self._token, stdout, self.log.write
            )
            process = await self._launcher.start(launch)
            stack.push_async_callback(process.kill)
            link.charge_to(process)
            if bridge:
                stack.callback(asyncio.create_task(bridge.converse(process)).cancel)
            return await self._watch(link, process)

    async def _watch(self, link: Link, process: Process) -> Offence | None:
        ended = asyncio.create_task(process.wait())
        try:
            events: list[asyncio.Future[Any]] = [ended, link.failure, self._closed]
            await asyncio.wait(events, return_when="FIRST_COMPLETED")
            if self.closing:
                if link.ready and not (link.open or self.hurried):
                    await self._patiently(ended, process)
                    self.exit = ended.result() if ended.done() else None
                return None
            link.fail(HUNG_UP)
            if (offence := link.failure.result()) is not HUNG_UP:
                self.reached |= self.stdio
                return offence
            await self._patiently(ended, process)
            if not ended.done():
                message = "ended its stream early, or sent a message of more than 1 MiB"
                return Offence(FAULT_KIND_PROTOCOL_ERROR, message)
            exit = ended.result()
            if exit.clean and not (self.stdio or self.reached):
                advice = "before it connected (a Python bot must end by calling run)"
                return Offence(FAULT_KIND_NO_START, f"{exit.reason} {advice}")
            kind = FAULT_KIND_RESOURCE_LIMIT if exit.over_limit else FAULT_KIND_CRASH
            return Offence(kind, exit.reason)
        finally:
            link.fail(HUNG_UP)
            ended.cancel()

    async def _patiently(self, ended: "asyncio.Task[Exit]", process: Process) -> None:
        """Waits for the process to exit, and longer if it works on its last results or waits for a
        core."""
        work = min(2 * self.outbox.last_sent * self.outbox.seconds_each, self.terms.clock.startup)
        meter, limit = meter_for(self._time, process, None), EXIT_SECONDS + work
        while not (await asyncio.wait([ended], timeout=EXIT_SECONDS))[0]:
            if meter.read() > limit or meter.stuck(limit) or not process.runnable(or_on_disk=True):
                return
