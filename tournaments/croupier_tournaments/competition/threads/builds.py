"""Takes uploads through the submissions pipeline, always in the sandbox."""

import time

from croupier.errors import CroupierError
from croupier_tournaments.competition.jobs import Job
from croupier_tournaments.competition.threads.base import PATIENCE_SECONDS, JobThread
from croupier_tournaments.submissions.images.contents import sandbox_contents
from croupier_tournaments.submissions.pipeline import Intake, submit
from croupier_tournaments.submissions.registry import Registry
from croupier_tournaments.submissions.submission import Submission

MAX_FAILURES = 8
"""An upload is refused after this many failures of the host, or it could hold up the final."""


class BuildsThread(JobThread):
    contents: dict[str, dict[str, str]] | None = None
    """For each language that has an image, the versions of its tools and libraries."""
    _next_check = 0.0

    @property
    def checking(self) -> bool:
        """Whether the first look at the sandbox is still under way."""
        return self.contents is None and not (self.problem or self.competition.frozen)

    def hold(self) -> str:
        if self.competition.frozen:
            return "Done"
        if time.monotonic() > self._next_check:
            if self.contents is None:
                self.activity = "Waiting for Docker to prepare and check the sandbox's images"
            self.contents = sandbox_contents()
            if not self.contents:
                raise CroupierError("uploads wait for a sandbox image: run `croupier images build`")
            self._next_check = time.monotonic() + PATIENCE_SECONDS
        return ""

    def run(self, job: Job) -> None:
        competition, file = self.competition, self.competition.file
        if not (upload := competition.uploads.get(job.subject, None)) or upload.submission:
            return
        self.activity = f'Building v{upload.number} of "{upload.team}"'
        self._next_check = 0.0  # If the build fails, `hold` finds out whether the sandbox has.
        if job.failures >= MAX_FAILURES:
            problem = f"the host failed {MAX_FAILURES} times to build it: tell the organiser"
            refusal = Submission(upload.team, upload.filename, failed_step="host", problem=problem)
            submission = Registry(competition.store).record(refusal, None)
        else:
            terms, seconds = file.terms(), file.uploads.build_seconds
            game, source = (
                (terms.clock, terms.limits, terms.rules),
                competition.uploads.file(upload),
            )
            intake = Intake(*game, sandbox=True, house_bots=False, build_seconds=seconds)
            submission = submit(competition.store, source, upload.team, intake)
        competition.uploads.settle(upload, submission)
        competition.field_changes += submission.accepted and not upload.trial
