"""A running bot as a blocking function from a position to a move."""

import sys
from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import Self, TypeVar

from croupier.dice import Deal
from croupier.errors import CroupierError, InputError
from croupier.state import Outcome, State
from croupier_server.blocking import iterate
from croupier_server.games.offence import Answer
from croupier_server.program import Program
from croupier_server.referee.ask import ConsultedLane
from croupier_server.terms import Terms

T = TypeVar("T")


class Consultant:
    """Use as `with`. With `debug` the bot has no clock, and its output goes to stderr."""

    def __init__(self, program: Program, terms: Terms, deal: Deal, debug: bool = False) -> None:
        if program.remote:
            raise InputError(f'"{program.name}" dials in by itself: give its command or folder')
        self._program, self._terms, self._deal, self._debug = program, terms, deal, debug

    def __enter__(self) -> Self:
        self._lane = _wait_for(self._open)
        try:
            if offence := _wait_for(self._lane.start):
                log = self._lane.log.take().text()
                raise CroupierError(f'"{self._program.name}" {offence.message}\n{log}'.rstrip())
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        _wait_for(self._lane.close)
        _wait_for(self._relay_log)

    def ask(self, state: State) -> Answer:
        """A legal move, or what the bot did wrong."""
        answer = _wait_for(lambda: self._lane.ask(state))
        _wait_for(self._relay_log)
        return answer

    def tell(self, outcome: Outcome) -> None:
        async def tell() -> None:
            self._lane.tell(outcome)

        _wait_for(tell)

    async def _open(self) -> ConsultedLane:
        return ConsultedLane(self._program, self._terms, self._deal, self._debug)

    async def _relay_log(self) -> None:
        """A container's output, unlike a process's, does not reach the terminal by itself."""
        if self._debug:
            print(self._lane.log.take().text(), end="", file=sys.stderr, flush=True)


def _wait_for(work: Callable[[], Awaitable[T]]) -> T:
    async def once() -> AsyncGenerator[T, None]:
        yield await work()

    [result] = iterate(once())
    return result
