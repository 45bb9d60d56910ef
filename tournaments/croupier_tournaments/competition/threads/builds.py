"""Takes uploads from the queue through the submissions pipeline, always in the sandbox."""

import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from croupier.errors import CroupierError
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.threads.loop import Loop
from croupier_tournaments.competition.uploads import Received
from croupier_tournaments.submissions.images.contents import sandbox_contents
from croupier_tournaments.submissions.pipeline import Intake, submit
from croupier_tournaments.submissions.registry import Registry
from croupier_tournaments.submissions.submission import Submission
from croupier_tournaments.submissions.unpack.reading import Upload

MAX_FAILURES = 8
"""An upload is refused once this many builds of it have failed although the engine was working.
Otherwise it would hold up the final for ever."""
_LOOK_SECONDS = 10.0


@dataclass
class BuildQueue:
    """The state that all the builder threads share."""

    in_hand: set[int] = field(default_factory=set)
    """The uploads that are being built. After a restart, they are simply in the queue again."""
    contents: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For each language that has an image, the versions of its tools and libraries."""
    lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(self.contents)


class BuildsLoop(Loop):
    def __init__(self, competition: Competition, queue: BuildQueue, number: int) -> None:
        self.name = f"Builder {number}"
        super().__init__()
        self._competition, self._queue, self._next_look = competition, queue, 0.0
        file, terms = competition.file, competition.file.terms()
        self._intake = Intake(
            terms.clock,
            terms.limits,
            terms.rules,
            sandbox=True,
            house_bots=False,
            build_seconds=file.uploads.build_seconds,
        )

    def step(self) -> None:
        competition, queue = self._competition, self._queue
        if competition.frozen:
            self.activity = "Done"
            return
        if self.problem or time.monotonic() > self._next_look:
            self._look_at_engine()
        with queue.lock:
            if not (taken := competition.uploads.next(queue.in_hand)):
                self.activity = "Idle"
                return
            upload, source = taken
            queue.in_hand.add(upload.id)
        try:
            self.activity = f"Building upload {upload.id}"
            competition.uploads.settle(upload, submission := self._submit(upload, source))
        finally:
            with queue.lock:
                queue.in_hand.discard(upload.id)
        competition.field_changes += submission.accepted and not upload.trial
        self.progressed()

    def _look_at_engine(self) -> None:
        self._queue.contents = sandbox_contents()
        if not self._queue.languages:
            raise CroupierError("uploads wait for a sandbox image: run `croupier images build`")
        self._next_look = time.monotonic() + _LOOK_SECONDS

    def _submit(self, upload: Received, source: Upload) -> Submission:
        store = self._competition.store
        if upload.failures >= MAX_FAILURES:
            problem = f"the host failed {MAX_FAILURES} times to build it: tell the organiser"
            refusal = Submission(upload.team, upload.filename, failed_step="host", problem=problem)
            return Registry(store).record(refusal, None)
        try:
            return submit(store, source, upload.team, self._intake)
        except Exception:
            self._look_at_engine()
            self._competition.uploads.count_failure(upload)
            raise
