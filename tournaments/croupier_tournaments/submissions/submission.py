"""What became of one submission."""

import time
import unicodedata
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from croupier_tournaments.check.step import Step
from croupier_tournaments.submissions.build_command import with_log_tail
from croupier_tournaments.submissions.unpack.content import VERSION_DIGITS


@dataclass(frozen=True)
class Submission:
    """One submission and its result. All of its text is safe to show in a terminal."""

    name: str
    """Empty if the submission could not be unpacked and no name was given."""
    source: str
    """The name of the file or folder."""
    digest: str | None = None
    language: str = ""
    failed_step: str | None = None
    """One of "unpack", "name", "image" and "build", or a step of the check."""
    problem: str = ""
    build_log: str = ""
    steps: tuple[Step, ...] = ()
    time: float = field(default_factory=time.time)
    withdrawn: bool = False
    id: int | None = None
    """Increases with each submission. None if this submission was not recorded."""
    snapshot: str | None = None
    """The label, if this is an author's snapshot. A snapshot is neither checked nor entered."""
    origin: str = ""
    """The full path that `croupier submit` read, which tells one sender from another."""

    @property
    def accepted(self) -> bool:
        return self.failed_step is None

    @property
    def version(self) -> str:
        """Empty if the submission could not be unpacked."""
        return (self.digest or "")[:VERSION_DIGITS]

    def has_label(self, label: str) -> bool:
        folded = unicodedata.normalize("NFC", label).casefold()
        return self.snapshot is not None and self.snapshot.casefold() == folded

    @property
    def result(self) -> str:
        if not self.accepted:
            return f"refused at {self.failed_step}"
        if self.snapshot:
            return f"snapshot {self.snapshot}"
        return "withdrawn" if self.withdrawn else "accepted"

    @property
    def explanation(self) -> str:
        """Why the submission was refused, with the end of the build log if the build failed."""
        log = self.build_log if self.failed_step == "build" else ""
        return with_log_tail(f"{self.failed_step}: {self.problem}", log)

    @property
    def when(self) -> datetime:
        return datetime.fromtimestamp(int(self.time), UTC)

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "version": self.version,
            "language": self.language,
            "source": self.source,
            "time": self.when.isoformat(),
            "accepted": self.accepted,
            "withdrawn": self.withdrawn,
            "snapshot": self.snapshot,
            "failed_step": self.failed_step,
            "problem": self.problem,
            "build_log": self.build_log,
            "steps": [step._asdict() for step in self.steps],
        }
