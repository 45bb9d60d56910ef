"""Background work that goes on after a failure, and says how it is."""

import logging
import threading
import time
from abc import ABC, abstractmethod

from croupier.errors import CroupierError
from croupier.text import printable
from croupier_tournaments.runner.loop import Wait

STALL_SECONDS = 60
_REST_SECONDS = 0.2
_MOST_PATIENCE = 30.0

log = logging.getLogger(__name__)


class Loop(ABC):
    name: str

    def __init__(self) -> None:
        self.activity = "Starting"
        self.problem = ""
        """What is wrong, in words that only the organiser may see. Empty while all is well."""
        self.wait: Wait | None = None
        """Of the deals that this loop has in play, those that have waited longest for a result."""
        self.last_progress: float | None = None
        self.stopping = threading.Event()
        self._patience = 1.0
        self.thread = threading.Thread(target=self._work, name=self.name, daemon=True)

    @abstractmethod
    def step(self) -> None:
        """Does the work that is waiting, if any. It is called repeatedly.

        An exception becomes the loop's `problem`, until a later step returns without one.
        """

    @property
    def stall(self) -> Wait | None:
        wait = self.wait
        return wait if wait and time.time() > wait.since + STALL_SECONDS else None

    def progressed(self) -> None:
        self.last_progress = time.time()
        self.recovered()

    def recovered(self) -> None:
        self.problem, self._patience = "", 1.0

    def _work(self) -> None:
        failure = None
        while not self.stopping.is_set():
            try:
                self.step()
            except Exception as error:
                self.wait = None
                self._failed(error)
                failure = self.problem
                self.stopping.wait(self._patience)
                self._patience = min(2 * self._patience, _MOST_PATIENCE)
            else:
                if self.problem == failure:  # a problem that the step itself reported stays
                    self.recovered()
                self.wait = failure = None
                self.stopping.wait(_REST_SECONDS)

    def _failed(self, error: Exception) -> None:
        foreseen = isinstance(error, CroupierError | OSError)
        problem = printable(str(error) if foreseen else repr(error))
        if problem != self.problem and not self.stopping.is_set():
            log.warning("%s: %s", self.name, problem, exc_info=not foreseen)
        self.activity, self.problem = "Waiting to try again", problem
