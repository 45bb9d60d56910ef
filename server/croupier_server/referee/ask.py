"""Asks one process of a bot for its move in given positions, outside any match."""

import asyncio
import shutil

from croupier.dice import Deal
from croupier.moves import Move, refusal
from croupier.state import Outcome, State
from croupier.v1.game_pb2 import FAULT_KIND_ILLEGAL_MOVE
from croupier_server.games.link import Link
from croupier_server.games.live_game import LiveGame
from croupier_server.games.match import Match, spec_of
from croupier_server.games.meter import TICK, RefereeTime
from croupier_server.games.offence import Answer, Offence
from croupier_server.launchers.base import Launcher
from croupier_server.launchers.local import ProcessLauncher
from croupier_server.launchers.terminal import AttachedLauncher
from croupier_server.program import Program
from croupier_server.referee.launched_lane import LaunchedLane
from croupier_server.terms import Terms
from croupier_server.transport.listen import socket_folder


class ConsultedLane(LaunchedLane):
    """To the bot, the positions are one game of that deal. It is never restarted.

    With `debug` it has no clock, and unless it runs in a container it has the terminal.
    """

    def __init__(self, program: Program, terms: Terms, deal: Deal, debug: bool) -> None:
        super().__init__(program, terms, _launcher(program, debug), RefereeTime(), socket_folder())
        self._debug = debug
        self._end: asyncio.Future[Offence] = asyncio.get_running_loop().create_future()
        self._question = _Question(self, deal)

    async def start(self) -> Offence | None:
        starting = asyncio.create_task(self.started())
        try:
            await self._until(starting)
            return await starting
        finally:
            starting.cancel()

    async def ask(self, state: State) -> Answer:
        """A legal move for the state's throw, or what the bot did wrong."""
        question = self._question
        question.state, question.reply = state, asyncio.get_running_loop().create_future()
        if self.link:
            self.link.forgive()
        self.offer(question)
        await self._until(question.reply)
        answer = (question.reply if question.reply.done() else self._end).result()
        if isinstance(answer, Offence):
            return answer
        if answer not in state.legal:
            reason = refusal(answer, state.roll, state.rules.name)
            return Offence(FAULT_KIND_ILLEGAL_MOVE, str(reason))
        return Move(*answer)

    def tell(self, outcome: Outcome) -> None:
        self._question.tell_bots(outcome.money, outcome.winners)
        self.wake()

    def recover(self, link: Link, offence: Offence) -> None:
        self._end.set_result(offence)

    def abort(self, error: BaseException) -> None:
        if not self._end.done():
            self._end.set_exception(error)

    async def close(self) -> None:
        try:
            await super().close()
            await self._launcher.close()
        finally:
            shutil.rmtree(self._sockets, ignore_errors=True)

    async def _until(self, done: "asyncio.Future[Offence | None] | asyncio.Future[Answer]") -> None:
        while not (done.done() or self._end.done()):
            await asyncio.wait([done, self._end], timeout=TICK, return_when="FIRST_COMPLETED")
            if not self._debug:
                self.tick()
        if self._end.done():
            self._end.result()  # raises if the host failed


class _Question(LiveGame):
    """Hands the answer back instead of playing it."""

    reply: "asyncio.Future[Answer]"

    def __init__(self, lane: ConsultedLane, deal: Deal) -> None:
        spec = spec_of(lane.terms, {lane.name: ""})
        match = Match(spec, b"", {lane.name: [lane]}, lambda *_: None)
        super().__init__(match, deal, "", 0, 0, [lane] * lane.terms.rules.seats)
        self.lanes = [lane]  # so that it is told the result once

    def answer(self, answer: Answer, seconds: float) -> None:
        self.reply.set_result(answer)


def _launcher(program: Program, debug: bool) -> Launcher:
    if program.image is not None:
        from croupier_server.launchers.docker.launcher import DockerLauncher

        return DockerLauncher()
    return AttachedLauncher() if debug else ProcessLauncher()
