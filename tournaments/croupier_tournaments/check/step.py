"""The result of one step of the check, kept apart so that reading results loads no referee."""

from typing import NamedTuple


class Step(NamedTuple):
    name: str
    passed: bool
    detail: str
    """Safe to show in a terminal. It has several lines for a failure or a warning."""
    warning: bool = False
    """Whether the step passed with something that the bot's author should mend."""

    @property
    def verdict(self) -> str:
        return "warning" if self.warning else "ok" if self.passed else "FAILED"
