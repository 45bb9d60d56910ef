"""The lane of a bot that the referee starts, and starts again when it fails."""

import asyncio
import secrets
import shutil
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

from croupier.v1.game_pb2 import (
    FAULT_KIND_CRASH,
    FAULT_KIND_NO_START,
    FAULT_KIND_PROTOCOL_ERROR,
    FAULT_KIND_RESOURCE_LIMIT,
)
from croupier.v1.play_pb2 import Hello, Welcome
from croupier_server.games.lane import Lane
from croupier_server.games.link import Link
from croupier_server.games.meter import RefereeTime
from croupier_server.games.offence import Offence
from croupier_server.games.seams import Games, Table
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

MAX_FAILED_STARTS = 3
"""In a row. Each can take the whole start-up time, so there are fewer than `Limits.restarts`."""
EXIT_SECONDS = 2.0
"""For a bot to exit by itself once its stream has ended."""
_MOST_WAITS = 30


class LaunchedLane(Lane):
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
        super().__init__(program.name, terms, games)
        self.log = Log(program.with_authors_paths)
        self.link: Link | None = None
        self.reached = False
        """Whether a process has dialled in or, over stdio, did anything but end."""
        self.stdio = program.protocol == "stdio"
        self.exit: Exit | None = None
        """After `close`: how the process ended, if it did so by itself."""
        self._program, self._launcher, self._time, self._sockets = program, launcher, time, sockets
        self._turnstile, self._token = turnstile, ""
        self._failed_starts = 0
        self._start_report: asyncio.Future[Offence | None] | None = None
        self._closed = asyncio.get_running_loop().create_future()
        self._supervisor: asyncio.Task[None] | None = None

    async def started(self) -> Offence | None:
        if self.link and self.link.ready:
            return None
        self._start_report = asyncio.get_running_loop().create_future()
        self._supervise_if_idle()
        return await self._start_report

    async def close(self) -> None:
        self.closing = True
        if not self._closed.done():
            self._closed.set_result(None)
        self.wake()
        if self._supervisor:
            await asyncio.shield(self._supervisor)

    def tick(self) -> None:
        if self.link:
            self.link.tick()

    def join(self, table: Table) -> None:
        super().join(table)
        self._supervise_if_idle()

    def on_ready(self) -> None:
        self.reached, self._failed_starts = True, 0
        self._report_start(None)

    def admit(self, hello: Hello) -> tuple[Link, Welcome]:
        self.reached = True
        if not (self.link and self._token and same_token(hello.token, self._token)):
            self.log.note("refused a Hello whose token was not CROUPIER_TOKEN, or was used before")
            raise RefusalError("the token is wrong or already used: send CROUPIER_TOKEN, once")
        self._token = ""
        return self.link, Welcome()

    def _report_start(self, offence: Offence | None) -> None:
        report, self._start_report = self._start_report, None
        if report and not report.done():
            report.set_result(offence)

    def _supervise_if_idle(self) -> None:
        if self._supervisor is None or self._supervisor.done():
            self._supervisor = asyncio.create_task(self._supervise())

    async def _supervise(self) -> None:
        try:
            while not self.closing and ((self.tables and not self.out) or self._start_report):
                self.link = link = Link(self, self._time, self._turnstile)
                self.forget_process()
                try:
                    offence = await self._live(link)
                except CannotStartError as error:
                    offence = Offence(FAULT_KIND_NO_START, f"could not be run: {error}")
                self.link = None
                if offence:
                    self._after(link, offence)
        except Exception as error:
            failure = MachineError(str(error)) if isinstance(error, OSError) else error
            self.link = None
            if self._start_report and not self._start_report.done():
                self._start_report.set_exception(failure)
            self.abort(failure)

    def _after(self, link: Link, offence: Offence) -> None:
        if not link.ready:
            if offence.kind == FAULT_KIND_CRASH:
                offence = Offence(FAULT_KIND_NO_START, f"{offence.message} before it was ready")
            self._failed_starts += 1
        if offence.kind == FAULT_KIND_RESOURCE_LIMIT and link.several_games and not self.out:
            self.log.note(f"the bot {offence.message}, so it gets fewer games at once")
            self.start_over(link.end())
        else:
            self.recover(link.end(), offence)
        self._report_start(offence)
        if self._failed_starts >= MAX_FAILED_STARTS:
            self.give_up(offence, f"it failed to start {MAX_FAILED_STARTS} times in a row")

    async def _live(self, link: Link) -> Offence | None:
        """Runs one process to its end. None if that came because the lane was closed."""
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
                    await self._patiently(ended, process, link)
                    self.exit = ended.result() if ended.done() else None
                return None
            link.fail(HUNG_UP)
            if (offence := link.failure.result()) is not HUNG_UP:
                self.reached |= self.stdio
                return offence
            await self._patiently(ended, process, link)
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

    async def _patiently(self, ended: "asyncio.Task[Exit]", process: Process, link: Link) -> None:
        """Gives a process time to exit: more if it works on its last results, or wants a core."""
        began, waits = process.cpu_seconds() or 0.0, 0
        while not ended.done():
            await asyncio.wait([ended], timeout=EXIT_SECONDS)
            waits += 1
            allowed = 2 * self.ration.seconds_for(link.last_results)
            working = (process.cpu_seconds() or 0.0) - began < allowed and waits < _MOST_WAITS
            if not (process.runnable(or_on_disk=True) and (waits < 3 or working)):
                return
