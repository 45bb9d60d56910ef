"""A background thread that says how it is and retries after a failure, and the runner of jobs."""

import logging
import threading
import time
from abc import ABC, abstractmethod
from contextlib import suppress

from croupier.errors import CroupierError
from croupier.text import printable
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.jobs import Job
from croupier_tournaments.runner.loop import Wait

POLL_SECONDS = 0.2
PATIENCE_SECONDS = 20
"""The longest wait before a retry, between checks of the sandbox, and for a thread to stop."""
STALL_SECONDS = 60

log = logging.getLogger(__name__)


class StepAbandoned(BaseException):
    """Ends a step early. It is no failure, and a later step goes on with the work."""


class HostThread(ABC):
    pause = POLL_SECONDS
    """The seconds between one step and the next."""

    def __init__(self, name: str, competition: Competition) -> None:
        self.name, self.competition, self.activity = name, competition, "Starting"
        self.problem = ""
        """What is wrong, in words that only the organiser may see. Empty while all is well."""
        self.warnings: list[str] = []
        """What else the organiser should know, though the work goes on."""
        self.wait: Wait | None = None
        self.last_progress: float | None = None
        self.stopping = threading.Event()
        self.thread = threading.Thread(target=self._repeat, name=name, daemon=True)

    @abstractmethod
    def step(self) -> None:
        """Does some work, if there is any. An exception is the `problem` until a step succeeds."""

    def hold(self) -> str:
        """Why this thread may not work now, or "" if it may."""
        return ""

    def checkpoint(self) -> None:
        """Abandons the step if the host is stopping or the thread is on hold."""
        if reason := "Stopping" if self.stopping.is_set() else self.hold():
            self.activity = reason
            raise StepAbandoned

    def progressed(self) -> None:
        self.last_progress, self.problem = time.time(), ""

    @property
    def stall(self) -> Wait | None:
        return wait if (wait := self.wait) and time.time() > wait.since + STALL_SECONDS else None

    def _repeat(self) -> None:
        delay = 0.0
        while not self.stopping.wait(delay):
            try:
                with suppress(StepAbandoned):
                    self.checkpoint()
                    self.step()
                self.problem, delay = "", self.pause
            except Exception as error:
                foreseen = isinstance(error, CroupierError | OSError)
                problem = printable(str(error) if foreseen else repr(error))
                if problem != self.problem and not self.stopping.is_set():
                    log.warning("%s: %s", self.name, problem, exc_info=not foreseen)
                self.activity, self.problem = "Waiting to try again", problem
                delay = min(1 + 2 * delay, PATIENCE_SECONDS)
            self.wait = None


class JobThread(HostThread):
    """Runs the queue's jobs of one kind, so no kind of job can hold up another."""

    def __init__(self, name: str, kind: str, competition: Competition) -> None:
        super().__init__(name, competition)
        self.kind = kind

    @abstractmethod
    def run(self, job: Job) -> None:
        """Does the job. After a failure or a kill it is called again, even if its work was all
        done."""

    def step(self) -> None:
        with self.competition.jobs.take(self.kind) as job:
            self.activity = "Working" if job else "Idle"
            if job:
                try:
                    self.run(job)
                except Exception:
                    self.checkpoint()  # A failure counts only if the thread was able to work.
                    self.competition.jobs.count_failure(job)
                    raise
                self.competition.jobs.finish(job)
                self.progressed()
