"""Running a build command to its end, within a time limit."""

import asyncio
from collections.abc import Awaitable, Callable

from croupier.errors import InputError
from croupier_server import blocking
from croupier_server.launchers.base import CannotStartError, Process
from croupier_server.log import Log

_TAIL_LINES = 30


class BuildError(InputError):
    def __init__(self, problem: str, log: str) -> None:
        super().__init__(problem, log)
        self.problem = problem
        self.log = log

    def __str__(self) -> str:
        return with_log_tail(self.problem, self.log)


def with_log_tail(problem: str, log: str) -> str:
    lines = [f"  {line[:500]}" for line in log.splitlines()[-_TAIL_LINES:]]
    return "\n".join([f"{problem}. The end of its log:", *lines]) if lines else problem


def run_build(start: Callable[[], Awaitable[Process]], log: Log, seconds: float) -> str:
    """Returns the log, or raises BuildError. Either way, no process of the build is left."""
    problem = blocking.run(_problem(start, seconds))
    text = log.take().text()
    if problem:
        raise BuildError(f"the build {problem}", text)
    return text


async def _problem(start: Callable[[], Awaitable[Process]], seconds: float) -> str | None:
    try:
        process = await start()
    except CannotStartError as error:
        return f"could not be run: {error}"
    try:
        process.close_stdin()
        ended = await asyncio.wait_for(process.wait(), seconds)
        return None if ended.clean else ended.reason
    except TimeoutError:
        return f"took longer than the limit of {seconds:g} s"
    finally:
        await process.kill()
